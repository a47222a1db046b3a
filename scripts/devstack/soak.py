"""Mixed visits to many doors of one real Home Assistant, while broker and cameras restart.

All deliveries are added first, so that memory has no reason to grow. The visits come in rounds, and
one round runs under a flood of junk. Exits with 1 if a box opened wrongly or stayed open.
"""

import argparse
import asyncio
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from itertools import count, cycle
from pathlib import Path
from random import Random

from h2auth_core.protocol.frames import MAX_FRAME_BYTES, VERSION
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.sound import RATE_HZ
from h2auth_core.protocol.ticket import Ticket
from h2auth_core.simulator import Take, render

from .probe import Stalls, install_probe, watching_stalls
from .stack import Stack, running_home
from .street import Door, Kind, Outcome
from .tables import milliseconds, print_head, print_row

_MIX = dict(zip(Kind, (50, 5, 5, 5, 11, 8, 8, 8), strict=True))
_ROUNDS = 5
_JUNK_ROUND = 2
_JUNK_PER_S = 1000
_TAKES = 6
_SCENE_S = 50
_CAMERA_EVERY_S = 15
_BROKER_EVERY_S = 90
_LONG_STALL_S = 0.05
_COLUMNS = (
    *("Visits", "Junk a second", "Most loop CPU in a stall", "Full collections: stall"),
    *("Other stalls: longest", "Of those, over 50 ms"),
    *("Resident", "Python blocks", "Threads, files, tasks"),
)


@dataclass
class _Soak:
    stack: Stack
    doors: list[Door]
    rng: Random
    outcomes: list[Outcome] = field(default_factory=list)
    restarts: Counter[str] = field(default_factory=Counter)

    async def run(self, visits: int) -> None:
        takes = {scene: cycle(list(_takes(scene))) for scene in ("genuine", "impostor")}
        kinds = self.rng.choices(list(_MIX), list(_MIX.values()), k=visits)
        plan = [
            (door, kind, await door.expect(kind)) for door, kind in zip(cycle(self.doors), kinds)
        ]

        async def serve(door: Door, share: list[tuple[Door, Kind, Ticket]]) -> None:
            for kind, ticket in ((kind, ticket) for at, kind, ticket in share if at is door):
                take = next(takes["impostor" if kind is Kind.IMPOSTOR else "genuine"])
                self.outcomes.append(await door.visit(kind, ticket, take))

        print_head(*_COLUMNS)
        over = asyncio.Event()
        restarting = asyncio.create_task(self._restart(over))
        for number in range(_ROUNDS):
            share = plan[number * visits // _ROUNDS : (number + 1) * visits // _ROUNDS]
            async with watching_stalls(self.stack.home) as stalls:
                serving = asyncio.gather(*(serve(door, share) for door in self.doors))
                junk_per_s = await self._flood(serving) if number == _JUNK_ROUND else 0
                await serving
            held = await self.stack.home.client.command("probe/holdings")
            _print_round(len(self.outcomes), junk_per_s, stalls, held)
        over.set()
        await restarting

    async def _restart(self, over: asyncio.Event) -> None:
        for elapsed_s in count(1):
            await asyncio.sleep(1)
            if over.is_set():
                return
            if elapsed_s % _CAMERA_EVERY_S == 0:
                server = self.rng.choice(self.doors).stack.doorbell
                await server.stop(signal.SIGKILL)
                await server.start()
                self.restarts["camera"] += 1
            if elapsed_s % _BROKER_EVERY_S == 0:
                await self.stack.broker.stop()
                await self.stack.broker.start()
                self.restarts["broker"] += 1

    async def _flood(self, serving: asyncio.Future[list[None]]) -> float:
        """Send frame-shaped junk to the topics in use, and return how much went out a second."""
        rng, sender, began, due, sent = Random(0), self.stack.bystander, time.monotonic(), 0, 0
        while not serving.done():
            await asyncio.sleep(0.005)
            tickets = [door.calling for door in self.doors if door.calling]
            while tickets and due < (time.monotonic() - began) * _JUNK_PER_S:
                size = rng.choices([60, 1000, MAX_FRAME_BYTES - 1], [70, 29, 1])[0]
                junk = bytes([VERSION]) + rng.randbytes(size)
                sender.publish(rng.choice(tickets).topic_to(Role.HOME), junk)
                due, sent = due + 1, sent + sender.connected
        return sent / (time.monotonic() - began)


def _takes(scene: str) -> Iterator[Take]:
    for seed in range(_TAKES):
        take = render(scene, seed=200 + seed, duration_s=_SCENE_S, live=True)
        yield replace(take, verifier=take.verifier.resampled(RATE_HZ))


def _print_round(visits: int, junk_per_s: float, stalls: Stalls, held: dict[str, int]) -> None:
    collections = [each for each in stalls.stalls if each["collecting_s"] > _LONG_STALL_S]
    others_s = [each["wall_s"] for each in stalls.stalls if each not in collections]
    print_row(
        f"{visits:,}",
        f"{junk_per_s:,.0f}",
        milliseconds(stalls.cpu_s),
        ", ".join(milliseconds(each["wall_s"]) for each in collections) or "None",
        milliseconds(max(others_s, default=0)),
        sum(each > _LONG_STALL_S for each in others_s),
        f"{held['resident_bytes'] / 1e6:.0f} MB",
        f"{held['blocks']:,}",
        f"{held['threads']}, {held['files']}, {held['tasks']}",
    )


def _report(soak: _Soak) -> bool:
    print_head("Who came", "Visits", "Opened", "The drone's endings")
    for kind in Kind:
        visits = [outcome for outcome in soak.outcomes if outcome.kind is kind]
        reasons = Counter(outcome.reason for outcome in visits).most_common()
        endings = ", ".join(f"{number} `{reason}`" for reason, number in reasons)
        print_row(kind, len(visits), sum(each.openings for each in visits), endings)
    wrong = sum(outcome.wrong for outcome in soak.outcomes)
    left_open = sum(outcome.left_open for outcome in soak.outcomes)
    log = soak.stack.home.log.read_text().splitlines()
    errors = [line for line in log if " ERROR " in line and "[custom_components.h2auth" in line]
    print(
        f"\nWrong openings: {wrong}. Boxes left open: {left_open}."
        f" Unlock commands: {sum(door.unlocks for door in soak.doors)}."
        f" Restarts: {soak.restarts['broker']} of the broker,"
        f" {soak.restarts['camera']} of a camera."
        f" Log: {len(log)} lines, {len(errors)} of them H2Auth's errors."
    )
    return not (wrong or left_open or errors)


async def _run(arguments: argparse.Namespace, folder: Path) -> bool:
    async with running_home(folder) as stack, AsyncExitStack() as parts:
        await stack.doorbell.stop()
        await install_probe(stack.home)
        doors = [await Door.build(stack, f"door{each}", parts) for each in range(arguments.doors)]
        await stack.home.client.act("automation.reload")
        soak = _Soak(stack, doors, Random(arguments.seed))
        await soak.run(arguments.visits)
        return _report(soak)


def main() -> int:
    """Print the tables of docs/performance.md."""
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--visits", type=int, default=1000)
    parser.add_argument("--doors", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", metavar="DIR", type=Path, help="leave the home and its logs here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="h2auth-soak-") as folder:
        return 0 if asyncio.run(_run(arguments, arguments.keep or Path(folder))) else 1


if __name__ == "__main__":
    sys.exit(main())
