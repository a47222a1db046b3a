"""The path's colour and echoes. A loudspeaker lacks bass, rings, and adds a path of its own."""

import numpy as np

from ...audio.spectra import TINY, Complexes, Floats, correlation
from ..sound import BAND, BAND_HZ, FRAME, RATE_HZ
from .path import SoundPath, by_band, power

_EDGES_HZ = (100.0, 150.0, 210.0, 290.0, 400.0, 550.0, 750.0, 1e3, 1350.0, 1800.0, 2400.0, 3100.0)
_WIDE_EDGES_HZ = (200.0, 400.0, 800.0, 1600.0, 2800.0)
_TREND_BINS = 41
_TIMES_MS = (0.4, 0.8, 1.5, 2.5, 4, 7, 11, 17, 24)
"""The stretches after the first arrival in which echoes are summed."""
_LOW = BAND_HZ < 1500


def colour_features(path: SoundPath) -> list[float]:
    """Describe, band by band, what arrives of the hiss and the tones, and what else is there."""
    drone, verifier = (side.sum(axis=0) for side in path.powers)
    gain, noise = power(path.response), verifier * (1 - path.shared)
    features = [*np.log(by_band(path.shared / (1 - path.shared), _EDGES_HZ) + 0.003)]
    for spectrum in (gain, noise, verifier / drone):
        features += [*_centred(by_band(np.log(spectrum + TINY), _EDGES_HZ))]
    features += [*_centred(by_band(np.log(drone), _WIDE_EDGES_HZ))]

    # Each rotor's tones reach a second microphone in their own way. A wire treats them all alike.
    tones = path.tones
    heard, expected = path.verifier * tones, path.response * path.drone * tones
    sums = [
        by_band(each.sum(axis=0), _WIDE_EDGES_HZ) + TINY
        for each in (power(heard), power(expected), power(heard - expected))
    ]
    features += [*np.log(by_band(tones.mean(axis=0), _WIDE_EDGES_HZ) + 0.01)]
    features += [*np.log(sums[2] / sums[0] + 0.003), *np.arcsinh(np.log(sums[1] / sums[0]))]

    # A loudspeaker's bass comes late.
    phase = path.response / (np.abs(path.response) + TINY) * np.sqrt(path.shared)
    steps = np.append(0, phase[1:] * phase[:-1].conj())
    turns = by_band(steps, _WIDE_EDGES_HZ)
    features += [*np.angle(turns * np.conj(turns[3:].sum()))]
    return [*features, *np.abs(turns) / (by_band(np.abs(steps), _WIDE_EDGES_HZ) + TINY)]


def echo_features(path: SoundPath) -> list[float]:
    """Describe the response's fine structure: all of it, and the part that never changes."""
    middle = len(path.cross) // 2
    trend = _smooth(np.abs(path.response)) + TINY
    trust = np.sqrt(_smooth(path.shared))
    features = []
    for halves in ((slice(0, None, 2), slice(1, None, 2)), (slice(middle), slice(middle, None))):
        responses = [path.response_in(half) / trend for half in halves]
        ripples = [_ripple(np.abs(each)) * trust for each in responses]
        for band in (_LOW, ~_LOW):
            first, second = (_in_time(each * band).real for each in ripples)
            cepstrum = (first * second)[: FRAME // 2] / (np.sum(trust[band] ** 2) + TINY)
            features += [*np.arcsinh(30 * _by_time(cepstrum) / band.sum())]
            features.append(correlation(*(each[band] for each in ripples)))
        features += _arrivals(*(_in_time(each * trust) for each in responses))
    ripple = _ripple(np.abs(path.response) / trend)
    features += [*np.log(by_band(ripple**2, _WIDE_EDGES_HZ) + 1e-3)]
    features += [*np.quantile(ripple[path.shared >= np.median(path.shared) / 4], [0.03, 0.2, 0.97])]
    return features


def _arrivals(first: Complexes, second: Complexes) -> list[float]:
    """Describe an impulse response from two looks at it, whose noise differs."""
    energy = (first * second.conj()).real
    energy = np.roll(energy, -int(np.argmax(energy))) / (np.abs(energy).sum() + TINY)
    late, early = _by_time(energy[: FRAME // 2]), _by_time(energy[: FRAME // 2 - 1 : -1])
    peaks = energy[(energy > np.roll(energy, 1)) & (energy >= np.roll(energy, -1))]
    strongest = np.sort(np.append(peaks, np.zeros(24)))[[-1, -2, -3, -4, -6, -9, -14, -24]]
    parts = [*late, early[0], early[1:4].sum(), early[4:].sum(), *strongest]
    return [*np.arcsinh(200 * np.array(parts))]


def _in_time(spectrum: Complexes | Floats) -> Complexes:
    return np.fft.ifft(np.pad(spectrum, (BAND.start, 0)), FRAME, norm="forward")


def _by_time(values: Floats) -> Floats:
    return np.add.reduceat(values, np.round(np.array([0, *_TIMES_MS]) * RATE_HZ / 1e3).astype(int))


def _ripple(magnitude: Floats) -> Floats:
    level = np.log(magnitude + 0.1)
    ripple: Floats = level - _smooth(level)
    return ripple


def _smooth(values: Floats) -> Floats:
    window = np.hanning(_TREND_BINS + 2)[1:-1]
    return np.convolve(np.pad(values, _TREND_BINS // 2, "reflect"), window / window.sum(), "valid")


def _centred(levels: Floats) -> Floats:
    centred: Floats = levels - levels[len(levels) // 2 : -1].mean()
    return centred
