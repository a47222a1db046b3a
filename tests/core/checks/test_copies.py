import io

import numpy as np
import pytest

from h2auth_core import Outcome, Reason, Recording, judge


def test_the_same_recording_twice_is_rejected(take):
    verdict = judge(take().drone, take().drone)

    assert (verdict.outcome, verdict.reason) == (Outcome.REJECTED, Reason.SAME_RECORDING)
    assert verdict.checks["match"].passed is False


@pytest.mark.parametrize(
    ("container", "codec", "rate_hz"),
    [
        ("wav", "pcm_u8", 8000),
        ("wav", "pcm_mulaw", 8000),
        ("mp3", "libmp3lame", 44_100),
        ("adts", "aac", 16_000),
        ("ogg", "libopus", 48_000),
    ],
)
def test_a_shifted_scaled_and_encoded_copy_is_rejected(take, container, codec, rate_hz):
    original = take().drone
    file = io.BytesIO()
    changed = Recording(-0.4 * original.samples[1987:], original.rate_hz)
    changed.resampled(rate_hz).encode(file, container=container, codec=codec)
    file.seek(0)

    assert judge(original, Recording.decode(file)).reason is Reason.SAME_RECORDING


def test_a_close_microphone_with_its_own_echoes_is_no_copy(take):
    drone = take().drone
    room = np.zeros(200)
    room[[3, 40, 95, 170]] = [1, 0.6, -0.4, 0.3]

    verdict = judge(drone, Recording(np.convolve(drone.samples, room), drone.rate_hz))

    assert verdict.checks["match"].passed
