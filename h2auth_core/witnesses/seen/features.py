"""Describes windows of a picture by the first three blocks of ResNet-18, on numpy alone.

The network is timm's `resnet18.a1_in1k` (Wightman, Touvron and Jégou, Apache-2.0), with its batch
normalisation folded into the convolutions.
"""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from ...audio.spectra import Floats
from ..product import product
from .windows import Box

SIDE = 32
"""A window is scaled to this many pixels. More cost time, and gained nothing."""

_FAINT = 8.0
"""In grey levels. Contrast is evened out, but that of plain sky stays low."""
_BATCH = 16


def cut_out(picture: Image.Image, box: Box) -> Floats:
    """Return a window's pixels, shape (SIDE, SIDE, 3). Past its edge, a picture goes on alike."""
    left, top, right, bottom = box.corners
    inside = box.within(picture.size).corners
    cuts = (inside[0] - left, right - inside[2]), (inside[1] - top, bottom - inside[3])
    across, down = ([int(cut * SIDE / box.width) for cut in pair] for pair in cuts)
    size = SIDE - sum(across), SIDE - sum(down)
    pixels = np.asarray(picture.resize(size, Image.Resampling.BICUBIC, inside), np.float32)
    return np.pad(pixels, (down, across, (0, 0)), "edge")


def describe(layers: Sequence[Floats], cut_outs: Floats) -> Floats:
    """Return one row of features for each cut-out.

    Each layer has the shape (height * width * channels + 1, outputs), with the biases last.
    """
    weights = [layer.astype(np.float32) for layer in layers]
    # Without its mean colour, a window cannot tell which day's sky it was cut from.
    centred = cut_outs - cut_outs.mean(axis=(1, 2), keepdims=True)
    scaled = centred / (centred.std(axis=(1, 2, 3), keepdims=True) + _FAINT)
    starts = range(0, len(scaled), _BATCH)
    return np.vstack([_features(weights, scaled[at : at + _BATCH]) for at in starts])


def _features(layers: Sequence[Floats], pixels: Floats) -> Floats:
    maps = np.pad(_rectified(_convolve(pixels, layers[0], 2)), ((0, 0), (1, 0), (1, 0), (0, 0)))
    maps = np.maximum(np.maximum(maps[:, :-1:2], maps[:, 1::2]), maps[:, 2::2])
    maps = np.maximum(np.maximum(maps[:, :, :-1:2], maps[:, :, 1::2]), maps[:, :, 2::2])
    for first, second in (layers[1:3], layers[3:5]):
        maps = _rectified(maps + _convolve(_rectified(_convolve(maps, first)), second))
    first, second, shortcut = layers[5:]
    deeper = _convolve(_rectified(_convolve(maps, first, 2)), second)
    maps = _rectified(_convolve(maps, shortcut, 2) + deeper)
    pooled: Floats = np.hstack([maps.mean(axis=(1, 2)), maps.max(axis=(1, 2))])
    return np.sqrt(pooled)


def _convolve(maps: Floats, layer: Floats, stride: int = 1) -> Floats:
    side = isqrt((len(layer) - 1) // maps.shape[-1])
    margin = (side // 2, side // 2)
    padded = np.pad(maps, ((0, 0), margin, margin, (0, 0)))
    patches = sliding_window_view(sliding_window_view(padded, side, 1), side, 2)[
        :, ::stride, ::stride
    ]
    rows = patches.transpose(0, 1, 2, 4, 5, 3).reshape(-1, len(layer) - 1)
    outputs: Floats = (product(rows, layer[:-1]) + layer[-1]).reshape(*patches.shape[:3], -1)
    return outputs


def _rectified(maps: Floats) -> Floats:
    return np.maximum(maps, 0)
