"""The shipped models, as plain numbers that `h2auth train` writes, and their inference."""
