"""A clean Home Assistant, with the zip installed as HACS would install it."""

import asyncio
import json
import socket
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from . import LOOPBACK, ROOT
from .client import Client
from .processes import Server, StackError

OWNER = "demo"
"""Both the name and the password of the account."""

_CONFIGURATION = """\
automation: !include automations.yaml
history:
logbook:
logger:
  logs:
    custom_components.h2auth: debug
"""
_NO_MARKETPLACE = {
    "entry_id": "marketplace",
    "version": 1,
    "domain": "marketplace",
    "title": "Marketplace",
    "data": {},
    "source": "system",
    "disabled_by": "user",
}


class HomeAssistant(Server):
    """Onboarded, logged in, and kept from going online."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.url = f"http://{LOOPBACK}:{self.port}"
        (folder / "configuration.yaml").write_text(_CONFIGURATION)
        (folder / "automations.yaml").write_text("[]\n")
        (folder / ".storage").mkdir()
        # In YAML the listening address is only a five-minute trial.
        self._seed("http", 1, {"server_host": [LOOPBACK], "server_port": self.port})
        self._seed("core.network", 1, {"configured_adapters": [socket.if_indextoname(1)]})
        self._seed("core.config_entries", 1, {"entries": [_NO_MARKETPLACE]})
        self._seed("onboarding", 4, {"done": ["core_config"]})
        self._install_zip()
        self.client = Client(self.url)

    def command(self) -> list[str | Path]:
        """Return the command."""
        return [ROOT / ".dev/home-assistant/bin/hass", "--config", self.folder, "--skip-pip"]

    async def start(self) -> None:
        """Start, and return once every integration is set up."""
        await super().start()
        async with asyncio.timeout(120):
            if not self.client.tokens:
                await self._onboard()
            await self.once_served("/api/config")
            await self.client.connect()
            while (await self.client.command("get_config"))["state"] != "RUNNING":  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            await self.client.command("config/core/update", country="US")

    async def __aenter__(self) -> HomeAssistant:
        try:
            return await super().__aenter__()
        except BaseException:
            await self.client.close()
            raise

    async def __aexit__(self, *_: object) -> None:
        await self.client.close()
        await self.stop()

    def _seed(self, key: str, version: int, data: dict[str, Any]) -> None:
        document = {"version": version, "minor_version": 1, "key": key, "data": data}
        (self.folder / ".storage" / key).write_text(json.dumps(document))

    def _install_zip(self) -> None:
        path = self.folder / "h2auth.zip"
        package = [sys.executable, str(ROOT / "scripts/package"), "--output", str(path)]
        subprocess.run(package, check=True, stdout=subprocess.DEVNULL)
        with zipfile.ZipFile(path) as archive:
            archive.extractall(self.folder / "custom_components/h2auth")

    async def once_served(self, path: str) -> None:
        """Wait until a REST path answers."""
        while self._listening():
            try:
                await self.client.request("GET", path)
            except StackError:
                await asyncio.sleep(0.1)
            else:
                return

    async def _onboard(self) -> None:
        client, client_id = self.client, f"{self.url}/"
        await self.once_served("/api/onboarding")
        account = {"name": "Demo", "username": OWNER, "password": OWNER, "language": "en"}
        user = await client.request(
            "POST", "/api/onboarding/users", json={**account, "client_id": client_id}
        )
        grant = {"grant_type": "authorization_code", "code": user["auth_code"]}
        client.tokens = await client.request(
            "POST", "/auth/token", data={**grant, "client_id": client_id}
        )
        await client.request("POST", "/api/onboarding/analytics")
        await client.request(
            "POST",
            "/api/onboarding/integration",
            json={"client_id": client_id, "redirect_uri": client_id},
        )
