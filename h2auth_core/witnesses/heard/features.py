"""What one second of sound has in common with a multirotor. No feature depends on the level.

Several rotors make several combs of harmonics, which waver but last, over a hiss of steady
loudness. An engine makes one comb, a household motor holds its pitch, an insect's wobbles, a
helicopter beats, and a voice or a bird comes and goes.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...audio.spectra import TINY, Floats, hann, running_mean
from ..product import product

RATE_HZ = 8_000
"""What every doorbell can deliver."""

_LONG, _SHORT = 1024, 128
_BAND_EDGES_HZ = np.array([100, 300, 600, 1000, 1600, 2400, 3600])
_LAGS = (4, 8, 16)
"""In steps of 32 ms. Frames that are 4 steps apart share no sample."""
_FLOOR_BINS = 25
_RANGE = 1e-7
"""Power this far under the mean counts as none."""
_PITCH_EDGES_HZ = (30, 60, 110, 200, 380, 760)
_PITCH_STEP = 1.004
_COMB_BANDS_HZ = ((80, 1200), (1200, 3600))
_BEAT_EDGES_HZ = np.array([2, 8, 16, 32, 64, 125])


def features(samples: Floats) -> Floats:
    """Describe `RATE_HZ` samples."""
    row: Floats = np.concatenate(list(_groups(samples).values()), axis=None, dtype=np.float32)
    return row


def feature_names() -> tuple[str, ...]:
    """Return each feature's kind, with its place among the bands and lags of that kind."""
    groups = _groups(np.eye(1, RATE_HZ, RATE_HZ // 2)[0])
    return tuple(f"{kind}_{at}" for kind, values in groups.items() for at in range(values.size))


def _groups(samples: Floats) -> dict[str, Floats]:
    samples = samples - samples.mean()
    samples = samples / (np.abs(samples).max() + TINY)
    power = _power(samples, _LONG)
    levels = np.log(power)
    # What is left over the local mean are the tones. Valleys are noise, so they are cut off.
    tones = np.maximum(levels - running_mean(levels, _FLOOR_BINS), -1)
    tones -= tones.mean()
    spectrum = np.log(_bands(power, _LONG)).mean(axis=0)
    return {
        "spectrum": spectrum - spectrum.mean(),
        "lasting": _lasting(tones),
        "combs": _combs(tones),
        "steadiness": _steadiness(samples),
        "wavering": _wavering(tones),
        "lines": _lines(samples),
    }


def _power(samples: Floats, frame: int) -> Floats:
    frames = sliding_window_view(samples, frame)[:: frame // 4] * hann(frame)
    power: Floats = np.square(np.abs(np.fft.rfft(frames)))
    power += _RANGE * power.mean() + TINY
    return power


def _bands(values: Floats, frame: int) -> Floats:
    """Return the mean in each band, along the last axis."""
    edges = np.rint(_BAND_EDGES_HZ * frame / RATE_HZ).astype(int)
    means: Floats = np.add.reduceat(values, edges, axis=-1)[..., :-1] / np.diff(edges)
    return means


def _lasting(tones: Floats) -> Floats:
    """How strong each band's tones are, and how much of them is still there a moment later."""
    strength = _bands(np.square(tones).mean(axis=0), _LONG) + TINY
    later = [_bands((tones[lag:] * tones[:-lag]).mean(axis=0), _LONG) / strength for lag in _LAGS]
    # Tones that glide together show in wider bins.
    wide = tones[:, :-2] + tones[:, 1:-1] + tones[:, 2:]
    gliding = _bands((wide[4:] * wide[:-4]).mean(axis=0), _LONG) / (9 * strength)
    return np.array([np.log(strength + 0.1), *map(_spread, (*later, gliding))])


def _wavering(tones: Floats) -> Floats:
    """How much of each band's tones stays at one frequency, and how much moves slowly.

    A room's resonances and a motor on the mains stay. A rotor under a flight controller moves.
    """
    half = len(tones) // 2
    fixed = tones[: half - 1].mean(axis=0) * tones[half + 2 :].mean(axis=0)
    moving = tones - tones.mean(axis=0)
    wide = moving[:, :-2] + moving[:, 1:-1] + moving[:, 2:]
    slow = [(each[4:] * each[:-4]).mean(axis=0) for each in (moving, wide / 3)]
    return _spread(np.array([3 * _bands(each, _LONG) for each in (fixed, *slow)]))


def _lines(samples: Floats) -> Floats:
    """How sharp the lines of the whole second are, which also parts the rotors of a large drone."""
    power = np.square(np.abs(np.fft.rfft(samples * hann(RATE_HZ), norm="ortho")))[np.newaxis]
    power += _RANGE * power.mean() + TINY
    level = np.log(power)
    narrow = running_mean(level, 5)
    peaks = [level - running_mean(level, 21), narrow - running_mean(level, 61)]
    sharp, broad = (np.square(np.maximum(each[0], 0)) for each in peaks)
    edges = _BAND_EDGES_HZ
    tallest = [np.maximum.reduceat(each, edges)[:-1] for each in (sharp, broad)]
    lines: Floats = np.log(np.array([*tallest, _bands(broad, RATE_HZ)]) + 0.01)
    return lines


@cache
def _comb_teeth() -> tuple[Floats, Floats]:
    """Return the pitches that are tried, and for each band a comb of unit length at each."""
    low, high = _PITCH_EDGES_HZ[0], _PITCH_EDGES_HZ[-1]
    pitches_hz = low * _PITCH_STEP ** np.arange(np.log(high / low) / np.log(_PITCH_STEP))
    hz = np.fft.rfftfreq(_LONG, 1 / RATE_HZ)[:, np.newaxis]
    teeth = np.exp(2 * np.cos(2 * np.pi * hz / pitches_hz))
    teeth -= teeth.mean(axis=0)
    combs = np.array([teeth * ((hz > low) & (hz <= high)) for low, high in _COMB_BANDS_HZ])
    return pitches_hz, (combs / np.linalg.norm(combs, axis=1, keepdims=True)).astype(np.float32)


def _combs(tones: Floats) -> Floats:
    """How well one series of harmonics explains the tones, at which pitch, and how steadily."""
    pitches_hz, combs = _comb_teeth()
    frames = tones[::2]
    low, high = (product(frames, comb) for comb in combs)
    both, edges = low + high, np.searchsorted(pitches_hz, _PITCH_EDGES_HZ[:-1])
    by_pitch = [np.maximum.reduceat(fit, edges, axis=1).mean(axis=0) for fit in (low, high)]
    held = np.maximum.reduceat(both.mean(axis=0), edges)
    best, rows = both.argmax(axis=1), np.arange(len(frames))
    explained = both[rows, best] / (np.linalg.norm(frames, axis=1) + TINY)
    # The tones that the best comb leaves: those of the other rotors.
    others = frames - sum(
        fit[rows, best, np.newaxis] * comb.T[best]
        for fit, comb in zip((low, high), combs, strict=True)
    )
    lasting = (others[2:] * others[:-2]).mean() / (np.square(others).mean() + TINY)
    summary = (
        np.log(explained.mean() + 0.01),
        explained.std(),
        _spread(high[rows, best].mean()),
        np.log(np.median(np.abs(np.diff(best))) + 0.5),
        np.log(np.median(pitches_hz[best])),
        _spread(lasting),
    )
    return np.concatenate([np.log(np.maximum([*by_pitch, held], 0) + 1), summary], axis=None)


def _steadiness(samples: Floats) -> Floats:
    """How much each band's loudness swings, and whether it beats."""
    levels = np.log(_bands(_power(samples, _SHORT), _SHORT))
    levels -= levels.mean(axis=0)
    slow = sliding_window_view(levels, 25, axis=0)[::6].mean(axis=-1)
    hiss = levels[:, 2:].mean(axis=1)
    beats = np.square(np.abs(np.fft.rfft(hiss * hann(len(hiss)), RATE_HZ // (_SHORT // 4))))
    mean = np.add.reduceat(beats, _BEAT_EDGES_HZ)[:-1] / np.diff(_BEAT_EDGES_HZ) + 1e-3
    peak = np.maximum.reduceat(beats, _BEAT_EDGES_HZ)[:-1] + 1e-3
    swings = np.log([levels.std(axis=0) + 0.01, slow.std(axis=0) + 0.01])
    return np.concatenate([swings, np.log(mean), np.log(peak / mean)], axis=None)


def _spread(values: Floats) -> Floats:
    """Widen the differences near zero, where a faint drone differs from none."""
    return np.arcsinh(10 * values)
