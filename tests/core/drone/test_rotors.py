import asyncio

import numpy as np
import pytest

from h2auth_core.drone.errors import FlightError
from tests.support.sortie import Sortie, rpm_in
from tests.support.virtual_time import now, virtual_time


async def trace_of(sortie):
    rotors = sortie.agent.rotors
    await rotors.start()
    await asyncio.sleep(0.5)
    start = now()
    await asyncio.sleep(2)
    return start, rotors.trace(start, 2)


@pytest.mark.parametrize("firmware", ["ardupilot", "px4"])
@virtual_time
async def test_each_rotor_of_a_hexacopter_is_traced_on_the_recordings_clock(firmware):
    def turns_hz(at_s):
        return np.array([100 + rotor + 5 * np.sin(6 * at_s + rotor) for rotor in range(6)])

    async with Sortie(firmware) as sortie:
        # PX4 gives a reversed motor a negative speed.
        sortie.peer.rpm = lambda: turns_hz(now()) * (-60 if firmware == "px4" else 60)
        start, trace = await trace_of(sortie)

    assert trace.turns_hz == pytest.approx(turns_hz(start + np.arange(101) / 50), abs=0.7)
    assert (trace.shortfall, trace.measured_hz) == (None, pytest.approx(50, abs=2))


@virtual_time
async def test_telemetry_is_silent_until_it_is_asked_for():
    async with Sortie() as sortie:
        with pytest.raises(FlightError, match="no rotor speeds"):
            sortie.agent.rotors.trace(now() - 2, 2)


@virtual_time
async def test_slow_telemetry_is_named_and_opens_nothing(caplog):
    async with Sortie(nudge=True) as sortie:
        sortie.peer.max_rate_hz = 5
        visit = await sortie.visit(rotor_telemetry=True)

    assert (visit.result.ending.reason, sortie.world.opened) == ("no_report", 0)
    assert "and need 10" in caplog.text


@virtual_time
async def test_speeds_that_are_not_those_in_the_sound_open_nothing():
    async with Sortie(nudge=True) as sortie:
        take, end = sortie.world.take, sortie.world.scene_start + 40
        sortie.peer.rpm = lambda: rpm_in(take, end - now())
        visit = await sortie.visit(rotor_telemetry=True)

    assert (visit.result.ending.reason, sortie.world.opened) == ("wrong_motion", 0)


@pytest.mark.parametrize(("rpm", "cause"), [([], "no rotor speeds"), ([0] * 4, "no turning rotor")])
@virtual_time
async def test_a_level_calibrated_by_speed_is_not_guessed_without_it(rpm, cause, caplog):
    async with Sortie() as sortie:
        sortie.peer.rpm = lambda: rpm
        visit = await sortie.visit()

    assert (visit.result.ending.reason, sortie.world.opened) == ("drone_fault", 0)
    assert cause in caplog.text
