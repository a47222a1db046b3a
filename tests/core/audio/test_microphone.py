import io
import threading
import traceback

import numpy as np
import pytest
from PIL import Image

from h2auth_core.audio import microphone as microphone_module
from h2auth_core.audio.microphone import StreamMicrophone
from h2auth_core.audio.recording import Recording
from h2auth_core.errors import MicrophoneError
from tests.support.http_audio import RATE_HZ, TONE_HZ, http_audio

SECRET = "hunter2-marker"


async def listen(url, duration_s=0.5):
    async def locate():
        return url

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


async def test_a_stream_is_recorded_without_a_gap_and_then_let_go():
    with http_audio() as server:
        recording = await listen(server.url, 1.0)
        assert not any("H2Auth" in thread.name for thread in threading.enumerate())

    power = np.abs(np.fft.rfft(recording.samples)) ** 2
    assert (recording.rate_hz, recording.duration_s) == (RATE_HZ, 1.0)
    assert power[TONE_HZ] / power.sum() > 0.999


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
        await listen(f"file:{tmp_path}/a.wav")
    assert failure.value.fault == "cannot_connect"
