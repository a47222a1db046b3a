"""What a door tells its automations and shows its owner."""

from dataclasses import dataclass
from enum import StrEnum

from ..protocol.endings import Ending


class Trigger(StrEnum):
    """The moments at which automations run."""

    APPROACHING = "approaching"
    OPEN_BOX = "open_box"
    CLOSE_BOX = "close_box"
    FINISHED = "finished"


class Status(StrEnum):
    """What a door is doing."""

    IDLE = "idle"
    APPROACHING = "approaching"
    AWAITING_APPROVAL = "awaiting_approval"
    VERIFYING = "verifying"
    OPENING = "opening"
    OPEN = "open"
    CLOSING = "closing"
    NOT_CLOSED = "not_closed"


class Purpose(StrEnum):
    """Why a door is held."""

    DELIVERY = "delivery"
    REHEARSAL = "rehearsal"
    BOX_TEST = "box_test"


@dataclass(frozen=True)
class Visitor:
    """Which visit an event is about. None of it is secret, and none comes from the drone."""

    delivery_id: str | None
    visit_id: str
    name: str
    purpose: Purpose


@dataclass(frozen=True)
class Event:
    """One trigger of one visit."""

    trigger: Trigger
    visitor: Visitor
    ending: Ending | None = None
    """How the visit stands: absent on approach, and both verdicts on `open_box`."""
    line_down_s: int | None = None
    """On `close_box`: how long ago a lease ended with the drone's line not reported clear."""
    sensed: bool = True
    """On `finished`: false if the box was moved with no sensor to confirm it."""
