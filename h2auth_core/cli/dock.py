"""`h2auth dock`: run a dock, for Home Assistant or by itself."""

import argparse
import asyncio
import json
import logging
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

from ..audio.microphone import BACK_OFF_S, StreamMicrophone
from ..audio.source import Source
from ..checks.beacon import DEFAULT_RANGE_M
from ..dock.alone import LoneDock
from ..dock.files import FileStore
from ..dock.hardware import AlsaSpeaker, gpio_lid, try_ear
from ..dock.lid import Lid
from ..dock.service import DockService, Pairing
from ..dock.simulated import SimulatedSound, simulated_lid
from ..errors import DockError
from ..protocol.ticket import BEACON_RANGES_M
from ..visit.ear import Beacon, Ear, LocalEar
from ..visit.events import Event
from ..visit.judging import Attempt
from ..visit.paho_transport import PahoTransport
from .options import add_broker

_TRAVEL_RANGE_S = (0.1, 20.0)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = "Prints one line of JSON for its pairing, each move of the lid and each visit."
    parser.add_argument("state", type=Path, help="a folder for the dock's keys and deliveries")
    add_broker(parser, "--broker", "mqtt[s]://[user:password@]host[:port]", required=True)
    sound = parser.add_mutually_exclusive_group(required=True)
    sound.add_argument("--microphone", metavar="SOURCE", help="an ALSA device, or a stream's URL")
    sound.add_argument(
        "--simulated", metavar="DIR", type=Path, help="no hardware: a live scene's folder"
    )
    parser.add_argument(
        "--speaker", metavar="DEVICE", help="an ALSA device; makes the beacon required"
    )
    parser.add_argument(
        "--range",
        metavar="METRES",
        type=float,
        default=DEFAULT_RANGE_M,
        help="the greatest distance that the beacon lets pass (default: %(default)g)",
    )
    parser.add_argument(
        "--lid-pin", metavar="GPIO", type=int, help="high while the lid is to be open"
    )
    parser.add_argument(
        "--lid-sensor-pin", metavar="GPIO", type=int, help="at ground while it is shut"
    )
    parser.add_argument(
        "--lid-time",
        metavar="SECONDS",
        type=float,
        default=5.0,
        help="how long the lid takes to open fully (default: %(default)g)",
    )
    parser.add_argument(
        "--tickets",
        metavar="DIR",
        type=Path,
        help="verify drones with no Home Assistant, for the home's tickets in this folder",
    )
    parser.add_argument("--reset", action="store_true", help="forget the pairing, and exit")


def run(arguments: argparse.Namespace) -> int:
    """Run until told to stop."""
    logging.basicConfig(format="h2auth: %(message)s")
    for option, value, (low, high) in (
        ("--range", arguments.range, BEACON_RANGES_M),
        ("--lid-time", arguments.lid_time, _TRAVEL_RANGE_S),
    ):
        if not low <= value <= high:
            raise DockError(f"{option} must be {low:g} to {high:g}")
    if not arguments.simulated and arguments.lid_pin is None:
        raise DockError("a dock needs --lid-pin")
    if arguments.tickets and not arguments.tickets.is_dir():
        raise DockError(f"{arguments.tickets} is no folder")
    with suppress(asyncio.CancelledError):
        asyncio.run(_run(arguments))
    return 0


async def _run(arguments: argparse.Namespace) -> None:
    this_task = asyncio.current_task()
    assert this_task
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, this_task.cancel)
    if arguments.reset:
        await _pairing(arguments)
        return
    new_ear = _ears(arguments)
    with ExitStack() as pins:
        store, travel_s = FileStore(arguments.state / "lid.json"), arguments.lid_time
        if arguments.simulated:
            lid = simulated_lid(travel_s, store)
        else:
            lid = gpio_lid(arguments.lid_pin, arguments.lid_sensor_pin, travel_s, store, pins)
        await lid.resume()
        lid.listeners.append(lambda: _tell(lid=lid.state))
        # A dock with its lid open must come up even if it is deaf, or nothing would close it.
        if not arguments.simulated and not lid.to_open:
            await try_ear(new_ear)
        await (_run_alone if arguments.tickets else _serve_hub)(arguments, lid, new_ear)


def _ears(arguments: argparse.Namespace) -> Callable[[], Ear]:
    if arguments.simulated:
        return lambda: LocalEar(
            air := SimulatedSound(arguments.simulated), Beacon(air, arguments.range)
        )
    source = Source.named(arguments.microphone)
    beacon = Beacon(AlsaSpeaker(arguments.speaker), arguments.range) if arguments.speaker else None
    return lambda: LocalEar(StreamMicrophone.at(source, BACK_OFF_S), beacon)


async def _pairing(arguments: argparse.Namespace) -> Pairing:
    pairing = await Pairing.load(FileStore(arguments.state / "pairing.json"), reset=arguments.reset)
    _tell(dock_id=pairing.dock_id, pairing_code=pairing.code)
    return pairing


async def _serve_hub(arguments: argparse.Namespace, lid: Lid, new_ear: Callable[[], Ear]) -> None:
    pairing = await _pairing(arguments)
    async with PahoTransport.connect(
        arguments.broker, will=pairing.announcement(online=False)
    ) as transport:
        service = DockService(pairing, transport, lid, new_ear, new_ear().range_m)
        await service.start()
        transport.on_reconnect = service.announce
        try:
            await asyncio.Event().wait()
        finally:
            await service.stop()


async def _run_alone(arguments: argparse.Namespace, lid: Lid, new_ear: Callable[[], Ear]) -> None:
    store = FileStore(arguments.state / "deliveries.json")
    # An open lid is owed a close, whether or not the broker is there.
    async with PahoTransport.connect(arguments.broker, patient=lid.to_open) as transport:
        await LoneDock(transport, store, lid, new_ear, _tell_visit).run(arguments.tickets)


def _tell_visit(event: Event, attempt: Attempt | None) -> None:
    assert event.ending
    _tell(
        **asdict(event.visitor),
        outcome=event.ending.outcome,
        reason=event.ending.reason,
        distance_m=attempt and attempt.verdict.checks["beacon"].score,
    )


def _tell(**line: object) -> None:
    print(json.dumps(line), flush=True)
