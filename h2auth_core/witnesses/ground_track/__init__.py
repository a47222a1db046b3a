"""Whether the ground moves under the drone as its GPS says.

The idea is that of VISAS, "Detecting GPS Spoofing Attacks Against Drones by Analyzing Camera's
Video Stream", which infers a distance from how alike two pictures are. Here `odometry` measures
the displacement itself, without GPS, and `comparison` asks whether honest errors explain the rest.
"""

from .geometry import Lens, Pose
from .odometry import PICTURE_PX
from .track import PICTURES_HZ, Finding, GroundTrack

__all__ = ["PICTURES_HZ", "PICTURE_PX", "Finding", "GroundTrack", "Lens", "Pose"]
