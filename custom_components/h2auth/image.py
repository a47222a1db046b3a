"""Pictures of the last attempt: what was heard, and what the camera saw."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, override

from homeassistant.components.image import ImageEntity, ImageEntityDescription
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import ATTR_PROBABILITY
from .entity import DoorEntity, async_forget
from .runtime import DoorRuntime, H2AuthConfigEntry

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class _Description(ImageEntityDescription):
    picture: Callable[[DoorRuntime], tuple[datetime, bytes] | None]
    attributes: Callable[[DoorRuntime], dict[str, Any] | None] = lambda _: None


def _sighting(runtime: DoorRuntime) -> dict[str, Any] | None:
    if not (runtime.eye and (sighting := runtime.eye.sighting)):
        return None
    return {"drone": sighting.drone, ATTR_PROBABILITY: round(sighting.probability, 2)}


_ATTEMPT = _Description(key="last_attempt", picture=lambda runtime: runtime.journal.picture)
_SNAPSHOT = _Description(
    key="last_snapshot",
    picture=lambda runtime: runtime.eye.picture if runtime.eye else None,
    attributes=_sighting,
)


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add a door's entities."""
    runtime = entry.runtime_data
    async_add_entities([AttemptImage(runtime, _ATTEMPT)])
    if runtime.eye:
        async_add_entities([AttemptImage(runtime, _SNAPSHOT)])
    else:
        async_forget(runtime, Platform.IMAGE, _SNAPSHOT)


class AttemptImage(DoorEntity, ImageEntity):
    """A JPEG that is held in memory only."""

    entity_description: _Description

    def __init__(self, runtime: DoorRuntime, description: _Description) -> None:
        DoorEntity.__init__(self, runtime, description)
        ImageEntity.__init__(self, runtime.hass)

    @property
    @override
    def available(self) -> bool:
        """Whether there has been an attempt since the door started."""
        return self._picture is not None

    @property
    @override
    def image_last_updated(self) -> datetime | None:
        """When the picture was drawn."""
        return picture[0] if (picture := self._picture) else None

    @override
    async def async_image(self) -> bytes | None:
        """Return the picture."""
        return picture[1] if (picture := self._picture) else None

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any] | None:
        """What was found in it."""
        return self.entity_description.attributes(self.runtime)

    @property
    def _picture(self) -> tuple[datetime, bytes] | None:
        return self.entity_description.picture(self.runtime)
