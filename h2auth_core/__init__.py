"""Verify a delivery drone by the sound of its rotors."""
