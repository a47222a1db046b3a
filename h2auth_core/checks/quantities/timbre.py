"""What kind of sound the two sides share.

Rotors make combs of harmonics that last and waver. Noise has none. A voice has them only while it
is loud, and music has notes that start together and lie on a scale.
"""

from math import asinh, log, sqrt

import numpy as np

from ...audio.spectra import TINY, Complexes, Floats, power
from .averages import changes, lasting_product, mean_product
from .tones import APART, BANDS, HZ, ToneMaps, between, in_bands

_CHANCE = 0.07
"""The spread of the product of two cells of noise, as `lasting_product` averages it."""
_HALF_A_SECOND = 8
_MELODY = between(220, 1625)
_ON_THE_SCALE = np.exp(2j * np.pi * 12 * np.log2(HZ[_MELODY]))
"""Turns once in each semitone, so that the notes of any tuning add up."""
_NOTE_BINS, _NOTES = 7, 20
_VOICE_BANDS = 3


def timbre(maps: ToneMaps) -> dict[str, float]:
    """Return the quantities by name."""
    return _lasting(maps) | _harmonics(maps) | _rhythm(maps)


def _lasting(maps: ToneMaps) -> dict[str, float]:
    drone, door = maps.drone.contrast, maps.door.contrast
    briefly = lasting_product(drone, door, APART)
    longer = lasting_product(drone, door, min(_HALF_A_SECOND, len(drone) // 2))
    peaks = np.minimum(maps.drone.peaks, maps.door.peaks)
    common, by_moment = peaks.mean(axis=0), np.sort(peaks.mean(axis=1)) + 1e-4
    melody = common[_MELODY]
    return {
        "lasting_tones": asinh(300 * briefly),
        "lasting_tones_over_chance": briefly * sqrt(drone.size) / _CHANCE,
        "common_tones": log(by_moment.mean()),
        "tones_never_pause": log(by_moment[: len(by_moment) // 3 + 1].mean() / by_moment.mean()),
        "tones_keep_their_pitch": longer / (abs(briefly) + 0.002),
        "centre_of_tones": log((common * HZ).sum() / (common.sum() + 1e-3) + 50),
        "tones_on_a_scale": float(abs((melody * _ON_THE_SCALE).sum()) / (melody.sum() + 0.05)),
    }


def _harmonics(maps: ToneMaps) -> dict[str, float]:
    drone, door = maps.drone.combs, maps.door.combs
    own, heard, shared = (_comb(*two) for two in ((drone, drone), (door, door), (drone, door)))
    # A look-alike's harmonics are spaced as this drone's are, but lie elsewhere.
    rival = np.maximum(heard - shared**2 / (own + 0.01), 0)
    return {
        "shared_comb": asinh(30 * shared.max()),
        "momentary_comb": log(power(drone).max(axis=1).mean() + 1e-6),
        "lasting_spacing": asinh(100 * lasting_product(_spacings(drone), _spacings(door), APART)),
        "rival_comb": asinh(30 * (rival * own).sum() / (own.sum() + 0.01)),
    }


def _comb(first: Complexes, second: Complexes) -> Floats:
    """Return, for each spacing of harmonics, how much of one's comb the other has soon after."""
    both_ways = first[APART:] * second[:-APART].conj() + first[:-APART] * second[APART:].conj()
    strength: Floats = np.maximum(both_ways.real.mean(axis=0) / 2, 0)
    return strength


def _spacings(combs: Complexes) -> Floats:
    """Return which spacings stand out. They last even while the harmonics glide."""
    sizes = in_bands(np.abs(combs), 4)
    standing_out: Floats = (sizes - sizes.mean(axis=(0, 2), keepdims=True)) / (sizes.mean() + TINY)
    return standing_out.reshape(combs.shape)


def _rhythm(maps: ToneMaps) -> dict[str, float]:
    sides = maps.drone, maps.door
    swells = [np.log(side.spectrum.swell[1:-1]) for side in sides]
    notes = [in_bands(side.peaks[:, : _NOTES * _NOTE_BINS], _NOTES).max(axis=2) for side in sides]
    tonal = in_bands(maps.drone.contrast * maps.door.contrast / maps.weight**2, BANDS).mean(axis=2)
    tonal, loud = tonal[1:-1, :_VOICE_BANDS], swells[0][:, :_VOICE_BANDS]
    together = mean_product(changes(tonal), changes(loud)) / (abs(tonal.mean()) + 0.01)
    return {
        "shared_onsets": asinh(30 * mean_product(*(np.diff(each, axis=0) for each in swells))),
        "shared_notes": asinh(30 * lasting_product(changes(notes[0]), changes(notes[1]), APART)),
        "drone_swell": log(swells[0][:, 2:].std(axis=0).mean() + 0.02),
        "tonal_when_loud": asinh(3 * together),
    }
