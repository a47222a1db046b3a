"""Trains and measures the witness that sees a drone."""
