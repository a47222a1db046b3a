"""Whether this is the airframe that the key was issued to.

After Alheeti and others, "A hybrid security system for drones based on ICMetric technology" (2023):
the biases of a flight controller's gyroscope and accelerometer differ from chip to chip. `traffic`
is the paper's detector of abnormal link traffic, and is imported only on use.
"""

from .bias import Correction, Readings, bias_of
from .number import Number

__all__ = ["Correction", "Number", "Readings", "bias_of"]
