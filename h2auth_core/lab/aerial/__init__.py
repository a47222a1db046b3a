"""Flights rendered over aerial photographs, and the method of VISAS to compare with."""
