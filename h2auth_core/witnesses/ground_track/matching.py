"""How far the texture in one level view of the ground has moved in another."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..earth import Array

Texture = NDArray[np.float32]

_BLUR_PX = 9
_PATCH_PX = 40
_REACH_PX = 12
"""How far a patch may move against the whole, as a treetop does."""
_GRID = 5, 6
_MAX_SHIFT = 0.6
"""Of the picture's size."""
_MIN_LEAD = 1.15
"""Of the best shift over any other. Furrows and tiles match in many places."""
_WINDOW = np.outer(*[np.hanning(_PATCH_PX + 2)[1:-1] ** 0.5] * 2).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Matches:
    """Places that both views show, each as (column, row)."""

    before_px: Array
    after_px: Array
    covariance_px: Array
    """Of each match. It is long along an edge, where a shift does not show."""
    tried: int


def texture_of(grey: Texture) -> Texture:
    """Return fine detail at an even contrast, so that neither light nor one bright thing counts."""
    detail = grey - _blurred(grey)
    # The constant is one grey level: what is fainter is not raised to full contrast.
    return np.asarray(detail / np.sqrt(_blurred(detail**2) + 1))


def match(before: Texture, after: Texture, min_likeness: float) -> Matches | None:
    """Find the shift of the whole, and then that of each patch in a grid over the overlap."""
    if (shift := _whole_shift(before, after)) is None:
        return None
    first, last = np.maximum(-shift, 0), np.array(after.shape) - _PATCH_PX - np.maximum(shift, 0)
    if (last < first).any():
        return None
    counts = np.minimum(_GRID, (last - first) // (_PATCH_PX // 2) + 1)
    lines = (np.linspace(*each).astype(int) for each in zip(first, last, counts, strict=True))
    corners = np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2)
    likeness = _likeness(_patches(before, corners + shift), _patches(after, corners))
    # Shifted windows overlap less, which must neither count against a patch nor draw it back.
    flat = _patches(np.ones_like(_WINDOW), np.zeros((1, 2), int))
    likeness /= _likeness(flat, flat)
    found, moved, covariance = _peaks(likeness, min_likeness)
    centres = corners[found] + _PATCH_PX / 2
    return Matches(
        (centres + shift + moved)[:, ::-1],
        centres[:, ::-1],
        covariance[:, ::-1, ::-1],
        len(corners),
    )


def _blurred(picture: Texture) -> Texture:
    sums = np.pad(picture, _BLUR_PX // 2, mode="edge")
    for _ in range(2):
        rows = len(sums) - _BLUR_PX + 1
        sums = np.sum([sums[row : row + rows] for row in range(_BLUR_PX)], axis=0).T
    return sums / np.float32(_BLUR_PX**2)


def _whole_shift(before: Texture, after: Texture) -> NDArray[np.int_] | None:
    """Return the rows and columns to add to a place in `after`, unless several would do."""
    halves = [
        view[:-1:2, :-1:2] + view[1::2, :-1:2] + view[:-1:2, 1::2] + view[1::2, 1::2]
        for view in (before, after)
    ]
    reach = (np.array(halves[0].shape) * _MAX_SHIFT).astype(int)
    padded = tuple(halves[0].shape + reach)
    one, other = (np.fft.rfft2(half, padded) for half in halves)
    scores = np.roll(np.fft.irfft2(one * other.conj(), padded), tuple(reach), axis=(0, 1))
    scores = scores[: 2 * reach[0] + 1, : 2 * reach[1] + 1]
    peak = np.array(np.unravel_index(scores.argmax(), scores.shape))
    best = scores.max()
    (top, left), (bottom, right) = np.maximum(peak - _REACH_PX // 2, 0), peak + _REACH_PX // 2 + 1
    scores[top:bottom, left:right] = 0
    return 2 * (peak - reach) if best > _MIN_LEAD * scores.max() else None


def _patches(view: Texture, corners: NDArray[np.int_]) -> Texture:
    patches = sliding_window_view(view, _WINDOW.shape)[corners[:, 0], corners[:, 1]] * _WINDOW
    energy = np.sum(patches**2, axis=(1, 2), keepdims=True)
    unit: Texture = patches / np.sqrt(energy + 1)
    return unit


def _likeness(before: Texture, after: Texture) -> Texture:
    """Return each pair's correlation at every shift within reach."""
    scores = np.fft.irfft2(np.fft.rfft2(before) * np.fft.rfft2(after).conj())
    side = 2 * _REACH_PX + 1
    return np.roll(scores, _REACH_PX, axis=(1, 2))[:, :side, :side].astype(np.float32)


def _peaks(likeness: Texture, least: float) -> tuple[NDArray[np.bool_], Array, Array]:
    """Return which patches have a clear peak, and from a quadric, its place and covariance."""
    inner = likeness[:, 1:-1, 1:-1]
    rows, columns = np.unravel_index(inner.reshape(len(inner), -1).argmax(axis=1), inner.shape[1:])
    near = sliding_window_view(likeness, (1, 3, 3))[np.arange(len(rows)), rows, columns, 0]
    top = near[:, 1, 1]
    slope = np.stack([near[:, 2, 1] - near[:, 0, 1], near[:, 1, 2] - near[:, 1, 0]], axis=1) / 2
    down, across = 2 * top - near[:, ::2, 1].sum(axis=1), 2 * top - near[:, 1, ::2].sum(axis=1)
    skew = (near[:, 0, 2] + near[:, 2, 0] - near[:, 0, 0] - near[:, 2, 2]) / 4
    found = (top >= least) & (top >= near.max(axis=(1, 2))) & (down * across > skew**2 + 1e-6)
    flatness = np.linalg.inv(np.array([[down, skew], [skew, across]]).T[found])
    moved = np.stack([rows, columns], axis=1)[found] + 1 - _REACH_PX
    moved = moved + np.einsum("nij,nj->ni", flatness, slope[found])
    # Noise over about 50 independent spots of a patch, and what resampling leaves in any case.
    noise = np.maximum(1 - top[found], 0.1) / 50
    return found, moved, flatness * noise[:, None, None]
