"""Joins what was heard with what was seen.

A visit never does this, since a loudspeaker's sound must not make up for an empty picture.
"""

_STRONGEST_DENIAL = -2.0
"""Each witness misses about one drone in seven, so its denial is worth no longer odds than that."""


def fuse(*scores: float) -> float:
    """Return the log of the odds for a drone, from those of independent witnesses."""
    return sum(max(score, _STRONGEST_DENIAL) for score in scores)
