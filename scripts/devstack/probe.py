"""Measures a running Home Assistant, through `probe_integration.py`."""

import json
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .home_assistant import HomeAssistant

_MANIFEST = {"domain": "probe", "name": "Probe", "version": "1.0.0", "dependencies": ["http"]}


@dataclass
class Stalls:
    """How late a timer of 5 ms ran on the event loop."""

    wall_s: float = 0.0
    """The longest that it was late."""
    cpu_s: float = 0.0
    """The most CPU time that the loop's thread used between two runs, garbage collection aside."""
    stalls: list[dict[str, float]] = field(default_factory=list)
    """Each of over 10 ms, with the time spent collecting garbage."""


async def install_probe(home: HomeAssistant) -> None:
    """Restart the home with the probe, and with the log level of an ordinary one."""
    await home.stop()
    (folder := home.folder / "custom_components/probe").mkdir()
    shutil.copy(Path(__file__).with_name("probe_integration.py"), folder / "__init__.py")
    (folder / "manifest.json").write_text(json.dumps(_MANIFEST))
    configuration = home.folder / "configuration.yaml"
    configuration.write_text(configuration.read_text().replace("debug", "warning") + "probe:\n")
    await home.start()


@asynccontextmanager
async def watching_stalls(home: HomeAssistant) -> AsyncIterator[Stalls]:
    """Yield a record that is filled in on the way out."""
    await home.client.command("probe/start")
    yield (stalls := Stalls())
    vars(stalls).update(await home.client.command("probe/stop"))


def cpu_s(home: HomeAssistant) -> float:
    """Return the CPU time of the whole process so far."""
    fields = Path(f"/proc/{home.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
