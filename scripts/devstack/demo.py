"""Lets a simulated drone visit a real Home Assistant, once for each scene."""

import argparse
import asyncio
import json
import os
import signal
import sys
import tempfile
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from h2auth_core.errors import H2AuthError
from h2auth_core.simulator import SCENES

from .dock import pair, running_dock
from .home_assistant import OWNER
from .processes import StackError
from .scenes import longest_recording
from .stack import Stack, Tell, running_home, running_stack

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
    distance_m: float | None
    """As the beacon measured it, which only a dock has."""

    def __str__(self) -> str:
        box = "stayed shut"
        if self.box_opened:
            box = "opened and closed" if self.box_closed else "WAS LEFT OPEN"
        took = f" after {self.seconds:.2f} s" if self.seconds else ""
        away = f", {self.distance_m:.1f} m away" if self.distance_m else ""
        return f"{self.scene}: {self.outcome} ({self.reason}){took}{away}; the box {box}"


async def visit(stack: Stack, scene: str, seed: int, tell: Tell) -> Row:
    """Expect a delivery, and send a drone that holds its key into a scene."""
    stack.box_moves.clear()
    # No recording of a real drone comes with its rotor speeds.
    delivery = await stack.add_delivery(f"Parcel ({scene})", rotor_telemetry=not stack.corpus)
    drone = await stack.fly(
        delivery["ticket"], scene, seed=seed, tell=lambda line: tell(f"  drone: {line}")
    )
    home = await stack.ending_of(delivery["delivery_id"])
    for side, ending in (("drone", drone), ("home", home)):
        tell(f"  {side}: {ending['outcome']} ({ending['reason']})")
    opened = "UNLOCKED" in stack.box_moves
    closed = stack.box_moves[-1:] != ["UNLOCKED"]
    tell(f"  The owner reads: {home['message']}")
    measured = drone["seconds"], home["distance_m"]
    return Row(scene, home["outcome"], home["reason"], opened, closed, *measured)


async def _run(arguments: argparse.Namespace, folder: Path) -> None:
    def tell(line: str) -> None:
        if not arguments.json:
            print(line, flush=True)

    this_task = asyncio.current_task()
    assert this_task
    for request in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(request, this_task.cancel)

    if arguments.corpus:
        name, _ = longest_recording(arguments.corpus)
        tell(
            f"The drone is a real recording ({name}), and the doorbell suppresses noise with WebRTC"
        )
    async with AsyncExitStack() as parts:
        start = running_home if arguments.dock else running_stack
        stack = await parts.enter_async_context(start(folder, tell))
        stack.corpus = arguments.corpus
        if arguments.dock:
            tell("Starting `h2auth dock`")
            await pair(stack, await parts.enter_async_context(running_dock(stack)), tell)
        status = "sensor.dock_status" if arguments.dock else "sensor.front_door_status"
        await stack.home.client.subscribe(
            "subscribe_trigger",
            lambda event: tell(f"  home: {event['variables']['trigger']['to_state']['state']}"),
            trigger={"trigger": "state", "entity_id": status, "to": None},
        )
        rows = []
        for number, scene in enumerate(arguments.scenes or _USUAL_SCENES):
            tell(f"\nScene: {scene}")
            rows.append(await visit(stack, scene, arguments.seed + number, tell))
        bodies = "the bodies of the drone and the dock" if arguments.dock else "the drone's body"
        tell(f"\nThe air and {bodies} were simulated. All else was real.")
        if arguments.json:
            left_out = set() if arguments.dock else {"distance_m"}
            listed = [
                {key: value for key, value in vars(row).items() if key not in left_out}
                for row in rows
            ]
            print(json.dumps(listed, indent=2), flush=True)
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
    parser.add_argument(
        "--corpus",
        metavar="DIR",
        type=Path(os.environ.get("CALLED_FROM", "")).joinpath,
        help="fly a recording of a real drone, listed in DIR/audio.csv",
    )
    parser.add_argument("--dock", action="store_true", help="use a dock in place of the doorbell")
    parser.add_argument("--json", action="store_true", help="print only the results, as JSON")
    parser.add_argument("--keep", action="store_true", help="leave Home Assistant up until Ctrl-C")
    parser.add_argument("--seed", type=int, default=0, help="of the first scene; the rest count on")
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory(prefix="h2auth-demo-") as folder:
            asyncio.run(_run(arguments, Path(folder)))
    except (StackError, H2AuthError) as error:
        print(f"The demo failed: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt, asyncio.CancelledError:
        return 0 if arguments.keep else 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
