"""A door's deliveries, in Home Assistant's storage."""

from pathlib import Path
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.storage import Store

from .backup import marker
from .const import DOMAIN
from .h2auth_core.errors import StorageError

STORAGE_VERSION = 1


class DoorStore:
    """The library's `DeliveryStore`."""

    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        self._hass = hass
        self._store = Store[dict[str, Any]](
            hass, STORAGE_VERSION, f"{DOMAIN}.{entry_id}", private=True, atomic_writes=True
        )
        self._backup_marker = marker(hass, entry_id)

    async def load(self) -> dict[str, Any] | None:
        """Return the stored document."""
        try:
            document = await self._store.async_load()
        except HomeAssistantError as error:
            raise StorageError(f"cannot read the stored deliveries: {error}") from error
        except KeyError, TypeError, NotImplementedError:
            # `Store` trusts whatever JSON it finds to be its own envelope, of a version it knows.
            raise StorageError("the stored deliveries are damaged") from None
        # It also sets aside a file that is no JSON, and from then on answers as for a new door.
        # That would forget an open box, the switch, and which tickets were used.
        if document is None and await self._files():
            raise StorageError("the stored deliveries are damaged")
        return document

    async def save(self, document: dict[str, Any]) -> None:
        """Store the document, and make sure of it.

        `Store` only logs a failed write, and puts writes off while Home Assistant stops. A box
        that opened on such a write would open again after a restart.
        """
        deferred = self._hass.is_stopping
        await self._store.async_save(document)
        if deferred:
            raise StorageError("Home Assistant is stopping")
        if await self.load() != document:
            raise StorageError("the write did not reach the disk, which may be full or read-only")

    async def remove(self) -> None:
        """Delete the document, and any damaged one that Home Assistant has set aside."""
        await self._store.async_remove()
        await self._backup_marker.async_remove()
        for damaged in await self._files():
            await self._hass.async_add_executor_job(damaged.unlink)

    async def _files(self) -> list[Path]:
        folder, name = (path := Path(self._store.path)).parent, path.name
        return await self._hass.async_add_executor_job(
            lambda: [*folder.glob(name), *folder.glob(f"{name}.corrupt.*")]
        )
