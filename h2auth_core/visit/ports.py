"""What a visit needs from the program around it."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from ..audio.recording import Recording
from ..checks.beacon import ArrayRecording
from ..checks.report import Report
from ..checks.verdict import Reason
from .ear import Ear
from .events import Event, Trigger
from .judging import Attempt


class Transport(Protocol):
    """MQTT at QoS 1."""

    @property
    def connected(self) -> bool:
        """Whether the broker is there just now."""

    async def subscribe(
        self, topic: str, receive: Callable[[bytes], None], *, retained: bool = False
    ) -> Callable[[], None]:
        """Pass on live payloads, or retained ones too, until the returned function is called."""

    def publish(self, topic: str, payload: bytes) -> None:
        """Send a payload or lose it. The protocol sends again what was lost."""


class DeliveryStore(Protocol):
    """One JSON document that holds keys, and outlives a crash. Failures are `StorageError`."""

    async def load(self) -> dict[str, Any] | None:
        """Return the document, if there is one."""

    async def save(self, document: dict[str, Any]) -> None:
        """Replace the document, and return only once it is on disk."""


class Eye(Protocol):
    """A camera that must see the drone. It can only object."""

    def look(self) -> Awaitable[Reason | None]:
        """Take a picture from the moment of this call, whether or not the result is awaited."""


class Host(Protocol):
    """The home around a door."""

    @property
    def asks_first(self) -> bool:
        """Whether the owner must approve each visit."""

    @property
    def eye(self) -> Eye | None:
        """The camera that must see the drone, if the owner asks for that."""

    def ear(self) -> Ear:
        """Return a new ear at the door, not yet open."""

    async def hears(self) -> bool:
        """Tell whether the microphone works, by a recent result or else by a test."""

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

    def record(self, duration_s: float) -> Awaitable[tuple[Recording | ArrayRecording, Report]]:
        """Record from the moment of this call, and report on that time.

        The beacon can be heard only at 44.1 kHz or more.
        """

    async def release(self) -> None:
        """Put the parcel in the box. When cancelled, stop and hold it."""

    async def clear_line(self) -> None:
        """Return once nothing of the drone is in the box."""
