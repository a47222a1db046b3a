"""Recordings, decoding and live microphones."""
