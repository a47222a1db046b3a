"""Whole visits, in real time, to doors that listen to RTSP cameras with the faults of real ones.

A visit mostly waits, so all of them run at once, and each test looks at its own.
"""

import asyncio
import threading
from functools import partial
from itertools import count, pairwise
from types import SimpleNamespace

import pytest

from h2auth_core.audio.microphone import BACK_OFF_S, StreamMicrophone
from h2auth_core.audio.source import Source
from h2auth_core.errors import MicrophoneError
from h2auth_core.visit.ear import LocalEar
from h2auth_core.visit.self_test import try_microphone
from tests.support.cameras import MICROPHONE, RATE_HZ, TALK_BACK, VIDEO, Air, Camera, MediaMtx
from tests.support.virtual_time import now
from tests.support.world import World, take_of

CODECS = {
    "pcm_mulaw": (8000, "mono"),
    "pcm_alaw": (8000, "mono"),
    "aac": (16_000, "mono"),
    "libopus": (48_000, "stereo"),
}


def ear(url, tokens=None):
    async def locate():
        return Source.stream(f"{url}?token={next(tokens)}" if tokens else url)

    return LocalEar(StreamMicrophone(locate, BACK_OFF_S))


async def visit(url, air, scene="genuine", tokens=None):
    world = World(scene)
    world.ear, world.scene_start = partial(ear, url, tokens), air.began
    await world.start()
    drone = await world.visit(await world.expect(now() - 1, now() + 600), hand_over_s=0, settle_s=1)
    await world.door.stop()
    verdicts = [attempt.verdict.reason for attempt in world.attempts]
    return SimpleNamespace(drone=drone, opened=world.opened, verdicts=verdicts)


class LosesItsTrack(Camera):
    tested_first = True

    async def tracks(self, connection):
        return VIDEO if connection else VIDEO + MICROPHONE


class TurnsToZeros(Camera):
    tested_first = True

    async def packets(self, connection):
        async for stamp, samples in self.air.packets():
            yield stamp, samples * (connection == 0)


class Stumbles(Camera):
    """Every two seconds, it sends 40 ms again, repeats a timestamp, and loses 120 ms."""

    async def packets(self, connection):
        sent = []
        async for packet in self.air.packets():
            sent.append(packet)
            if (turn := len(sent) % 100) == 20:
                for again in sent[-3:-1]:
                    yield again
            if not 80 <= turn < 86:
                yield sent[-2][0] if turn == 50 else packet[0], packet[1]


class LosesHalf(Camera):
    async def packets(self, connection):
        async for stamp, samples in self.air.packets():
            if stamp % 2048 < 1024:
                yield stamp, samples


class PausesAndBursts(Camera):
    async def packets(self, connection):
        async for stamp, samples in self.air.packets():
            if stamp == 5 * RATE_HZ // 2:
                await asyncio.sleep(3)
            yield stamp, samples


class Mislabels(Camera):
    def packets(self, connection):
        return self.air.packets(2 * RATE_HZ)


class HasNoAudio(Camera):
    async def tracks(self, connection):
        return VIDEO


class AnswersLate(Camera):
    async def tracks(self, connection):
        return await asyncio.sleep(10, MICROPHONE)


class SendsLate(Camera):
    async def packets(self, connection):
        await asyncio.sleep(10)
        async for packet in self.air.packets():
            yield packet


class RunsBehind(Camera):
    def packets(self, connection):
        return self.air.packets(late_s=2)


class OpensWithOldSound(Camera):
    def packets(self, connection):
        return self.air.packets(backlog_s=4)


class StallsOnce(Camera):
    """Goes quiet in the first recording, with its socket open."""

    async def packets(self, connection):
        async for stamp, samples in self.air.packets():
            if connection == 0 and stamp > 5 * RATE_HZ // 2:
                return
            yield stamp, samples


class StallsForGood(StallsOnce):
    async def tracks(self, connection):
        return "" if connection else MICROPHONE


class OffersTalkBack(Camera):
    async def tracks(self, connection):
        return VIDEO + MICROPHONE + TALK_BACK


async def visit_camera(kind):
    async with kind(Air(take_of("genuine").verifier)).serving() as camera:
        if hasattr(kind, "tested_first"):
            await try_microphone(ear(camera.url))
        seen = await visit(camera.url, camera.air, tokens=count())
        seen.camera, seen.listeners = camera, camera.listeners
        return seen


async def try_camera(kind):
    async with kind(Air(take_of("genuine").verifier)).serving() as camera:
        with pytest.raises(MicrophoneError) as failure:
            await try_microphone(ear(camera.url))
        return failure.value


