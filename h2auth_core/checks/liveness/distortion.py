"""Sound at the door that is the drone's own, squared or cubed. Air makes none, and a cone does."""

import numpy as np

from ...audio.spectra import TINY, Complexes, Floats, fast_length, stft
from ..alignment import Aligned
from ..sound import BAND, FRAME, samples_from
from .path import SoundPath, by_band, power

_EDGES_HZ = (250.0, 500.0, 800.0, 1200.0, 1700.0, 2300.0, 3000.0)


def distortion_features(pair: Aligned, path: SoundPath) -> list[float]:
    """Look for the products of the sound as it left the drone, and as it reached the door.

    The first kind shows a loudspeaker fed from near the drone's microphone. The second shows one
    fed from anywhere, but also a doorbell that clips.
    """
    arrived = path.response * path.drone
    unexplained = path.verifier - arrived
    features = []
    for products in _products(pair.drone.samples):
        features += _traces(path, unexplained, products * path.response)
    for products in _products(samples_from(arrived, len(pair.drone.samples))):
        features += _traces(path, unexplained, products)
    return features


def _products(samples: Floats) -> list[Complexes]:
    """Return the spectra of the square and the cube, made at twice the rate against aliasing."""
    count = fast_length(len(samples))
    fine = np.fft.irfft(np.fft.rfft(samples / (samples.std() + TINY), count), 2 * count) * 2
    square = fine * fine
    products = np.fft.irfft(np.fft.rfft([square, square * fine])[:, : count // 2 + 1], count)
    return [stft(each[: len(samples)], FRAME)[:, BAND] for each in products]


def _traces(path: SoundPath, unexplained: Complexes, products: Complexes) -> list[float]:
    """Correlate what the linear path leaves over with what it cannot make of some products."""
    weight, drone = path.weight, path.drone
    linear = (weight * products * drone.conj()).sum(axis=0) / path.powers[0].sum(axis=0)
    products = products - linear * drone
    noise = (weight * power(unexplained)).sum(axis=0) + TINY
    cells = weight * unexplained * products.conj() / noise
    found = by_band(cells.sum(axis=0), _EDGES_HZ)
    sought = by_band((weight * power(products)).sum(axis=0) / noise, _EDGES_HZ) + TINY
    alike = found / np.sqrt(sought)
    # In standard deviations of chance, with every band's own phase or all in one.
    chance = by_band(power(cells).sum(axis=0), _EDGES_HZ)
    significance = found / np.sqrt(chance + TINY)
    total = significance.sum()
    return [
        *np.arcsinh([4 * total.real, 4 * total.imag, 4 * abs(total.real)]),
        *np.log(np.abs(alike).reshape(-1, 2).mean(axis=1) + 0.003),
        np.log(power(significance).sum() + 0.01),
        np.arcsinh(50 * alike.real.mean()),
    ]
