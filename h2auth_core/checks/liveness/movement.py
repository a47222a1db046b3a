"""Whether the path changes. A hovering drone never holds still, and a loudspeaker does."""

from dataclasses import replace

import numpy as np

from ...audio.spectra import TINY, Complexes, Floats
from ..alignment import BLOCK_FRAMES
from ..sound import BAND_HZ, HOP, RATE_HZ
from .path import SoundPath, by_band, power, turned

_BLOCK_S = BLOCK_FRAMES * HOP / RATE_HZ
_EDGES_HZ = (500.0, 1200.0, 2400.0)
_STRIPE = np.arange(len(BAND_HZ)) // 6 % 2 == 0
"""Two sets of bins that see the same movement, but different noise."""
_MILLIMETRE_S = 3e-6
_DRIFTS = np.linspace(-250e-6, 250e-6, 63)
"""Two clocks that disagree stretch the sound evenly, so only a bend in the delay is movement."""
_DOPPLER_POINTS = 256
_SWAY_HZ = 1.3
"""A drone's position has nothing quicker than its nudges."""
_LAGS = (1, 3, 6, 12, 24)
"""Blocks between two looks at the path."""


def movement_features(path: SoundPath) -> list[float]:
    """Describe how the delay wanders, and how fast the rest of the response changes.

    Tones are the louder witness. But those of several rotors beat, which looks like movement, so
    the hiss between them is also asked alone.
    """
    hiss = replace(path, weight=path.weight * ~path.tones)
    return _wandering(path) + _wandering(hiss) + _changes(path.evidence)


def _wandering(path: SoundPath) -> list[float]:
    """Weigh the tracked delay against the best one that a still source could have."""
    evidence = path.evidence
    times_s = np.arange(len(evidence)) * _BLOCK_S
    drift = _best_drift(turned(evidence, -path.delay_s))
    still = path.following(drift * times_s + np.mean(path.delay_s - drift * times_s))
    speed = np.polyfit(times_s, path.delay_s, 1)[0]
    features = [abs(drift) * 1e4, np.log1p(abs(speed) * 1e4), np.log1p(abs(speed - drift) * 1e4)]
    for start in (path, still):
        first, second = (
            _sway(start.delay_s + start.residual_delay_s(bins)) for bins in (_STRIPE, ~_STRIPE)
        )
        agreed, disputed = np.sum(first * second), np.sum((first - second) ** 2) + 0.01
        features += [np.arcsinh(agreed), np.log(disputed), np.arcsinh(agreed / disputed)]
        features += [np.arcsinh(np.sum(first[:2] * second[:2]))]

    chance = by_band(power(evidence).sum(axis=0), _EDGES_HZ) + TINY
    moving, held = (
        by_band(power(each.sum(axis=0)), _EDGES_HZ) / chance
        for each in (evidence, turned(evidence, still.delay_s - path.delay_s))
    )
    features += [*np.log(held / len(evidence) + 0.01), *np.arcsinh(10 * (moving - held))]
    return [*features, np.arcsinh(100 * (1 - held[1:].sum() / (moving[1:].sum() + TINY)))]


def _best_drift(evidence: Complexes) -> float:
    """Return the even stretch under which the blocks add up best."""
    doppler = power(np.fft.fft(evidence, _DOPPLER_POINTS, axis=0))
    shifts = np.rint(np.outer(-_DRIFTS, BAND_HZ) * _BLOCK_S * _DOPPLER_POINTS).astype(np.intp)
    return float(_DRIFTS[np.argmax(doppler[shifts, np.arange(len(BAND_HZ))].sum(axis=1))])


def _sway(track_s: Floats) -> Floats:
    """Return the slow bends of a delay, in millimetres, as the sizes of orthogonal curves."""
    places = np.linspace(-1, 1, len(track_s))
    degree = 2 + round(2 * _SWAY_HZ * len(track_s) * _BLOCK_S)
    curves = np.linalg.qr(np.polynomial.legendre.legvander(places, degree))[0][:, 2:]
    sizes: Floats = (curves.T * track_s).sum(axis=1) / (len(track_s) ** 0.5 * _MILLIMETRE_S)
    return sizes


def _changes(evidence: Complexes) -> list[float]:
    """Compare the path with itself a moment later. A drone's echoes shift as it moves."""
    scale = by_band(power(evidence).mean(axis=0), _EDGES_HZ) + TINY
    alike = [
        by_band((evidence[lag:] * evidence[:-lag].conj()).real.mean(axis=0), _EDGES_HZ) / scale
        for lag in np.minimum(_LAGS, 2 * len(evidence) // 3)
    ]
    gains = (evidence * evidence.mean(axis=0).conj()).real.sum(axis=1)
    return [
        *np.log(np.maximum(1 - alike[0], 0.01)),
        *np.arcsinh(30 * (alike[0] - alike[1:]) / (np.abs(alike[0]) + 0.05)).ravel(),
        np.log(gains.std() / (abs(gains.mean()) + TINY) + 0.01),
    ]
