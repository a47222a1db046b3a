"""The way from a source to a microphone: straight, by ground and walls, and by scatterers.

Places are in metres north, east and down from the box, whose foot is on the ground. A flat surface
acts as a mirror image of the microphone, so each echo has its own Doppler shift.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..audio.spectra import Floats
from ..checks.beacon import SPEED_OF_SOUND_M_S
from .signals import (
    RATE_HZ,
    at_level,
    filtered,
    frequencies_hz,
    high_pass,
    log_uniform,
    wander,
    white,
)
from .trajectory import STEP, Trajectory, by_sample

YARD_KINDS = ("lawn", "porch", "courtyard")
"""The ground alone; a house behind the microphone; and walls all round, with much in between."""

_ABSORPTION_DB_M = 0.025
"""What air at 20 °C and 70 % humidity absorbs at 4 kHz (ISO 9613-1)."""
_SCATTERED_ABOVE_HZ = 400
"""Longer waves pass round a post or a flower pot."""
_REVERBERATION_AT_M = 6.0
_OVERSAMPLING = 3
"""Between samples so close, a straight line is wrong by less than -35 dB up to 4 kHz."""


@dataclass(frozen=True, eq=False)
class Surface:
    """The plane of the points whose product with `normal` is `offset_m`."""

    normal: Floats
    offset_m: float
    reflection: float

    @classmethod
    def ground(cls, reflection: float) -> "Surface":
        """Return the ground."""
        return cls(np.array([0.0, 0.0, 1.0]), 0.0, reflection)

    def mirrored(self, point_m: Floats) -> Floats:
        """Return a point's mirror image."""
        image_m: Floats = point_m + 2 * (self.offset_m - point_m @ self.normal) * self.normal
        return image_m


@dataclass(frozen=True, eq=False)
class Ray:
    """Sound that flies straight to a point, and from there a fixed way to the microphone."""

    point_m: Floats
    strength: float
    onward_m: float = 0.0

    def length_m(self, source_m: Floats) -> Floats:
        """Return the whole way from each of some places."""
        length_m: Floats = np.linalg.norm(source_m - self.point_m, axis=-1) + self.onward_m
        return length_m


