"""The lid on gpiozero's mock pins, the speaker on ALSA's file plugin, and the dock's files."""

import asyncio
import stat
from contextlib import ExitStack

import av
import numpy as np
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from h2auth_core.checks.beacon import beacon_sound
from h2auth_core.dock.files import FileStore
from h2auth_core.dock.hardware import AlsaSpeaker, gpio_lid, try_ear
from h2auth_core.dock.lid import Lid
from h2auth_core.errors import DockError, MicrophoneError, StorageError
from h2auth_core.visit.ear import Beacon, LocalEar
from tests.support.virtual_time import virtual_time
from tests.support.world import Microphone, Store, World


@pytest.fixture
def pins(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", factory := MockFactory())
    return factory


@virtual_time
async def test_a_lid_is_open_only_once_its_contact_and_its_travel_time_agree(pins):
    with ExitStack() as parts:
        lid, told = gpio_lid(17, 27, 5, Store(), parts), []
        lid.listeners.append(lambda: told.append(lid.state))
        pins.pin(27).drive_low()
        await lid.resume()
        assert (lid.state, pins.pin(17).state) == ("closed", 0)

        await lid.move(to_open=True)
        assert (lid.state, pins.pin(17).state) == ("opening", 1)
        await asyncio.sleep(6)
        assert lid.state == "closed", "it is stuck"
        pins.pin(27).drive_high()
        await asyncio.sleep(0)
        assert told[-1] == "open"

        await lid.move(to_open=False)
        assert lid.state == "closing"
        await asyncio.sleep(6)
        assert (lid.state, pins.pin(17).state) == ("open", 0), "something is in its way"


@virtual_time
async def test_a_pin_that_cannot_be_used_is_named(pins):
    with ExitStack() as parts, pytest.raises(DockError, match="GPIO17 is already in use"):
        gpio_lid(17, 17, 5, Store(), parts)


@virtual_time
async def test_a_restart_does_not_shut_an_open_lid():
    store, driven = Store(), []
    await Lid(driven.append, None, 1, store).move(to_open=True)
    await (lid := Lid(driven.append, None, 1, store)).resume()
    await asyncio.sleep(2)

    assert (driven, lid.state, lid.sensed) == ([True, True], "open", False)


@pytest.mark.skipif("alsa" not in av.formats_available, reason="ALSA exists only on Linux")
async def test_the_speaker_plays_the_whole_beacon(tmp_path, monkeypatch):
    (tmp_path / "alsa.conf").write_text(
        f'pcm.horn {{ type file slave.pcm {{ type null }} file "{tmp_path}/played" }}'
    )
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    await AlsaSpeaker("horn").play(sound := beacon_sound(bytes(16)))

    np.testing.assert_allclose(
        np.fromfile(tmp_path / "played", "<i2") / 32768, sound.samples, atol=1e-4
    )
    with pytest.raises(MicrophoneError, match="speaker cannot play"):
        await AlsaSpeaker("missing").play(sound)


@virtual_time
async def test_a_beacon_on_a_narrowband_microphone_stops_the_dock_at_its_start():
    class Mute:
        async def play(self, sound):
            pass

    world = World()
    await try_ear(lambda: LocalEar(Microphone(world)))
    with pytest.raises(DockError, match="44100 Hz or more"):
        await try_ear(lambda: LocalEar(Microphone(world), Beacon(Mute(), 10)))


async def test_a_file_is_private_and_a_damaged_one_is_named_and_kept(tmp_path):
    store = FileStore(path := tmp_path / "new/keys.json")
    assert await store.load() is None
    await store.save({"a": 1})
    assert (await store.load(), stat.S_IMODE(path.stat().st_mode)) == ({"a": 1}, 0o600)

    for content, cause in (
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"version": 2, "data": {}}', "newer"),
    ):
        path.write_text(content)
        with pytest.raises(StorageError, match=cause):
            await store.load()
        assert path.read_text() == content
