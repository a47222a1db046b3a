"""What part of each side's sound the other side shares.

When the drone is really at the door, the strongest tones of each side are the best shared. An
injected sound is shared between the tones instead, and leaves one side's own tones unexplained.
"""

from math import asinh, log, sqrt

import numpy as np

from ...audio.spectra import TINY, Complexes, Floats, correlation, median, power
from .averages import changes, cosine, lasting_product, mean_product, weighted
from .tones import APART, BANDS, ToneMaps, between, in_bands

_LOW, _HIGH = between(0, 1000), between(1000)
_PART_FRAMES = 12
"""0.75 s, for which a tone keeps its phase at the door."""
_NEARBY = range(APART, APART + 4)
"""The frames before and after a cell that say what to expect of it, without sharing its noise."""
_TONE = 0.7
"""The logarithm of the power, over the floor's, from which a bin of a part holds a tone."""


def sharing(maps: ToneMaps) -> dict[str, float]:
    """Return the quantities by name."""
    cross = maps.door.spectrum.cells * maps.drone.spectrum.cells.conj()
    phases = cross * (maps.weight / (np.abs(cross) + TINY))
    expected = _around(maps.drone.contrast) / (2 * len(_NEARBY))
    return (
        _coherence(maps, cross)
        | _coincidence(maps, expected)
        | _held_phase(maps, phases)
        | _direct_sound(maps, phases, expected)
    )


def _coherence(maps: ToneMaps, cross: Complexes) -> dict[str, float]:
    """Measure the share of each frequency's power that the other side accounts for."""
    parts = max(len(cross) // _PART_FRAMES, 1)
    frames = len(cross) // parts

    def summed(cells: np.ndarray) -> np.ndarray:
        return np.asarray(cells[: parts * frames].reshape(parts, frames, -1).sum(axis=1))

    powers = [summed(side.spectrum.power) for side in (maps.drone, maps.door)]
    # Unrelated sounds would reach one part in `frames` by chance.
    shared = (frames * power(summed(cross)) / (powers[0] * powers[1]) - 1) / (frames - 1)
    drone, door = (np.log(each / median(each, axis=1)) for each in powers)
    leftover = drone + np.log(1 - shared.clip(0, 0.97))
    return {
        "coherence": asinh(20 * shared.mean()),
        "coherence_of_drone_tones": weighted(shared, _tones(drone), doubt=1),
        "coherence_of_door_tones": weighted(shared, _tones(door), doubt=1),
        "coherence_follows_drone_tones": correlation(shared, drone),
        "coherence_follows_door_tones": correlation(shared, door),
        "unshared_drone_tones": log(_tones(leftover - median(leftover, axis=1)).mean() + 1e-3),
        "tones_only_at_door": log(_tones(np.minimum(door, door - drone)).mean() + 1e-3),
    }


def _coincidence(maps: ToneMaps, expected: Floats) -> dict[str, float]:
    """Compare where the tones lie, whatever their phase."""
    drone, door = maps.drone.contrast, maps.door.contrast
    treble, middle = drone[:, between(1600)], between(330, 1250)
    peaks = [float(side.peaks[:, middle].mean()) + 0.01 for side in (maps.door, maps.drone)]
    steady = [side.mean(axis=0) * (sqrt(len(side)) / (side.std() + TINY)) for side in (drone, door)]
    return {
        "low_tones_coincide": asinh(10 * cosine(drone[:, _LOW], door[:, _LOW])),
        "high_tones_coincide": asinh(10 * cosine(drone[:, _HIGH], door[:, _HIGH])),
        "steady_tones_coincide": correlation(*steady),
        "lasting_low_tones": _significance(door[:, _LOW], expected[:, _LOW]),
        "lasting_high_drone_tones": asinh(300 * lasting_product(treble, treble, APART)),
        "door_is_more_tonal": log(peaks[0] / peaks[1]),
        "door_tones": log(mean_product(maps.door.peaks, maps.door.peaks) + 1e-3),
        "clearest_steady_tones": log(max(np.sort(np.minimum(*steady))[-3:].mean(), 0.1)),
    }


def _held_phase(maps: ToneMaps, phases: Complexes) -> dict[str, float]:
    """Measure how well tones keep their phase between the sides, each rotor's in its own way."""
    held = (phases[APART:] * phases[:-APART].conj()).real
    drone, door = (
        np.minimum(side.peaks[APART:], side.peaks[:-APART]) for side in (maps.drone, maps.door)
    )
    return {
        "common_tones_hold_phase": weighted(held, drone * door),
        "low_door_tones_hold_phase": weighted(held[:, _LOW], door[:, _LOW]),
        "high_drone_tones_hold_phase": weighted(held[:, _HIGH], drone[:, _HIGH]),
    }


def _direct_sound(maps: ToneMaps, phases: Complexes, expected: Floats) -> dict[str, float]:
    """Measure which cells have the phase of the direct sound, which holds while the drone flies."""
    drone, door = maps.drone, maps.door
    sizes = np.sqrt(np.minimum(drone.spectrum.power, 3) * np.minimum(door.spectrum.power, 3))
    bands = in_bands(phases * sizes, 2 * BANDS).sum(axis=2)
    direct = _around(bands) + 0.3 * (bands.sum(axis=0) - bands)
    direct = direct.conj() / (np.abs(direct) + TINY)
    agreement = (in_bands(phases, 2 * BANDS) * direct[..., np.newaxis]).real.reshape(phases.shape)
    by_bin = agreement.mean(axis=0)
    usual = float(by_bin.mean())
    by_band = by_bin.reshape(2 * BANDS, -1)
    lead = agreement - by_band.mean(axis=1).repeat(by_band.shape[1])
    unanswered = drone.peaks * (door.peaks == 0)
    # A syllable is shared, and a gust is not.
    by_moment = in_bands(agreement / maps.weight, BANDS).mean(axis=2)[1:-1]
    loud = changes(np.log(drone.spectrum.swell[1:-1]))
    return {
        "direct_bass": asinh(20 * by_bin[between(100, 375)].mean()),
        "direct_treble": asinh(20 * by_bin[between(2000)].mean()),
        "direct_door_tones": asinh(5 * weighted(agreement, door.peaks, usual)),
        "direct_tones_faint_at_door": asinh(5 * weighted(agreement, unanswered, usual)),
        "direct_follows_drone_tones": _significance(lead, expected),
        "direct_follows_door_tones": _significance(lead, _around(door.contrast)),
        "direct_when_loud": asinh(mean_product(by_moment, loud) / (abs(usual) + 0.02)),
    }


def _around(cells: np.ndarray) -> np.ndarray:
    sums = np.zeros_like(cells)
    for frames in _NEARBY:
        sums[frames:] += cells[:-frames]
        sums[:-frames] += cells[frames:]
    return sums


def _tones(level: Floats) -> Floats:
    tones: Floats = np.square(np.maximum(level - _TONE, 0))
    return tones


def _significance(first: Floats, second: Floats) -> float:
    """Return a correlation in units of three standard deviations of chance."""
    return asinh(cosine(first, second) * sqrt(first.size) / 3)