@dataclass(frozen=True, eq=False)
class Yard:
    """A microphone and what surrounds it. With nothing else given, it is in free air."""

    microphone_m: Floats
    surfaces: tuple[Surface, ...] = ()
    """The ground, and then the walls."""
    scatterers: tuple[Ray, ...] = ()
    reverberation_db: float = -60.0
    """The diffuse sound, relative to the direct sound from 6 m away."""
    reverberation_s: float = 0.1
    measured: Floats | None = None
    """A real place's impulse response, whose late part stands in for a synthetic tail."""

    @classmethod
    def draw(cls, rng: Generator, kind: str | None = None) -> "Yard":
        """Draw one of `YARD_KINDS`, with the microphone 1.5 to 5 m from the box."""
        kind = kind or str(rng.choice(YARD_KINDS))
        walls, things, reverberation_db = {
            "lawn": (0, rng.integers(3), rng.uniform(-30, -15)),
            "porch": (int(rng.integers(1, 3)), rng.integers(1, 5), rng.uniform(-20, -6)),
            "courtyard": (3, rng.integers(3, 7), rng.uniform(-10, 0)),
        }[kind]
        away_m, bearing = rng.uniform(1.5, 5), rng.uniform(0, 2 * np.pi)
        microphone_m = away_m * _level(bearing) - [0, 0, rng.uniform(1, 2.6)]
        surfaces = [Surface.ground(rng.uniform(0.3, 0.9))]
        for turn in (0, 1, -1)[:walls]:
            normal = _level(bearing + turn * np.pi / 2 + rng.normal(0, 0.2))
            behind_m = rng.uniform(1.5, 7) if turn else log_uniform(rng, 0.02, 1.5)
            offset_m = max(float(microphone_m @ normal), 0) + behind_m
            surfaces.append(Surface(normal, offset_m, rng.uniform(0.3, 0.85)))
        scatterers = []
        for _ in range(things):
            point_m = np.array([*(microphone_m[:2] + rng.normal(0, 2.5, 2)), -rng.uniform(0.2, 3)])
            onward_m = float(np.linalg.norm(point_m - microphone_m))
            scatterers.append(Ray(point_m, rng.uniform(0.1, 0.5) / max(onward_m, 1), onward_m))
        reverberation_s = rng.uniform(0.1, 0.6)
        return cls(
            microphone_m, tuple(surfaces), tuple(scatterers), reverberation_db, reverberation_s
        )

    def open_field(self) -> "Yard":
        """Return the same microphone over the same ground, with nothing around it."""
        return replace(self, surfaces=self.surfaces[:1], scatterers=(), reverberation_db=-30)

    def beside(self, rng: Generator, distance_m: float) -> Floats:
        """Draw a place at some distance from the microphone, on the side of the box."""
        towards = np.arctan2(-self.microphone_m[1], -self.microphone_m[0]) + rng.uniform(-0.7, 0.7)
        lower_m = rng.uniform(0, min(0.7 * distance_m, max(-self.microphone_m[2] - 0.1, 0)))
        level_m = (distance_m**2 - lower_m**2) ** 0.5
        place_m: Floats = self.microphone_m + level_m * _level(towards) + [0, 0, lower_m]
        return place_m

    def distance_m(self, trajectory: Trajectory) -> float:
        """Return how far a drone in its hold is from the microphone."""
        return float(np.linalg.norm(trajectory.hold_m - self.microphone_m))

    def images(self) -> Iterator[Ray]:
        """Yield the direct ray, one for each surface, and one for each wall with the ground."""
        yield Ray(self.microphone_m, 1.0)
        for index, surface in enumerate(self.surfaces):
            yield (image := Ray(surface.mirrored(self.microphone_m), surface.reflection))
            if index:
                ground = self.surfaces[0]
                yield Ray(ground.mirrored(image.point_m), image.strength * ground.reflection)

    def diffuse_db(self, distance_m: float) -> float:
        """Return the level of the diffuse sound, of which a nearer source drowns out more."""
        nearness = min(distance_m / _REVERBERATION_AT_M, 2)
        return self.reverberation_db + 10 * float(np.log10(nearness))

    def carry(
        self, rng: Generator, sounds: Floats, trajectory: Trajectory, span_m: float = 0.0
    ) -> Floats:
        """Return what arrives, at unit level, of one sound or of several that sit on a ring."""
        sounds = np.atleast_2d(sounds)
        count = sounds.shape[1]
        centre_m = trajectory.positions_m(rng, count)
        # A drone in flight never keeps its heading exactly.
        turning = wander(rng, len(centre_m) * STEP, 0.5)[::STEP]
        yaw = rng.uniform(0, 2 * np.pi) + 0.3 * trajectory.sway_m_s * turning
        rays = list(self.images())
        distance_m = float(rays[0].length_m(centre_m).mean())
        direct, mirrored, scattered = sums = np.zeros((3, count), np.float32)
        spectra = np.fft.rfft(sounds.astype(np.float32), norm="forward")
        for index, fine in enumerate(np.fft.irfft(spectra, _OVERSAMPLING * count) * count):
            source_m = centre_m + span_m / 2 * _level(yaw + 2 * np.pi * index / len(sounds))
            slope = np.roll(fine, -1) - fine
            for row, group in enumerate((rays[:1], rays[1:], self.scatterers)):
                for ray in group:
                    sums[row] += _along(ray, source_m, fine, slope)
        hz = frequencies_hz(count)
        arrived = direct + mirrored + filtered(scattered, high_pass(hz, _SCATTERED_ABOVE_HZ, 1))
        diffuse = filtered(direct, np.fft.rfft(self._tail(rng), count))
        arrived = at_level(arrived) + at_level(diffuse, self.diffuse_db(distance_m))
        loss_db = _ABSORPTION_DB_M * distance_m * (hz / 4000) ** 1.5
        turbulence = np.exp(0.03 * distance_m**0.5 * wander(rng, count, 2))
        return at_level(filtered(arrived, 10 ** (-loss_db / 20)) * turbulence)

    def _tail(self, rng: Generator) -> Floats:
        if self.measured is None:
            tail = white(rng, round(self.reverberation_s * RATE_HZ))
            return tail * np.logspace(0, -3, len(tail), dtype=np.float32)
        late = self.measured[np.argmax(np.abs(self.measured)) :].copy()
        late[: RATE_HZ // 500] = 0
        return late


def _level(bearing: float | Floats) -> Floats:
    """Return the level unit vector at a bearing in radians, or one for each of many."""
    return np.stack([np.cos(bearing), np.sin(bearing), np.zeros_like(bearing)], axis=-1)


def _along(ray: Ray, source_m: Floats, fine: Floats, slope: Floats) -> Floats:
    """Return an oversampled sound after one ray, with the delay and the loss of each moment."""
    count = len(fine) // _OVERSAMPLING
    length_m = ray.length_m(source_m).astype(np.float32)
    behind = by_sample(length_m * (_OVERSAMPLING * RATE_HZ / SPEED_OF_SOUND_M_S), count)
    whole = np.ceil(behind)
    index = np.arange(0, len(fine), _OVERSAMPLING) - whole.astype(np.intp)
    sound = fine.take(index, mode="wrap") + (whole - behind) * slope.take(index, mode="wrap")
    arrived: Floats = sound * (ray.strength / length_m[:-1]).repeat(STEP)[:count]
    return arrived
