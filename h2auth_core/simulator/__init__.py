"""Simulated visits: rotors, flight, yard, doorbell and attackers. Needs no extra and no corpus."""

from .scenes import SCENES, render
from .take import Take

__all__ = ["SCENES", "Take", "render"]
