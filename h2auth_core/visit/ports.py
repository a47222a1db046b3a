"""What a visit needs from the program around it."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from ..audio.microphone import Microphone
from ..audio.recording import Recording
from ..checks.report import Report
from .events import Event, Trigger
from .judging import Attempt


class Transport(Protocol):
    """MQTT at QoS 1, never retained."""

    async def subscribe(self, topic: str, receive: Callable[[bytes], None]) -> Callable[[], None]:
        """Pass each live payload on a topic to `receive`, until the returned function is called."""

    def publish(self, topic: str, payload: bytes) -> None:
        """Send a payload or lose it. The protocol sends again what was lost."""


class DeliveryStore(Protocol):
    """One JSON document that holds keys, and outlives a crash. Failures are `StorageError`."""

    async def load(self) -> dict[str, Any] | None:
        """Return the document, if there is one."""

    async def save(self, document: dict[str, Any]) -> None:
        """Replace the document, and return only once it is on disk."""


class Host(Protocol):
    """The home around a door."""

    @property
    def asks_first(self) -> bool:
        """Whether the owner must approve each visit."""

    def microphone(self) -> Microphone:
        """Return a new microphone at the door, not yet open."""

    def listens(self, trigger: Trigger) -> bool:
        """Tell whether an automation would receive a trigger."""

    def fire(self, event: Event) -> None:
        """Pass an event to the automations."""

    def attempted(self, attempt: Attempt) -> None:
        """Note an attempt of the visit that holds the door."""

    def changed(self) -> None:
        """Note that the door's status or deliveries may have changed."""


class Body(Protocol):
    """The drone around a visit. Each step is cancelled the moment that the visit ends."""

    @property
    def hand_over_s(self) -> float:
        """The longest that `release` and `clear_line` take together."""

    async def reach_position(self) -> None:
        """Return once the drone hovers over the box."""

    def record(self, duration_s: float) -> Awaitable[tuple[Recording, Report]]:
        """Record from the moment of this call, and report on that time."""

    async def release(self) -> None:
        """Put the parcel in the box. When cancelled, stop and hold it."""

    async def clear_line(self) -> None:
        """Return once nothing of the drone is in the box."""
