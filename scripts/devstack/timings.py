"""Measures what H2Auth costs a real Home Assistant, and how long a visit takes. Linux only."""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path

from .demo import visit
from .stack import BOX, Stack, add_door, running_home

_IDLE_S = 40
_PING_S = 0.002


async def _longest_stall_ms(stack: Stack, work: Awaitable[object]) -> float:
    """Return the slowest answer to a stream of pings, which bounds each stall of the loop."""
    task, longest_s = asyncio.ensure_future(work), 0.0
    while not task.done():
        sent_at = time.monotonic()
        await stack.home.client.command("supported_features", features={})
        longest_s = max(longest_s, time.monotonic() - sent_at)
        await asyncio.sleep(_PING_S)
    await task
    return 1000 * longest_s


async def _idle_cpu_percent(stack: Stack) -> float:
    def used_s() -> float:
        fields = Path(f"/proc/{stack.home.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    await asyncio.sleep(15)
    before_s = used_s()
    await asyncio.sleep(_IDLE_S)
    return 100 * (used_s() - before_s) / _IDLE_S


async def _measure(folder: Path, visits: int) -> None:
    async with running_home(folder) as stack:
        reload = "homeassistant.reload_config_entry"
        print(f"Idle CPU with no door: {await _idle_cpu_percent(stack):.2f} %")
        stall_ms = await _longest_stall_ms(stack, asyncio.sleep(5))
        print(f"Longest stall, with nothing to do: {stall_ms:.0f} ms")
        stall_ms = await _longest_stall_ms(stack, add_door(stack))
        print(f"Longest stall, adding a door: {stall_ms:.0f} ms")
        await stack.automate(box=BOX)
        await stack.watch()
        await stack.add_delivery("Parcel")
        print(f"Idle CPU with an armed delivery: {await _idle_cpu_percent(stack):.2f} %")

        rows = [await visit(stack, "genuine", 100 + seed, lambda _: None) for seed in range(visits)]
        seconds = [row.seconds for row in rows if row.seconds and row.box_opened]
        print(
            f"First sample to both verdicts, {len(seconds)} of {visits} visits accepted:"
            f" median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
        )
        stall_ms = await _longest_stall_ms(stack, visit(stack, "genuine", 0, lambda _: None))
        print(f"Longest stall, during a visit: {stall_ms:.0f} ms")

        for count in (100, 999):
            while len(await stack.deliveries()) < count:
                started_at = time.monotonic()
                await stack.add_delivery("Parcel")
                adding_ms = 1000 * (time.monotonic() - started_at)
            reloading = stack.home.client.act(reload, entry_id=stack.entry_id)
            print(
                f"With {count} deliveries: adding one takes {adding_ms:.0f} ms, and the longest"
                f" stall in a reload is {await _longest_stall_ms(stack, reloading):.0f} ms"
            )


def main() -> None:
    """Print one figure a line."""
    parser = argparse.ArgumentParser(prog="scripts/timings", description=__doc__)
    parser.add_argument("--visits", type=int, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="h2auth-timings-") as folder:
        asyncio.run(_measure(Path(folder), arguments.visits))


if __name__ == "__main__":
    main()
