"""Describe what part of each side's sound the other side shares, for the `rotors` check.

When the drone is really at the door, the strongest tones of each side are the best shared. An
injected sound is shared between the tones instead, and leaves one side's own tones unexplained.
"""

import numpy as np

from ..audio.spectra import OVERLAP, TINY, Complexes, Floats, correlation, median, running_median
from .alignment import Aligned
from .sound import BAND_HZ, RATE_HZ
from .tones import TONE_FRAME, tone_map

_VIEWS = ((512, 0.4), (512, None), (2048, 1.5))
"""Frame lengths, each with the seconds to average over. Short ones follow tones that move, and
long ones part rotors whose speeds are close."""
_FLOOR_HZ = 250
"""The noise floor at a frequency is the median over this width, which spans several tones."""
_BAND_EDGES_HZ = (200, 400, 800, 1600, 2800)
_RANKS = (0.7, 0.95)
"""Cells below the first rank of tonality are noise, and those above the second are strong tones."""


def sharing_features(pair: Aligned) -> Floats:
    """Return one row of numbers that depend on neither recording's level."""
    spectra = {frame: [_levelled(side) for side in pair.spectra(frame)] for frame in dict(_VIEWS)}
    features = [np.log(len(pair.drone.samples) / RATE_HZ), np.log(np.std(pair.delay_s) + 1e-5)]
    for frame, part_s in _VIEWS:
        drone, verifier = spectra[frame]
        parts = round(len(drone) * frame / OVERLAP / RATE_HZ / part_s) if part_s else 1
        features += _view(drone, verifier, max(parts, 1))
    features += _passing_tones(*pair.spectra(TONE_FRAME))
    return np.array(features, np.float32)


def _levelled(spectra: Complexes) -> Complexes:
    """Undo gain control and mute bursts of noise, by each frame's level between the tones."""
    magnitude = np.abs(spectra)
    level = median(magnitude / (magnitude.mean(axis=0) + TINY), axis=1)
    levelled: Complexes = spectra / np.maximum(level, np.median(level) / 2 + TINY)
    return levelled


def _view(drone: Complexes, verifier: Complexes, parts: int) -> list[float]:
    """Describe the cells of one resolution in time and frequency."""
    firsts = np.arange(parts) * len(drone) // parts
    powers = [np.add.reduceat(np.abs(side) ** 2, firsts) + TINY for side in (drone, verifier)]
    cross = np.add.reduceat(verifier * drone.conj(), firsts)
    # The squared coherence: the share of a cell's power that the other side accounts for.
    shared = np.minimum(np.abs(cross) ** 2 / powers[0] / powers[1], 0.999)
    tones = [_tonality(power) for power in powers]

    features = [*np.quantile(shared, [0.25, 0.5, 0.75, 0.9, 0.98, 0.998]), correlation(*tones)]
    edges = np.searchsorted(_bins_hz(shared), _BAND_EDGES_HZ)
    for band in np.split(-np.log1p(-shared), edges, axis=1):
        features += [np.log(band.mean() + 0.01), np.log(np.quantile(band, 0.95) + 0.01)]
    for power, tone, other in zip(powers, tones, tones[::-1], strict=True):
        features += _one_side(shared, power, tone, other)
    return features + _by_rank(shared, *tones)


def _one_side(shared: Floats, power: Floats, tone: Floats, other: Floats) -> list[float]:
    """Describe how much of one side's tones is shared, and what is left over."""
    peaks = np.maximum(tone - 1, 0) + 1e-3
    unshared = np.log1p(-shared)
    leftover_tone = _tonality(power * (1 - shared))
    weights = (power, np.sqrt(power), peaks, peaks**3, power * peaks)
    return [
        *(float(np.average(shared, weights=weight)) for weight in weights),
        *np.quantile(tone, [0.1, 0.9, 0.99]),
        # Tones that are left over, or that the other side lacks, come from other rotors.
        *np.quantile(leftover_tone, [0.9, 0.99]),
        np.average(other, weights=peaks**2),
        np.average(other < 0.5, weights=peaks**2),
        # A genuine pair shares most where the tones are.
        correlation(tone, shared),
        correlation(tone, _tonality(shared + 0.02)),
        # A leftover that is shaped like the other side is a look-alike, and no background.
        correlation(tone + unshared, other),
        correlation(leftover_tone, other),
        correlation(np.log(power).mean(axis=0), -unshared.mean(axis=0)),
        correlation(tone - tone.mean(axis=0), other - other.mean(axis=0)),
    ]


def _by_rank(shared: Floats, drone_tone: Floats, verifier_tone: Floats) -> list[float]:
    """Sort the cells by each side's noise, weak tones and strong tones, into nine classes.

    Return how much each class shares, and how often a strong tone meets noise or its like.
    """
    drone_rank, verifier_rank = (
        np.digitize(tone, np.quantile(tone, _RANKS)) for tone in (drone_tone, verifier_tone)
    )
    classes = (3 * drone_rank + verifier_rank).ravel()
    counts = np.bincount(classes, minlength=9)
    means = (np.bincount(classes, shared.ravel(), minlength=9) + shared.mean()) / (counts + 1)
    return [*np.log(means + 0.01), *(counts[[2, 6, 8]] / len(classes))]


def _bins_hz(cells: Floats) -> Floats:
    return np.linspace(float(BAND_HZ[0]), float(BAND_HZ[-1]), cells.shape[1])


def _tonality(power: Floats) -> Floats:
    """Return the logarithm of each cell's power over the noise floor around it."""
    hz = _bins_hz(power)
    width = int(np.searchsorted(hz, hz[0] + _FLOOR_HZ)) | 1
    tonality: Floats = np.log(power / running_median(power, width))
    return tonality


def _passing_tones(drone: Complexes, verifier: Complexes) -> list[float]:
    """Compare the two sides frame by frame.

    The rotors of a large drone cross each other's pitch all the time, each with its own phase at
    the door. No frequency then stays coherent for long, but the tones still coincide.
    """
    tones = [tone_map(side) for side in (drone, verifier)]
    cross = verifier * drone.conj()
    phase = cross / (np.abs(cross) + TINY)
    # Frames this far apart hardly overlap, so unrelated sounds do not agree by construction.
    held = (phase[OVERLAP - 1 :] * phase[: 1 - OVERLAP].conj()).real
    edges = np.searchsorted(_bins_hz(held), _BAND_EDGES_HZ[1:])
    features = []
    for band in map(slice, [0, *edges], [*edges, None]):
        first, second = (tone[:, band] for tone in tones)
        features += [
            correlation(first, second),
            correlation(first - first.mean(axis=0), second - second.mean(axis=0)),
            held[:, band].mean(),
        ]
        for tone, other in ((first, second), (second, first)):
            peaks = np.maximum(tone, 0) ** 2 + TINY
            lasting = np.sqrt(peaks[OVERLAP - 1 :] * peaks[: 1 - OVERLAP])
            features += [
                np.log(lasting.mean() + 1e-3),
                np.average(other, weights=peaks),
                np.average(held[:, band], weights=lasting),
            ]
    return features