async def visit_codec(server, codec, scene):
    air = Air(take_of(scene).verifier)
    async with server.publishing(air, codec, *CODECS[codec]) as url:
        return await visit(url, air, scene)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    async def visit_all():
        async with MediaMtx(tmp_path_factory.mktemp("cameras") / "server") as server:
            runs = {kind: try_camera(kind) for kind in (Mislabels, HasNoAudio)}
            for kind in {*Camera.__subclasses__(), StallsForGood} - runs.keys():
                runs[kind] = visit_camera(kind)
            for codec in CODECS:
                for scene in ("genuine", "impostor"):
                    runs[codec, scene] = visit_codec(server, codec, scene)
            return dict(zip(runs, await asyncio.gather(*runs.values()), strict=True))

    for scene in ("genuine", "impostor"):
        take_of(scene)
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(visit_all())


@pytest.mark.parametrize("codec", CODECS)
def test_every_codec_on_a_real_server_gives_the_same_verdicts(seen, codec):
    assert seen[codec, "genuine"].drone.ending.reason == "delivered"
    assert seen[codec, "impostor"].drone.ending.reason == "no_match"
    assert not seen[codec, "impostor"].opened


@pytest.mark.parametrize("kind", [LosesItsTrack, TurnsToZeros])
def test_a_second_connection_without_sound_is_a_microphone_fault(seen, kind):
    assert (seen[kind].drone.ending.reason, seen[kind].verdicts) == ("microphone_fault", [])
    assert len(seen[kind].camera.connected_at) == 2


@pytest.mark.parametrize("kind", [Stumbles, PausesAndBursts])
def test_poor_timestamps_and_a_pause_cost_no_delivery(seen, kind):
    assert seen[kind].drone.ending.reason == "delivered"
    assert len(seen[kind].camera.connected_at) == 1


def test_too_many_gaps_mean_retry(seen):
    assert seen[LosesHalf].drone.ending.outcome == "retry"
    assert seen[LosesHalf].verdicts == ["poor_audio"] * 3


def test_a_stream_without_audio_is_named(seen):
    assert seen[HasNoAudio].fault == "no_audio"


def test_a_mislabelled_rate_is_named(seen):
    assert seen[Mislabels].fault == "wrong_rate"
    assert "times its stated 8000 Hz" in str(seen[Mislabels])


@pytest.mark.parametrize("kind", [AnswersLate, SendsLate, RunsBehind, OpensWithOldSound])
def test_a_late_start_latency_and_old_sound_cost_no_delivery(seen, kind):
    assert seen[kind].drone.ending.reason == "delivered"


def test_a_stalled_stream_is_connected_again_at_its_new_address_and_the_visit_goes_on(seen):
    assert seen[StallsOnce].verdicts[0] in {"poor_audio", "silence"}
    assert seen[StallsOnce].drone.ending.reason == "delivered"
    assert seen[StallsOnce].camera.asked_for == ["door?token=0", "door?token=1"]


def test_a_stream_that_stays_away_is_tried_ever_less_often_and_is_a_microphone_fault(seen):
    _, *tries = seen[StallsForGood].camera.connected_at

    assert seen[StallsForGood].drone.ending.reason == "microphone_fault"
    for (earlier, later), pause_s in zip(pairwise(tries), BACK_OFF_S[1:], strict=True):
        assert later - earlier >= pause_s


def test_neither_talk_back_nor_video_is_opened(seen):
    assert seen[OffersTalkBack].drone.ending.reason == "delivered"
    assert seen[OffersTalkBack].camera.set_up == ["microphone"]


def test_no_connection_or_thread_outlasts_a_visit(seen):
    assert not any(getattr(each, "listeners", 0) for each in seen.values())
    assert not any("H2Auth" in thread.name for thread in threading.enumerate())


async def test_an_rtsps_cameras_certificate_is_verified(tmp_path, monkeypatch):
    """FFmpeg's RTSP client has to hand our options on to its TLS."""
    async with Camera(Air(take_of("genuine").verifier)).serving(tls=True) as camera:
        with pytest.raises(MicrophoneError, match="certificate may not be trusted"):
            await try_microphone(ear(camera.url))
        assert camera.asked_for == []

        unverified = StreamMicrophone.at(Source.stream(camera.url, verify_tls=False))
        assert (await try_microphone(LocalEar(unverified))).rate_hz == RATE_HZ

        (tmp_path / "ca.pem").write_text(camera.certificate)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert (await try_microphone(ear(camera.url))).rate_hz == RATE_HZ
