"""Bodies for the drone's side of a visit."""
