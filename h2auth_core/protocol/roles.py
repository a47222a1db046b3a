"""The two sides of a visit."""

from enum import StrEnum


class Role(StrEnum):
    """The drone starts a visit, and the home answers."""

    DRONE = "drone"
    HOME = "home"

    @property
    def peer(self) -> "Role":
        """The other side."""
        return Role.HOME if self is Role.DRONE else Role.DRONE
