"""A picture of the last attempt."""

from datetime import datetime
from typing import override

from homeassistant.components.image import ImageEntity, ImageEntityDescription
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import DoorEntity
from .runtime import DoorRuntime, H2AuthConfigEntry

PARALLEL_UPDATES = 0


async def async_setup_entry(
    _hass: HomeAssistant,
    entry: H2AuthConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add a door's entities."""
    async_add_entities([AttemptImage(entry.runtime_data)])


class AttemptImage(DoorEntity, ImageEntity):
    """What the drone and the door heard, and how alike it was. It is held in memory only."""

    _attr_content_type = "image/png"

    def __init__(self, runtime: DoorRuntime) -> None:
        DoorEntity.__init__(self, runtime, ImageEntityDescription(key="last_attempt"))
        ImageEntity.__init__(self, runtime.hass)

    @property
    @override
    def available(self) -> bool:
        """Whether there has been an attempt since the door started."""
        return self.runtime.journal.picture is not None

    @property
    @override
    def image_last_updated(self) -> datetime | None:
        """When the picture was drawn."""
        return picture[0] if (picture := self.runtime.journal.picture) else None

    @override
    async def async_image(self) -> bytes | None:
        """Return the picture."""
        return picture[1] if (picture := self.runtime.journal.picture) else None
