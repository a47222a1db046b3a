"""Puts the agent together from its options. Each part is imported only if it is asked for."""

import asyncio
import signal
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any

from ..drone.agent import Agent
from ..drone.calibration import Calibration
from ..drone.hearing import microphone_at
from .drone_output import say

if TYPE_CHECKING:
    from ..drone.autopilot import Autopilot
    from ..drone.flight import Flight
    from ..drone.lookout import Lookout
    from ..witnesses.airframe.identification import Identification


@asynccontextmanager
async def equipped(arguments: Namespace, enrolled: str | None) -> AsyncIterator[Agent]:
    """Yield the agent. `enrolled` is the airframe's number in its certificate."""
    calibration = Calibration.load(arguments.calibration) if arguments.calibration else None
    agent = Agent(microphone_at(arguments.microphone), calibration)
    async with AsyncExitStack() as parts:
        if arguments.mavlink:
            from ..drone.autopilot import Autopilot

            _cancel_on_signals()
            autopilot = await parts.enter_async_context(Autopilot.connect(arguments.mavlink))
            agent.flight = _flight(autopilot, arguments)
            if arguments.camera is not None:
                agent.lookout = await _lookout(autopilot, arguments, parts)
            if enrolled:
                agent.airframe = await _identify(autopilot, enrolled)
        yield agent


def _cancel_on_signals() -> None:
    """Like Ctrl-C, these must leave time to stop the winch. An ignored one stays so, for nohup."""
    task = asyncio.current_task()
    assert task
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _flight(autopilot: "Autopilot", arguments: Namespace) -> "Flight":
    from ..drone.cargo import Cargo, Gripper, Winch
    from ..drone.flight import Flight

    delay = _given(delay_s=arguments.release_delay)
    gripper = Gripper(autopilot, **delay) if arguments.gripper else None
    cargo: Cargo | None = gripper
    if arguments.winch is not None:
        speed = _given(speed_m_s=arguments.winch_speed)
        cargo = Winch(autopilot, arguments.winch, gripper=gripper, **speed, **delay)
    return Flight(
        autopilot, cargo, **_given(nudge=arguments.nudge, tolerance_m=arguments.tolerance)
    )


async def _lookout(
    autopilot: "Autopilot", arguments: Namespace, parts: AsyncExitStack
) -> "Lookout":
    from ..drone.camera import StreamCamera
    from ..drone.lookout import Lookout
    from ..witnesses.ground_track import Lens

    camera = StreamCamera(arguments.camera)
    lens = Lens(arguments.camera_view, arguments.camera_turn or 0)
    mounting = _given(delay_s=arguments.camera_delay, gimbal=arguments.camera_gimbal)
    lookout = Lookout(autopilot, camera, lens, **mounting)
    await parts.enter_async_context(camera.running())
    await parts.enter_async_context(lookout.watching())
    return lookout


async def _identify(autopilot: "Autopilot", enrolled: str) -> "Identification":
    from ..drone.inertial import READING_S, identify
    from ..witnesses.airframe import Number

    number = Number.parse(enrolled)
    if not autopilot.armed:
        say(f"reading the airframe's number: keep it still for {READING_S:.0f} s")
    return await identify(autopilot, number)
