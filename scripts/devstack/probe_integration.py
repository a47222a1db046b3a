"""An integration that watches Home Assistant's event loop and memory from inside. Linux only.

`probe.py` copies this file into the home, so it imports nothing of ours.
"""

import asyncio
import gc
import resource
import sys
import time
from pathlib import Path
from typing import Any

from homeassistant.components.websocket_api import async_register_command
from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.decorators import async_response, websocket_command
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.typing import ConfigType

_BEAT_S = 0.005
_NOTED_S = 0.01


class _Heartbeat:
    """Notes each beat that comes late, and what the loop's thread did in the meantime."""

    def __init__(self) -> None:
        self.stalls: list[dict[str, float]] = []
        self.worst = {"wall_s": 0.0, "cpu_s": 0.0}
        self._collecting_s = self._collection_began_s = 0.0
        self._last = self._clocks()
        self._timer = asyncio.get_running_loop().call_later(_BEAT_S, self._beat)
        gc.callbacks.append(self._collection)

    def stop(self) -> None:
        self._timer.cancel()
        gc.callbacks.remove(self._collection)

    def _clocks(self) -> dict[str, float]:
        return {
            "wall_s": time.monotonic(),
            "cpu_s": time.thread_time(),
            "collecting_s": self._collecting_s,
        }

    def _beat(self) -> None:
        last, self._last = self._last, self._clocks()
        stall = {name: self._last[name] - last[name] for name in last}
        stall["wall_s"] -= _BEAT_S
        stall["cpu_s"] = max(stall["cpu_s"] - stall["collecting_s"], 0)
        self.worst = {name: max(worst, stall[name]) for name, worst in self.worst.items()}
        if stall["wall_s"] > _NOTED_S:
            self.stalls.append(stall)
        self._timer = asyncio.get_running_loop().call_later(_BEAT_S, self._beat)

    def _collection(self, phase: str, _info: object) -> None:
        """Add up the garbage collector's time, for which it stops every thread."""
        if phase == "start":
            self._collection_began_s = time.thread_time()
        else:
            self._collecting_s += time.thread_time() - self._collection_began_s


def _holdings() -> dict[str, int]:
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "resident_bytes": pages * resource.getpagesize(),
        "blocks": sys.getallocatedblocks(),
        "threads": len(list(Path("/proc/self/task").iterdir())),
        "files": len(list(Path("/proc/self/fd").iterdir())),
    }


async def async_setup(hass: HomeAssistant, _config: ConfigType) -> bool:
    """Register the commands."""
    hearts: list[_Heartbeat] = []

    @websocket_command({"type": "probe/start"})
    @callback
    def start(_hass: HomeAssistant, connection: ActiveConnection, message: dict[str, Any]) -> None:
        hearts.append(_Heartbeat())
        connection.send_result(message["id"])

    @websocket_command({"type": "probe/stop"})
    @callback
    def stop(_hass: HomeAssistant, connection: ActiveConnection, message: dict[str, Any]) -> None:
        (heart := hearts.pop()).stop()
        connection.send_result(message["id"], {"stalls": heart.stalls, **heart.worst})

    @websocket_command({"type": "probe/holdings"})
    @async_response
    async def holdings(
        _hass: HomeAssistant, connection: ActiveConnection, message: dict[str, Any]
    ) -> None:
        held = await hass.async_add_executor_job(_holdings)
        connection.send_result(message["id"], held | {"tasks": len(asyncio.all_tasks())})

    for command in (start, stop, holdings):
        async_register_command(hass, command)
    return True
