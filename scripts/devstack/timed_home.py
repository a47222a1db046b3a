"""What H2Auth costs a real Home Assistant, and how long its owner and a drone wait for it."""

import asyncio
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from h2auth_core.protocol.ticket import Ticket
from h2auth_core.visit.inquiry import check_home

from .demo import visit
from .probe import cpu_s, install_probe, watching_stalls
from .stack import BOX, CAMERA, Stack, add_door, running_home
from .tables import milliseconds, print_head, print_row

_VISITS = 20
_WATCHED_VISITS = 5
_TARGET_S = 2.3
_IDLE_S = 15
_SIZES = (10, 100, 1000)


@asynccontextmanager
async def _row(stack: Stack, name: str) -> AsyncIterator[None]:
    async with watching_stalls(stack.home) as stalls:
        began_s = time.monotonic()
        yield
        took_s = time.monotonic() - began_s
    print_row(name, *map(milliseconds, (took_s, stalls.wall_s, stalls.cpu_s)))


async def _visits(stack: Stack, name: str, seeds: range) -> None:
    async with watching_stalls(stack.home) as stalls:
        rows = [await visit(stack, "genuine", seed, lambda _: None) for seed in seeds]
    seconds = [row.seconds for row in rows if row.seconds and row.box_opened]
    print_row(
        f"{name}: first sample to both verdicts, {len(seconds)} of {len(rows)} accepted",
        f"Median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s,"
        f" {sum(each <= _TARGET_S for each in seconds)} within {_TARGET_S} s",
        *map(milliseconds, (stalls.wall_s, stalls.cpu_s)),
    )


async def _idle_share(stack: Stack) -> str:
    await asyncio.sleep(5)
    before_s = cpu_s(stack.home)
    await asyncio.sleep(_IDLE_S)
    return f"{100 * (cpu_s(stack.home) - before_s) / _IDLE_S:.2f} %"


async def _time_deliveries(stack: Stack) -> None:
    client, now = stack.home.client, datetime.now(UTC)
    window = {"start": now.isoformat(), "end": (now + timedelta(days=30)).isoformat()}
    added: list[str] = []

    async def add() -> None:
        added.append((await stack.add_delivery("Parcel"))["delivery_id"])

    async def reload() -> None:
        await client.act("homeassistant.reload_config_entry", entry_id=stack.entry_id)

    jobs: dict[str, Callable[[], Awaitable[object]]] = {
        "Add one": add,
        "List them": stack.deliveries,
        "Show the calendar": lambda: client.request(
            "GET", "/api/calendars/calendar.front_door_delivery_window", params=window
        ),
        "Cancel one": lambda: client.act("h2auth.cancel_delivery", delivery_id=added[-1]),
        "Download diagnostics": lambda: client.request(
            "GET", f"/api/diagnostics/config_entry/{stack.entry_id}"
        ),
        "Reload the door": reload,
    }
    cells: dict[str, list[str]] = {name: [] for name in jobs}
    for size in _SIZES:
        for _ in range(size - 1 - len(await stack.deliveries())):
            await add()
        for name, job in jobs.items():
            async with watching_stalls(stack.home) as stalls:
                began_s = time.monotonic()
                await job()
                took_s = time.monotonic() - began_s
                await asyncio.sleep(0.5)
            cells[name].append(f"{milliseconds(took_s)} ({milliseconds(stalls.cpu_s)})")
    print_head("Deliveries at the door", *(f"{size:,}" for size in _SIZES))
    for name, row in cells.items():
        print_row(name, *row)


async def _set_up_time(stack: Stack) -> str:
    await stack.home.stop()
    await stack.home.start()
    times = await stack.home.client.command("integration/setup_info")
    return milliseconds(next(each["seconds"] for each in times if each["domain"] == "h2auth"))


async def time_home(folder: Path, seed: int) -> None:
    """Print three tables."""
    async with running_home(folder) as stack:
        await install_probe(stack.home)
        client, costs = stack.home.client, {"Idle CPU with no door": await _idle_share(stack)}
        print_head("In Home Assistant", "Takes", "Longest stall", "Most loop CPU in one")
        async with _row(stack, "Nothing, for comparison"):
            await asyncio.sleep(3)
        async with _row(stack, "Add the first door, with imports and the microphone's test"):
            await add_door(stack)
        await stack.automate(box=BOX)
        await stack.watch()
        ticket = Ticket.from_text((await stack.add_delivery("Parcel"))["ticket"])
        async with _row(stack, "Test microphone and messaging"):
            button = "button.front_door_test_microphone_and_messaging"
            await client.act("button.press", entity_id=button)
        async with _row(stack, "Answer a drone that asks before take-off"):
            await check_home(ticket, stack.bystander)
        await _visits(stack, "Visits", range(seed, seed + _VISITS))
        costs["Idle CPU with an armed delivery"] = await _idle_share(stack)
        async with _row(stack, "Turn on listening, with imports"):
            await stack.set_witnesses(listen_for_drones=True)
        costs["Idle CPU while listening for drones"] = await _idle_share(stack)
        async with _row(stack, "Turn on the camera, with imports and its test"):
            await stack.set_witnesses(must_see=CAMERA)
        stack.doorbell.show("drone")
        await _visits(
            stack,
            "Visits that the camera must see",
            range(seed + _VISITS, seed + _VISITS + _WATCHED_VISITS),
        )
        await stack.set_witnesses()

        await _time_deliveries(stack)
        costs[f"Set-up at a start, with {_SIZES[-1]:,} deliveries"] = await _set_up_time(stack)
        print_head("Home Assistant's process", "Measured")
        for row in costs.items():
            print_row(*row)
