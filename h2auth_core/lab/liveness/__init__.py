"""Training of the `liveness` check, and the two published methods that it is compared with."""
