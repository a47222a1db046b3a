"""Describe how closely the tones follow reported rotor speeds, for the `motion` check."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from ..audio.spectra import OVERLAP, TINY, Floats, correlation, stft
from .alignment import Aligned
from .sound import RATE_HZ
from .tones import TONE_FRAME, tone_map

Speeds = Callable[[Floats], Floats]
"""Gives the blade-pass frequencies, shape (rotors, times), at some times in the aligned pair."""

_TELEMETRY_LAGS_S = (0.0, 0.02, 0.04, 0.06)
"""How late a flight controller's readings may be."""
_COMB_TOPS_HZ = (3000, 1200)
"""High harmonics are the more exacting, but those of a large drone run into each other."""
_MAX_HARMONICS = 24
_PITCH_STEP = 0.002
_PITCH_MARGIN = 0.1
"""Pitches are tried in these steps, to this share beyond the reported ones: room for a rival."""
_DECOY_SHIFTS = 16


def following_features(pair: Aligned, speeds: Speeds) -> Floats:
    """Return one row of numbers. The first says how far the report beats decoys at the door."""
    tones = [tone_map(stft(side.samples, TONE_FRAME)) for side in (pair.verifier, pair.drone)]
    times_s = np.arange(len(tones[0])) * (TONE_FRAME / OVERLAP / RATE_HZ)
    candidates = np.log([speeds(times_s + lag_s) for lag_s in _TELEMETRY_LAGS_S])
    pitches = np.arange(
        candidates.min() - _PITCH_MARGIN, candidates.max() + _PITCH_MARGIN, _PITCH_STEP
    )
    tracks = np.round((candidates - pitches[0]) / _PITCH_STEP).astype(np.intp)
    combs = [[_comb(tone, np.exp(pitches), top_hz) for tone in tones] for top_hz in _COMB_TOPS_HZ]
    # The drone's own sound shows how late the readings are.
    best = int(np.argmax(combs[0][1][np.arange(len(times_s)), tracks].mean(axis=(1, 2))))

    features = []
    for top_hz, sides in zip(_COMB_TOPS_HZ, combs, strict=True):
        width = 2 * RATE_HZ / TONE_FRAME / top_hz / _PITCH_STEP
        features += _on_tracks(sides, tracks[best], width)
    log_speeds = candidates[best]
    features += [log_speeds.mean(), np.log(len(log_speeds)), np.log(log_speeds.std(axis=1).mean())]
    return np.array(features, np.float32)


def _comb(tones: Floats, pitches_hz: Floats, top_hz: float) -> Floats:
    """Return how strong the harmonics of each pitch are in each frame."""
    harmonics = np.arange(1, np.clip(int(top_hz / np.median(pitches_hz)), 2, _MAX_HARMONICS) + 1)
    bins = np.outer(harmonics, pitches_hz) * (TONE_FRAME / RATE_HZ)
    bins = np.minimum(bins, last := tones.shape[1] - 1)
    below = bins.astype(np.intp)
    share = (bins - below).astype(np.float32)
    # Not a matrix product, whose BLAS threads would slow a verdict tenfold on a busy machine.
    teeth = tones[:, below] * (1 - share) + tones[:, np.minimum(below + 1, last)] * share
    strength: Floats = teeth.sum(axis=1) / sqrt(len(harmonics))
    return strength


def _on_tracks(combs: list[Floats], tracks: np.ndarray, width: float) -> list[float]:
    """Compare each side's combs on the reported tracks with those on decoys and off the tracks.

    A decoy has the same speeds in another order: shifted, backwards or upside down.
    """
    frames, pitch_count = combs[0].shape
    every = np.arange(frames)
    shifts = np.linspace(0.1 * frames, 0.9 * frames, _DECOY_SHIFTS).astype(np.intp)
    orders = (every + shifts[:, np.newaxis]) % frames
    mirrored = np.round(2 * tracks.mean(axis=1, keepdims=True) - tracks).astype(np.intp)
    mirrored = mirrored.clip(0, pitch_count - 1)
    decoys = np.hstack([tracks[:, orders], tracks[:, orders[:, ::-1]], mirrored[:, orders]])
    distance = np.abs(np.arange(pitch_count) - tracks[:, :, np.newaxis]).min(axis=0) / width
    expected = np.exp(-(distance**2))

    features = []
    for comb in combs:
        spread = comb.std() + TINY
        on_decoys = comb[every, decoys].mean(axis=2)
        leads = comb[every, tracks].mean(axis=1) - on_decoys.mean(axis=1)
        best_on, best_off = (
            np.where(near, comb, comb.min()).max(axis=1) for near in (distance <= 1, distance > 2)
        )
        features += [
            leads.mean() / (on_decoys.mean(axis=0).std() + TINY),
            leads.mean() / spread,
            leads.min() / spread,
            correlation(comb - comb.mean(axis=0), expected - expected.mean(axis=0)),
            correlation(comb, expected),
            np.mean(best_on - best_off) / spread,
            np.quantile(best_on - best_off, 0.1) / spread,
            np.mean(distance[every, comb.argmax(axis=1)] <= 1),
            np.log(spread),
        ]
    moving = [comb - comb.mean(axis=0) for comb in combs]
    return [*features, correlation(*combs), correlation(*moving), float(np.mean(distance <= 1))]
