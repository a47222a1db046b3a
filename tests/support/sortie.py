"""The real agent between the real door and a MAVLink peer, on simulated sound and virtual time."""

import asyncio
import selectors
from contextlib import AsyncExitStack, nullcontext

import numpy as np

from h2auth_core.audio.recording import Recording
from h2auth_core.checks.level import weighted_level_db
from h2auth_core.drone.agent import Agent
from h2auth_core.drone.autopilot import Autopilot
from h2auth_core.drone.calibration import Calibration
from h2auth_core.drone.cargo import Gripper, Winch
from h2auth_core.drone.flight import Flight

from .autopilot import Peer
from .virtual_time import now
from .world import World


def hear_sockets():
    """Let virtual time skip only while no socket is ready. Loopback delivers within the send."""
    selector = asyncio.get_running_loop()._skipper
    skip = selector.select

    def select(timeout=None):
        ready = selectors.SelectSelector.select(selector, 0)
        skip(0 if ready else timeout)
        return ready

    selector.select = select


def rpm_in(take, at_s):
    """Return the speeds of a take's rotors, as if each had two blades."""
    speeds = take.whole_report.rotor_speeds
    readings = np.arange(speeds.blade_pass_hz.shape[1])
    return [30 * np.interp(at_s * speeds.rate_hz, readings, hz) for hz in speeds.blade_pass_hz]


def calibration_of(take, *, with_rotors=True):
    speed_hz = float(take.whole_report.rotor_speeds.blade_pass_hz.mean())
    return Calibration(weighted_level_db(take.drone), speed_hz if with_rotors else None)


class Microphone:
    codec = "pcm_s16le"

    def __init__(self, sortie):
        self.sortie, self.world = sortie, sortie.world

    async def open(self):
        await asyncio.sleep(1)
        if self.sortie.microphone_error:
            raise self.sortie.microphone_error

    def record(self, duration_s):
        return self._heard(now() - self.world.scene_start, duration_s)

    async def _heard(self, start_s, duration_s):
        await asyncio.sleep(duration_s)
        sound = self.world.take.drone.cut(start_s, duration_s)
        return Recording(np.clip(sound.samples * self.sortie.gain(), -1, 1), sound.rate_hz)

    def stop(self):
        pass

    async def stopped(self):
        pass


class Sortie(AsyncExitStack):
    """The peer reports the scene's own rotors, whatever the agent's setpoints are."""

    def __init__(self, firmware="ardupilot", scene="genuine", *, winch=None, **options):
        super().__init__()
        self.world, self.peer = World(scene), Peer(firmware)
        self.peer.rpm = lambda: rpm_in(self.world.take, now() - self.world.scene_start)
        self.microphone_error, self.gain = None, lambda: 1
        self.dial = lambda: nullcontext(self.world.broker)
        self.hooks = {}
        self._winch, self._options = winch, options

    async def __aenter__(self):
        hear_sockets()
        await self.enter_async_context(self.peer)
        self.autopilot = await self.enter_async_context(Autopilot.connect(self.peer.address))
        await self.enter_async_context(self.world)
        cargo = gripper = Gripper(self.autopilot)
        if self._winch is not None:
            on_line = gripper if self._winch == "gripper" else None
            cargo = Winch(self.autopilot, 5.0, gripper=on_line)
        flight = Flight(self.autopilot, cargo, **self._options)
        self.agent = Agent(lambda: Microphone(self), calibration_of(self.world.take), flight)
        return self

    def when(self, state, after_s=0.0, **changes):
        """Change the peer some time after the visit reaches a state."""
        self.hooks.setdefault(state, []).append((after_s, changes))

    async def visit(self, ticket=None, *, settle_s=1.0, **options):
        ticket = ticket or await self.world.expect(**options)
        visit = await self.agent.visit(ticket, self.dial, on_state=self._reached)
        await asyncio.sleep(settle_s)
        return visit

    def _reached(self, state):
        self.world.note(state)
        for after_s, changes in self.hooks.pop(state, ()):
            asyncio.get_running_loop().call_later(after_s, vars(self.peer).update, changes)
