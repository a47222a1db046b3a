"""A door that listens for drones. Its microphone hears each second as soon as it is asked to."""

import asyncio
import subprocess
import sys
from datetime import timedelta
from unittest.mock import patch

import numpy as np
import pytest
from homeassistant.util import dt as dt_util
from pytest_homeassistant.common import async_fire_time_changed, async_mock_service

from custom_components.h2auth import lookout
from custom_components.h2auth.h2auth_core.audio.recording import Recording
from custom_components.h2auth.h2auth_core.errors import MicrophoneError, MicrophoneFault
from custom_components.h2auth.h2auth_core.simulator import render
from custom_components.h2auth.h2auth_core.visit.ear import LocalEar

HEARD = "binary_sensor.front_door_drone_heard"
DRONE = render("genuine", seed=1, duration_s=2).verifier.cut(0, 1)
HISS = Recording(np.random.default_rng(0).normal(0, 0.01, 8000), 8000)


class Garden:
    """A microphone that serves one listener, and hears what the test plays."""

    codec = "pcm_mulaw"

    def __init__(self):
        self.is_open = False
        self.openings = 0
        self.sounds = asyncio.Queue()

    async def open(self):
        self.is_open, self.openings = True, self.openings + 1

    async def record(self, _duration_s):
        if isinstance(sound := await self.sounds.get(), Exception):
            raise sound
        return sound

    def stop(self):
        pass

    async def stopped(self):
        await asyncio.sleep(0.01)
        self.is_open = False


@pytest.fixture
async def garden(home, hass):
    garden = Garden()

    async def play(sound, seconds):
        for _ in range(seconds):
            garden.sounds.put_nowait(sound)
        await home.until(lambda: garden.sounds.empty() and garden.sounds._getters)
        await asyncio.sleep(0)
        await hass.async_block_till_done()

    garden.play = play
    with patch.multiple(
        lookout, create_ear=lambda *_: LocalEar(garden), SETTLE_S=0, FIRST_RETRY_S=0
    ):
        await home.options("witnesses", {"listen_for_drones": True})
        await hass.async_block_till_done()
        await home.listen("unannounced_drone")
        yield garden


async def wait(hass, seconds):
    async_fire_time_changed(hass, dt_util.utcnow() + timedelta(seconds=seconds))
    await hass.async_block_till_done()


async def test_a_drone_is_reported_once_and_outlasts_a_lull(home, garden):
    await garden.play(HISS, 6)
    assert home.state(HEARD).state == "off"
    await garden.play(DRONE, 6)
    await garden.play(HISS, 8)
    assert home.state(HEARD).state == "on"
    await garden.play(DRONE, 6)

    (alert,) = home.fired("unannounced_drone")
    assert (alert["device_id"], alert["probability"] > 0.5) == (home.device_id, True)
    await garden.play(HISS, 15)
    assert home.state(HEARD).state == "off"
    await garden.play(DRONE, 6)
    assert len(home.fired("unannounced_drone")) == 2


async def test_while_a_parcel_is_expected_a_drone_has_time_to_call(home, hass, garden):
    await home.expect()
    await garden.play(DRONE, 6)
    assert not home.fired("unannounced_drone")

    await wait(hass, lookout.CALLS_WITHIN_S + 1)
    assert home.fired("unannounced_drone")


async def test_a_visit_takes_the_microphone_and_its_drone_is_no_stranger(
    home, hass, new_box, garden
):
    await new_box()
    ticket = await home.expect()
    await garden.play(DRONE, 6)
    shared = []

    def create_ear(*_, after):
        async def opened():
            await after()
            shared.append(garden.is_open)

        home.air.open = opened
        return LocalEar(home.air)

    with patch("custom_components.h2auth.runtime.create_ear", create_ear):
        assert (await home.visit(ticket)).ending.reason == "delivered"
    await home.until(lambda: home.fired("finished"))
    await garden.play(DRONE, 6)
    await wait(hass, lookout.CALLS_WITHIN_S + 1)

    assert (shared, garden.openings, home.state(HEARD).state) == ([False], 2, "on")
    assert not home.fired("unannounced_drone")


async def test_a_test_borrows_the_microphone(home, garden):
    await garden.play(HISS, 1)
    async with home.entry.runtime_data.microphone_free():
        home.entry.runtime_data.changed()
        await asyncio.sleep(0.02)
        assert not garden.is_open

    await home.until(lambda: garden.is_open)


@pytest.mark.parametrize(
    ("fault", "state"), [(MicrophoneFault.STALLED, "off"), (MicrophoneFault.INVALID_AUTH, None)]
)
async def test_a_lost_stream_is_tried_again_but_a_wrong_password_is_not(home, garden, fault, state):
    await garden.play(DRONE, 6)
    garden.sounds.put_nowait(MicrophoneError(fault, "gone"))
    await home.until(lambda: home.state(HEARD).state == "unavailable")
    garden.sounds.put_nowait(HISS)

    if state:
        await home.until(lambda: home.state(HEARD).state == state)
    else:
        await asyncio.sleep(0.05)
        assert garden.openings == 1


async def test_switching_it_off_closes_the_microphone_and_removes_the_sensor(home, hass, garden):
    await garden.play(HISS, 1)
    await home.options("settings", {"ask_first": True})
    assert home.entry.options["listen_for_drones"]
    await home.options("witnesses", {"listen_for_drones": False})
    await hass.async_block_till_done()

    assert (garden.is_open, home.state(HEARD), home.entry.options["ask_first"]) == (
        False,
        None,
        True,
    )


async def test_the_blueprint_tells_the_owner_and_runs_their_actions(home, hass, garden):
    lit = async_mock_service(hass, "light", "turn_on")
    await home.automate("unannounced_drone", pause=0, also=[{"action": "light.turn_on"}])
    await garden.play(DRONE, 6)

    assert len(lit) == 1
    assert "has not called" in home.notifications[0]


def test_a_door_without_witnesses_imports_none():
    program = """
import importlib, pkgutil, sys
import custom_components.h2auth as door
for module in pkgutil.iter_modules(door.__path__):
    if module.name not in ("lookout", "sight"):
        importlib.import_module(f"{door.__name__}.{module.name}")
print([name for name in sys.modules if ".witnesses." in name])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
