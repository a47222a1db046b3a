"""A matrix product that stays on one core.

OpenBLAS spreads a large product over threads, which then spin for a tenth of a second. Once a
second, that costs many times the work itself. It leaves a small product alone.
"""

import numpy as np

from ..audio.spectra import Floats

_SMALL = 2**18
"""The most multiplications for which OpenBLAS starts no thread."""
_COLUMNS = 32


def product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right` for two matrices, as a batch of small products."""
    (height, depth), width = left.shape, right.shape[1]
    rows = min(max(_SMALL // (depth * _COLUMNS), 1), height)
    if height % rows:
        left = np.pad(left, ((0, -height % rows), (0, 0)))
    if width % _COLUMNS:
        right = np.pad(right, ((0, 0), (0, -width % _COLUMNS)))
    blocks = left.reshape(-1, 1, rows, depth) @ right.reshape(depth, -1, _COLUMNS).swapaxes(0, 1)
    return blocks.swapaxes(1, 2).reshape(len(left), -1)[:height, :width]
