"""The checks on a pair of recordings, and the judge that combines them."""
