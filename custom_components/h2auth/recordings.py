"""The last few pairs of recordings, kept only for an owner who opted in, and their download."""

import asyncio
import io
import logging
import shutil
import zipfile
from datetime import timedelta
from http import HTTPStatus
from pathlib import Path

from aiohttp import web
from homeassistant.components.http.auth import async_sign_path
from homeassistant.components.http.decorators import require_admin
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.http import KEY_HASS, HomeAssistantView
from homeassistant.helpers.storage import STORAGE_DIR
from homeassistant.util import dt as dt_util

from .const import DOMAIN
from .h2auth_core.checks.pair_folder import save_pair
from .h2auth_core.errors import H2AuthError
from .h2auth_core.visit.judging import Attempt

_LOGGER = logging.getLogger(__name__)

KEPT_PAIRS = 6
"""Two whole visits."""
_URL = "/api/h2auth/{entry_id}/recordings.zip"
_LINK_LIFE = timedelta(minutes=10)


class Recordings:
    """A folder with one folder an attempt, as `h2auth bench` reads it."""

    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        self._hass = hass
        self._entry_id = entry_id
        self._folder = Path(hass.config.path(STORAGE_DIR, f"{DOMAIN}.{entry_id}.recordings"))
        self._lock = asyncio.Lock()

    def keep(self, attempt: Attempt) -> None:
        """Write a pair, and delete the oldest."""
        name = f"{dt_util.utcnow():%Y%m%dT%H%M%S.%fZ}-{attempt.verdict.reason}"
        self._hass.async_create_task(self._async_keep(name, attempt), "H2Auth keeps a recording")

    def link(self) -> str:
        """Return a path that lets the present user download the pairs, for a short while."""
        return async_sign_path(self._hass, _URL.format(entry_id=self._entry_id), _LINK_LIFE)

    async def async_count(self) -> int:
        """Return how many pairs there are."""
        async with self._lock:
            return len(await self._hass.async_add_executor_job(self._pairs))

    async def async_zip(self) -> bytes:
        """Return all pairs in one archive."""
        async with self._lock:
            return await self._hass.async_add_executor_job(self._zip)

    async def async_settle(self) -> None:
        """Return once nothing is being written."""
        await self.async_count()

    async def async_delete(self) -> None:
        """Delete all pairs."""
        async with self._lock:
            await self._hass.async_add_executor_job(shutil.rmtree, self._folder, True)

    async def _async_keep(self, name: str, attempt: Attempt) -> None:
        async with self._lock:
            try:
                await self._hass.async_add_executor_job(self._write, name, attempt)
            except (OSError, H2AuthError) as error:
                _LOGGER.warning("A recording was not kept: %s", error)

    def _pairs(self) -> list[Path]:
        return sorted(self._folder.glob("*/"))

    def _write(self, name: str, attempt: Attempt) -> None:
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        save_pair(self._folder / name, attempt.drone, attempt.home, attempt.report)
        for old in self._pairs()[:-KEPT_PAIRS]:
            shutil.rmtree(old)

    def _zip(self) -> bytes:
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(self._folder.glob("*/*")):
                archive.write(path, path.relative_to(self._folder))
        return file.getvalue()


class _Download(HomeAssistantView):
    url = _URL
    name = "api:h2auth:recordings"

    @require_admin
    async def get(self, request: web.Request, entry_id: str) -> web.Response:
        for entry in request.app[KEY_HASS].config_entries.async_loaded_entries(DOMAIN):
            if entry.entry_id == entry_id:
                return web.Response(
                    body=await entry.runtime_data.recordings.async_zip(),
                    content_type="application/zip",
                    headers={"Content-Disposition": 'attachment; filename="h2auth-recordings.zip"'},
                )
        return self.json_message("There is no such door", HTTPStatus.NOT_FOUND)


@callback
def async_register(hass: HomeAssistant) -> None:
    """Offer the download to administrators."""
    hass.http.register_view(_Download())
