"""Averages over cells of shape (frames, bins), without BLAS, whose threads stall a busy machine."""

import numpy as np

from ...audio.spectra import TINY, Floats


def mean_product(first: Floats, second: Floats) -> float:
    """Return the mean of the cells' products."""
    return float(np.einsum("ij,ij->", first, second)) / first.size


def lasting_product(first: Floats, second: Floats, frames: int) -> float:
    """Return the mean product of each cell with the other's, some frames earlier and later."""
    earlier = mean_product(first[frames:], second[:-frames])
    return (earlier + mean_product(first[:-frames], second[frames:])) / 2


def cosine(first: Floats, second: Floats) -> float:
    """Return the correlation of cells whose mean is 0."""
    powers = mean_product(first, first) * mean_product(second, second)
    return float(mean_product(first, second) / (powers + TINY) ** 0.5)


def weighted(values: Floats, weights: Floats, otherwise: float = 0.0, doubt: float = 3.0) -> float:
    """Return a weighted mean, which tends to `otherwise` unless the weights outweigh `doubt`."""
    total = mean_product(values, weights) * values.size
    return (total + otherwise * doubt) / (float(weights.sum()) + doubt)


def changes(cells: Floats) -> Floats:
    """Return how each column differs from its mean."""
    differences: Floats = cells - cells.mean(axis=0)
    return differences
