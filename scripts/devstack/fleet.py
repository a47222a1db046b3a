"""Many homes and drones on one Mosquitto, each with a connection of its own."""

import argparse
import asyncio
import math
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle
from pathlib import Path

from h2auth_core.audio.recording import Recording
from h2auth_core.dock.alone import LoneDock
from h2auth_core.dock.files import FileStore
from h2auth_core.dock.simulated import simulated_lid
from h2auth_core.drone.simulated_body import SimulatedBody
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.ticket import mint_tickets
from h2auth_core.simulator import Take, render
from h2auth_core.visit.drone import DroneResult, visit_home
from h2auth_core.visit.ear import LocalEar
from h2auth_core.visit.events import Event
from h2auth_core.visit.paho_transport import PahoTransport

from .broker import Broker
from .processes import until

# The judges of one process share Python's lock, and too many of them starve its event loop.
_HOMES_A_PROCESS = 100
_CONNECT_S = 12.0
_SCENES = 5
_SCENE_S = 30


@dataclass(frozen=True)
class Visit:
    """One home's visit, as all three parties saw it."""

    delivery_id: str
    drone: DroneResult
    home: list[Event]
    sent_bytes: dict[Role, int]
    """By receiver."""


class _Microphone:
    """Hears a take from the moment that its drone arrives."""

    codec = "pcm_s16le"

    def __init__(self, take: Take, started_at: float) -> None:
        self._take = take
        self._started_at = started_at

    async def open(self) -> None:
        pass

    def record(self, duration_s: float) -> Awaitable[Recording]:
        part = self._take.verifier.cut(time.time() - self._started_at, duration_s)
        return asyncio.sleep(duration_s, part)

    def stop(self) -> None:
        pass

    async def stopped(self) -> None:
        pass


async def run_fleet(folder: Path, homes: int, spread_s: float) -> list[Visit]:
    """Connect everyone, then start the visits evenly over `spread_s`."""
    processes, began = math.ceil(homes / _HOMES_A_PROCESS), time.time() + _CONNECT_S
    arrivals = [(number, began + spread_s * number / homes) for number in range(homes)]
    run = asyncio.get_running_loop().run_in_executor
    async with Broker(folder / "broker") as broker:
        with ProcessPoolExecutor(processes) as pool:
            shares = await asyncio.gather(
                *(
                    run(pool, _run_share, folder, broker.url, arrivals[first::processes])
                    for first in range(processes)
                )
            )
    return [visit for share in shares for visit in share]


def _run_share(folder: Path, url: str, arrivals: list[tuple[int, float]]) -> list[Visit]:
    return asyncio.run(_visit_all(folder, url, arrivals))


async def _visit_all(folder: Path, url: str, arrivals: list[tuple[int, float]]) -> list[Visit]:
    takes = [
        render("genuine", seed=number, duration_s=_SCENE_S, live=True)
        for number, _ in arrivals[:_SCENES]
    ]
    sent: Counter[str] = Counter()
    async with AsyncExitStack() as parts:

        async def connect() -> PahoTransport:
            return await parts.enter_async_context(PahoTransport.connect(url))

        async def visit(number: int, arrival: float, take: Take) -> Visit:
            home_line, drone_line = await connect(), await connect()
            home, now = folder / f"home-{number}", datetime.now(UTC)
            tickets = mint_tickets(
                now, now + timedelta(hours=1), home=home.name, rotor_telemetry=True
            )
            topics = {role: tickets[role].topic_to(role) for role in Role}
            for role, line in ((Role.HOME, home_line), (Role.DRONE, drone_line)):
                await line.subscribe(topics[role], partial(count, topics[role]))
            events: list[Event] = []
            dock = LoneDock(
                home_line,
                FileStore(home / "deliveries.json"),
                simulated_lid(0.1, FileStore(home / "lid.json")),
                lambda: LocalEar(_Microphone(take, arrival)),
                lambda event, _: events.append(event),
            )
            await dock.door.start()
            parts.push_async_callback(dock.door.stop)
            await dock.door.add_delivery("Parcel", tickets[Role.HOME])
            await asyncio.sleep(arrival - time.time())
            arrival = time.time()
            body = SimulatedBody(take, started_at=arrival, hand_over_s=1)
            result = await visit_home(tickets[Role.DRONE], drone_line, body)
            await until(lambda: events, "a home to finish", 60)
            return Visit(
                tickets[Role.HOME].delivery_id,
                result,
                events,
                {role: sent[topics[role]] for role in Role},
            )

        def count(topic: str, payload: bytes) -> None:
            sent[topic] += len(payload)

        return await asyncio.gather(
            *(visit(*arrival, take) for arrival, take in zip(arrivals, cycle(takes)))
        )


def main() -> None:
    """Print the fleet's figures."""
    parser = argparse.ArgumentParser(prog="scripts/fleet", description=__doc__)
    parser.add_argument("--homes", type=int, default=200)
    parser.add_argument(
        "--spread", type=float, default=60, help="seconds over which the drones arrive"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="h2auth-fleet-") as folder:
        visits = asyncio.run(run_fleet(Path(folder), arguments.homes, arguments.spread))
    right = [
        each
        for each in visits
        if each.drone.released
        and [event.visitor.delivery_id for event in each.home] == [each.delivery_id]
    ]
    print(
        f"{len(right)} of {len(visits)} parcels were released, each at its own home and only there"
    )
    print(f"Endings: {dict(Counter(str(each.drone.ending.reason) for each in visits))}")
    print(f"Attempts: {dict(Counter(each.drone.attempts for each in visits))}")
    seconds = [each.drone.seconds or 0 for each in right]
    print(f"First sample to both verdicts: {_spread(seconds)} s")
    for role in Role:
        sizes = [each.sent_bytes[role] / 1000 for each in right if each.drone.attempts == 1]
        print(f"To the {role}, in a visit of one attempt: {_spread(sizes)} kB")


def _spread(values: list[float]) -> str:
    if not values:
        return "no"
    return f"median {statistics.median(values):.2f}, most {max(values):.2f}"


if __name__ == "__main__":
    main()
