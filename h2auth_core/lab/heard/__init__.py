"""Trains and measures the witness that hears a drone."""
