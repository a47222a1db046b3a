"""Measures the beacon: the distance that it gives, and what relays achieve against it."""
