"""Tells a drone from other sound, by its spectrum and the harmonics of its rotors."""
