"""Ground and water, and what a cheap camera makes of them. Each repeats without end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy.ndimage import gaussian_filter, map_coordinates

from ...witnesses.earth import GRAVITY_M_S2, Array
from ...witnesses.ground_track import Lens, Pose
from ...witnesses.ground_track.geometry import project, to_ground

SIZE_PX = 320, 240
LENS = Lens(70)

_RAYS = 80, 60
"""Rays are traced on this grid, and the rest lie between them."""
_RELIEF_CELLS = 256
_RELIEF_WIDTH_M = 4.0
_WATER_CELLS = 256
_FULL_WELL = 4000
"""Electrons in a white pixel in full light."""
_READ_NOISE = 6.0
_FIXED_PATTERN = 0.005


class Surface(Protocol):
    """What lies below."""

    def grey(self, places_m: Array, pixel_m: float, time_s: float) -> Array:
        """Return the brightness, 0 to 255, at places whose first axis is north and east."""


def _sampled(cells: Array, cell_m: float, places_m: Array) -> Array:
    # North is up in a picture.
    index = np.array([-places_m[0], places_m[1]]) / cell_m - 0.5
    return np.asarray(map_coordinates(cells, index, np.float64, order=1, mode="grid-wrap"))


class Land:
    """A picture of the ground, at each of several sharpnesses."""

    def __init__(self, picture: Image.Image, pixel_m: float) -> None:
        self._pixel_m = pixel_m
        self._levels = [np.asarray(picture.convert("L").reduce(2**level)) for level in range(5)]

    @classmethod
    def of_stills(cls, stills: Sequence[Image.Image], pixel_m: float) -> "Land":
        """Lay stills side by side in two columns, each turned its own way so that none repeats."""
        width, height = (side // 16 * 16 for side in stills[0].size)
        rows = math.ceil(len(stills) / 2)
        sheet = Image.new("L", (2 * width, rows * height))
        flips = Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM
        for index in range(2 * rows):
            still = stills[index % len(stills)].convert("L")
            for bit, flip in enumerate(flips):
                still = still.transpose(flip) if index >> bit & 1 else still
            sheet.paste(still, (index % 2 * width, index // 2 * height))
        return cls(sheet, pixel_m)

    def grey(self, places_m: Array, pixel_m: float, time_s: float) -> Array:  # noqa: ARG002
        """Look the places up at the sharpness that suits the pixels."""
        level = min(max(round(math.log2(pixel_m / self._pixel_m)), 0), len(self._levels) - 1)
        return _sampled(self._levels[level], self._pixel_m * 2**level, places_m)


class Water:
    """Wind waves, each running at the speed that its length gives it."""

    def __init__(self, rng: Generator, wavelength_m: float, contrast: float) -> None:
        self._cell_m = wavelength_m / 8
        numbers = math.tau * np.fft.fftfreq(_WATER_CELLS, self._cell_m)
        waves = numbers[:, None] + 1j * numbers
        size = np.abs(waves) * wavelength_m / math.tau + 1e-6
        downwind = np.maximum(np.cos(np.angle(waves) - rng.uniform(0, math.tau)), 0)
        slopes = np.exp(-0.6 / size**2) / size * downwind
        noise = rng.standard_normal((2, *slopes.shape))
        self._spectrum = slopes * (noise[0] + 1j * noise[1]) * contrast / np.linalg.norm(slopes)
        self._pace = np.sqrt(GRAVITY_M_S2 * np.abs(waves))
        self._numbers = np.abs(waves)

    def grey(self, places_m: Array, pixel_m: float, time_s: float) -> Array:
        """Let the waves run, and leave out those that are finer than a pixel."""
        now = np.exp(-1j * self._pace * time_s - (self._numbers * pixel_m / 2) ** 2 / 2)
        cells = np.fft.ifft2(self._spectrum * now, norm="forward").real
        return 90 + _sampled(cells, self._cell_m, places_m)


@dataclass(frozen=True)
class Shore:
    """Land to the north of the origin, and water to the south."""

    land: Surface
    water: Surface

    def grey(self, places_m: Array, pixel_m: float, time_s: float) -> Array:
        """Take each place from its own side."""
        land, water = (each.grey(places_m, pixel_m, time_s) for each in (self.land, self.water))
        return np.where(places_m[0] > 0, land, water)


class Camera:
    """Takes pictures with parallax, blur, noise, dark corners and a leg of the drone in view."""

    def __init__(
        self, surface: Surface, rng: Generator, *, relief_m: float = 0.0, light: float = 1.0
    ) -> None:
        """`relief_m` is the height of the trees that cover a third of the ground."""
        self._surface, self._rng, self._light = surface, rng, light
        hills = gaussian_filter(
            rng.standard_normal([_RELIEF_CELLS] * 2), _RELIEF_WIDTH_M, mode="wrap"
        )
        self._relief_m = relief_m * np.clip(hills / hills.std(), 0, 1)
        columns, rows = np.meshgrid(*(np.linspace(-1, 1, side) for side in SIZE_PX))
        self._gain = (1 - 0.15 * (columns**2 + rows**2)) * rng.normal(1, _FIXED_PATTERN, rows.shape)
        self._leg = (np.abs(columns + rows - 1.3) < 0.05) & (columns > 0.5)
        lines = (
            (np.arange(rays) + 0.5) * side / rays for rays, side in zip(_RAYS, SIZE_PX, strict=True)
        )
        self._pixels = np.stack(np.meshgrid(*lines), axis=-1)

    def picture(self, pose: Pose, smear_m: Array | None = None) -> Image.Image:
        """Take a picture from a true pose. `smear_m` is the movement during the exposure."""
        below_m = np.array([pose.north_m, pose.east_m])[:, None, None]
        level_m = np.moveaxis(project(to_ground(pose, SIZE_PX, LENS), self._pixels), -1, 0)
        places_m = below_m + level_m
        for _ in range(3):
            places_m = below_m + level_m * (
                1 - _sampled(self._relief_m, 1, places_m) / pose.height_m
            )
        places_m = np.array([_enlarged(each) for each in places_m])
        pixel_m = 2 * pose.height_m * math.tan(math.radians(LENS.view_deg) / 2) / SIZE_PX[0]
        smear_m = np.zeros(2) if smear_m is None else smear_m
        parts = min(math.ceil(np.hypot(*smear_m) / pixel_m + 1e-9), 4)
        shares = (np.arange(parts) + 0.5) / parts - 0.5
        grey = np.mean(
            [
                self._surface.grey(places_m + share * smear_m[:, None, None], pixel_m, pose.time_s)
                for share in shares
            ],
            axis=0,
        )
        electrons = (
            np.where(self._leg, 25, grey).clip(0) / 255 * self._gain * _FULL_WELL * self._light
        )
        electrons += np.sqrt(electrons + _READ_NOISE**2) * self._rng.standard_normal(grey.shape)
        return Image.fromarray((electrons / _FULL_WELL * 255).round().clip(0, 255).astype(np.uint8))


def _enlarged(values: Array) -> Array:
    small = Image.fromarray(values.astype(np.float32))
    return np.asarray(small.resize(SIZE_PX, Image.Resampling.BILINEAR), np.float64)
