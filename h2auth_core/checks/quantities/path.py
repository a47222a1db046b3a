"""The way from the drone's microphone to the door's, measured with the rotors as test signal.

A flying drone never holds still, and its echoes slide. A loudspeaker stands, lacks bass, rings,
and adds echoes of its own that stay at one delay behind the direct sound.
"""

from math import asinh, log

import numpy as np

from ...audio.spectra import TINY, Complexes, Floats, power
from ..alignment import BLOCK_FRAMES, Aligned, without_delay
from ..beacon.search import SPEED_OF_SOUND_M_S
from ..sound import BAND_HZ, HOP, RATE_HZ
from .tones import ToneMaps, between

_MAX_DRIFT = 250e-6
"""Two clocks that disagree stretch the sound evenly by up to this. That is no movement."""
_TAPS = 256
"""Of an impulse response, a quarter of a millisecond apart and round a circle."""
_DIRECT, _EARLY, _LATE, _AHEAD = [-1, 0, 1], slice(6, 24), slice(24, 128), slice(128, -1)
_RIPPLE_BINS = 40


def path(pair: Aligned, maps: ToneMaps) -> dict[str, float]:
    """Return the quantities by name."""
    count = len(pair.cross) // BLOCK_FRAMES
    blocks = pair.cross[: count * BLOCK_FRAMES].reshape(count, BLOCK_FRAMES, -1).sum(axis=1)
    return _movement(pair.delay_s, blocks) | _echoes(blocks) | _colour(maps)


def _movement(delay_s: Floats, blocks: Complexes) -> dict[str, float]:
    times_s = (np.arange(len(delay_s)) - (len(delay_s) - 1) / 2) * (HOP / RATE_HZ)
    slope = float((times_s * delay_s).sum() / np.square(times_s).sum())
    moved_s = delay_s - delay_s.mean() - np.clip(slope, -_MAX_DRIFT, _MAX_DRIFT) * times_s
    by_block_s = moved_s[: len(blocks) * BLOCK_FRAMES].reshape(len(blocks), -1).mean(axis=1)
    chance = float(power(blocks).sum()) + TINY
    followed, unmoved = (
        float(power(each.sum(axis=0)).sum()) / chance - 1
        for each in (blocks, without_delay(blocks, -by_block_s))
    )
    return {
        "speed": log(abs(slope) * SPEED_OF_SOUND_M_S + 0.003),
        "bend": log(np.std(delay_s - slope * times_s) * SPEED_OF_SOUND_M_S + 3e-4),
        "gain_from_following": asinh(10 * (1 - unmoved / (abs(followed) + 0.05))),
        "steady_response": asinh(10 * followed / len(blocks)),
    }


def _echoes(blocks: Complexes) -> dict[str, float]:
    """Compare looks at the impulse response whose noise differs: close in time, and far apart."""
    responses = np.fft.ifft(blocks, _TAPS)
    responses = np.roll(responses, -int(power(responses.sum(axis=0)).argmax()), axis=1)
    passing = (responses[2:] * responses[:-2].conj()).real.mean(axis=0)
    fixed = _in_both_halves(responses)
    direct = abs(float(passing[_DIRECT].sum())) + float(power(responses).mean()) + TINY
    strongest = np.sort(fixed[_EARLY.start - 1 : _LATE.stop])[-4:-1]
    bass = blocks[:, BAND_HZ < 530]
    return {
        "late_echoes": asinh(10 * passing[_LATE].sum() / direct),
        "fixed_early_echoes": asinh(10 * fixed[_EARLY].sum() / direct),
        "fixed_late_echoes": asinh(10 * fixed[_LATE].sum() / direct),
        "fixed_echoes_ahead": asinh(10 * fixed[_AHEAD].sum() / direct),
        "strongest_fixed_echoes": log(max(strongest.mean(), 0) / direct + 0.003),
        "fixed_bass": asinh(10 * _in_both_halves(bass).mean() / (power(bass).mean() + TINY)),
    }


def _in_both_halves(blocks: Complexes) -> Floats:
    middle = len(blocks) // 2
    first, second = blocks[: max(middle - 1, 1)], blocks[middle + 1 :]
    common: Floats = (first.mean(axis=0) * second.mean(axis=0).conj()).real
    return common


def _colour(maps: ToneMaps) -> dict[str, float]:
    drone, door = maps.drone.spectrum, maps.door.spectrum
    gain = np.log(door.usual / drone.usual)
    floor_gain = np.log(door.floor / drone.floor)[between(300, 3200)]
    ripple = np.abs(floor_gain[_RIPPLE_BINS:] - floor_gain[:-_RIPPLE_BINS]).mean()

    def tilt(floor: Floats) -> float:
        level = np.log(floor)
        return float(level[between(100, 375)].mean() - level[between(1000, 3000)].mean())

    return {
        "bass_gain": float(gain[between(100, 260)].mean() - gain[between(530, 1625)].mean()),
        "ripple": log(ripple + 0.02),
        "drone_tilt": tilt(drone.floor),
        "door_tilt": tilt(door.floor),
    }
