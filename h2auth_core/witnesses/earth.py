"""Latitudes and longitudes as metres."""

import math

_EARTH_RADIUS_M = 6_371_000


def local_m(place_deg: tuple[float, float], origin_deg: tuple[float, float]) -> tuple[float, float]:
    """Return how far north and east one latitude and longitude lies of another that is near."""
    north = math.radians(place_deg[0] - origin_deg[0])
    east = math.radians(math.remainder(place_deg[1] - origin_deg[1], 360))
    return _EARTH_RADIUS_M * north, _EARTH_RADIUS_M * east * math.cos(math.radians(origin_deg[0]))
