"""Lets a simulated drone visit a real Home Assistant, once for each scene."""

import argparse
import asyncio
import json
import signal
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from h2auth_core.simulator import SCENES

from .home_assistant import OWNER
from .processes import StackError
from .stack import Stack, Tell, running_stack

_USUAL_SCENES = ["genuine", "impostor"]


@dataclass(frozen=True)
class Row:
    """What came of one scene."""

    scene: str
    outcome: str
    reason: str
    box_opened: bool
    box_closed: bool
    """Whether the box was shut when the visit had finished."""
    seconds: float | None
    """From the drone's first recorded sample to the last verdict."""

    def __str__(self) -> str:
        box = "stayed shut"
        if self.box_opened:
            box = "opened and closed" if self.box_closed else "WAS LEFT OPEN"
        took = f" after {self.seconds:.2f} s" if self.seconds else ""
        return f"{self.scene}: {self.outcome} ({self.reason}){took}; the box {box}"


async def visit(stack: Stack, scene: str, seed: int, tell: Tell) -> Row:
    """Expect a delivery, and send a drone that holds its key into a scene."""
    stack.box_moves.clear()
    delivery = await stack.add_delivery(f"Parcel ({scene})", rotor_telemetry=True)
    drone = await stack.fly(
        delivery["ticket"], scene, seed=seed, tell=lambda line: tell(f"  drone: {line}")
    )
    home = await stack.ending_of(delivery["delivery_id"])
    for side, ending in (("drone", drone), ("home", home)):
        tell(f"  {side}: {ending['outcome']} ({ending['reason']})")
    opened = "UNLOCKED" in stack.box_moves
    closed = stack.box_moves[-1:] != ["UNLOCKED"]
    return Row(scene, home["outcome"], home["reason"], opened, closed, drone["seconds"])


async def _run(arguments: argparse.Namespace, folder: Path) -> None:
    def tell(line: str) -> None:
        if not arguments.json:
            print(line, flush=True)

    this_task = asyncio.current_task()
    assert this_task
    for request in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(request, this_task.cancel)

    async with running_stack(folder, tell) as stack:
        await stack.home.client.subscribe(
            "subscribe_trigger",
            lambda event: tell(f"  home: {event['variables']['trigger']['to_state']['state']}"),
            trigger={"trigger": "state", "entity_id": "sensor.front_door_status", "to": None},
        )
        rows = []
        for number, scene in enumerate(arguments.scenes or _USUAL_SCENES):
            tell(f"\nScene: {scene}")
            rows.append(await visit(stack, scene, arguments.seed + number, tell))
        tell("\nThe air and the drone's body were simulated. All else was real.")
        if arguments.json:
            print(json.dumps([asdict(row) for row in rows], indent=2), flush=True)
        for row in rows:
            tell(str(row))
        if arguments.keep:
            print(
                f"\nHome Assistant is at {stack.home.url}, with user and password '{OWNER}'."
                f"\nThe broker is {stack.broker.url}. Press Ctrl-C to stop.",
                file=sys.stderr,
            )
            await asyncio.Event().wait()


def main() -> int:
    """Run the demo, and return its exit status."""
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "scenes",
        nargs="*",
        choices=list(SCENES),
        metavar="SCENE",
        help=f"any of {', '.join(SCENES)} (default: {' '.join(_USUAL_SCENES)})",
    )
    parser.add_argument("--json", action="store_true", help="print only the results, as JSON")
    parser.add_argument("--keep", action="store_true", help="leave Home Assistant up until Ctrl-C")
    parser.add_argument("--seed", type=int, default=0, help="of the first scene; the rest count on")
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory(prefix="h2auth-demo-") as folder:
            asyncio.run(_run(arguments, Path(folder)))
    except StackError as error:
        print(f"The demo failed: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt, asyncio.CancelledError:
        return 0 if arguments.keep else 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
