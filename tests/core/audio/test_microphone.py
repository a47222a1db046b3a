import io
import os
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image

from h2auth_core.audio import microphone as microphone_module
from h2auth_core.audio.microphone import StreamMicrophone
from h2auth_core.audio.recording import Recording
from h2auth_core.audio.source import Source
from h2auth_core.errors import MicrophoneError
from tests.support.http_audio import KINDS, RATE_HZ, TONE_HZ, http_audio, tone

SECRET = "hunter2-marker"


async def listen(url, duration_s=0.5):
    async def locate():
        return url if isinstance(url, Source) else Source.stream(url)

    microphone = StreamMicrophone(locate)
    try:
        await microphone.open()
        return await microphone.record(duration_s)
    finally:
        microphone.stop()
        await microphone.stopped()


def picture():
    Image.new("RGB", (64, 64)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def purity(recording):
    """Return the share of a one-second recording that is the tone, which any splice would lower."""
    power = np.abs(np.fft.rfft(recording.samples)) ** 2
    return power[TONE_HZ] / power.sum()


@pytest.mark.parametrize("kind", KINDS)
async def test_a_stream_is_recorded_without_a_gap_and_then_let_go(kind):
    rate_hz = KINDS[kind][-1]
    with http_audio(kind=kind) as server:
        recording = await listen(Source.stream(server.url, rate_hz=rate_hz), 1.0)
        assert not any("H2Auth" in thread.name for thread in threading.enumerate())

    assert (recording.rate_hz, recording.duration_s) == (rate_hz, 1.0)
    assert purity(recording) > 0.99


@pytest.mark.skipif("alsa" not in av.formats_available, reason="ALSA exists only on Linux")
async def test_a_sound_card_is_recorded(tmp_path, monkeypatch):
    """ALSA's own file plugin is the card, and a pipe gives it its pace."""
    os.mkfifo(pipe := tmp_path / "air")
    (tmp_path / "alsa.conf").write_text(
        f'pcm.porch {{ type file slave.pcm {{ type null }} file "/dev/null" infile "{pipe}" }}'
    )
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))

    def play():
        with suppress(BrokenPipeError), pipe.open("wb", buffering=0) as air:
            began, count = time.monotonic(), 160
            for first in range(0, RATE_HZ * 20, count):
                time.sleep(max(began + (first + count) / RATE_HZ - time.monotonic(), 0))
                air.write((32767 * tone(first, count, RATE_HZ)).astype("<i2").tobytes())

    threading.Thread(target=play, daemon=True).start()

    # This card's period is a single sample, which no busy machine could follow at 48 kHz.
    card = Source.alsa("porch")
    card = replace(card, options={**card.options, "sample_rate": str(RATE_HZ)})
    assert purity(await listen(card, 1.0)) > 0.99


@pytest.mark.parametrize("device", ["", "file:'|touch x',raw", "tee:hw,'/tmp/x',raw", "hw:0 x"])
def test_a_sound_cards_name_cannot_reach_alsas_plugins(device):
    with pytest.raises(MicrophoneError, match="not that of an ALSA device"):
        Source.alsa(device)


@pytest.mark.parametrize(
    ("server_options", "fault", "words"),
    [
        ({"login": "owner:another"}, "invalid_auth", "password"),
        ({"body": picture()}, "no_audio", "no audio track"),
        ({"body": b"<html>Welcome</html>"}, "cannot_connect", "no stream"),
        ({"level": 0}, "silent", "silence"),
        ({"ends_after_s": 0.5}, "stalled", "ended"),
        ({"speed": 2}, "wrong_rate", "times its stated 8000 Hz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_fault_is_named_and_the_address_is_not(server_options, fault, words, monkeypatch):
    monkeypatch.setattr(microphone_module, "LIVE_WITHIN_S", 4.0)
    with http_audio(**server_options) as server:
        url = server.url.replace("//", f"//owner:{SECRET}@") + f"/{SECRET}?pwd={SECRET}"
        with pytest.raises(MicrophoneError, match=words) as failure:
            await listen(url)

    assert failure.value.fault == fault
    assert SECRET not in "".join(traceback.format_exception(failure.value))
    assert SECRET not in repr(failure.value.__context__)


async def test_an_address_cannot_name_a_local_file(tmp_path):
    with (tmp_path / "a.wav").open("wb") as file:
        Recording(np.ones(RATE_HZ), RATE_HZ).encode(file)

    with pytest.raises(MicrophoneError) as failure:
        await listen(Source(f"file:{tmp_path}/a.wav"))
    assert failure.value.fault == "cannot_connect"


async def test_tls_is_verified_against_the_systems_authorities(tmp_path, monkeypatch):
    with http_audio(tls=True) as server:
        with pytest.raises(MicrophoneError, match="certificate may not be trusted"):
            await listen(server.url)
        (tmp_path / "ca.pem").write_text(server.certificate)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

        assert (await listen(server.url)).duration_s == 0.5
