"""One rendered flight, judged by both methods under honest GPS and under each attack."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ...checks.report import Testimony
from ...witnesses.earth import Array
from ...witnesses.ground_track import Finding, GroundTrack, Pose
from ...witnesses.ground_track.odometry import Step, View, measure
from ..workers import generator
from . import visas
from .flights import DURATION_S, TIMES_S, Condition, Flight, fly, gps_error_m, moved
from .scenery import LENS, Camera, Land, Shore, Surface, Water
from .stills import land_of

DRAWS = 4
"""Of honest GPS errors for each flight, and of the target's attack."""
_EXPOSURE_S = 0.002
_LONGEST_EXPOSURE_S = 0.02


@dataclass(frozen=True)
class Attack:
    """An offset in a random direction, which begins near the middle of the flight."""

    offset_m: float
    over_s: float = 0.0

    def __str__(self) -> str:
        return f"{self.offset_m:g} m " + (f"over {self.over_s:g} s" if self.over_s else "at once")

    def errors_m(self, rng: Generator) -> Array:
        """Return the offset at each picture."""
        start_s, bearing = rng.uniform(0.4, 0.5) * DURATION_S, rng.uniform(0, math.tau)
        share = np.clip((TIMES_S - start_s) / max(self.over_s, 1e-9), 0, 1)
        return self.offset_m * np.outer(share, [math.cos(bearing), math.sin(bearing)])


HONEST, TARGET = Attack(0), Attack(1.25)
ATTACKS = (
    *(Attack(0.75), TARGET, Attack(2.5), Attack(10)),
    *(Attack(1.25, 3), Attack(2.5, 3), Attack(2.5, 10), Attack(5, 10)),
)


@dataclass(frozen=True, eq=False)
class Trial:
    """One run of GPS beside one flight's pictures."""

    flight: str
    attack: Attack
    finding: Finding
    paper_errors_m: Array

    @property
    def alarm(self) -> bool:
        """Whether the witness disagreed at any time in the flight."""
        return self.finding.testimony is Testimony.DISAGREES


def flight_trials(
    stills: tuple[Path, ...], seed: int, condition: Condition, index: int
) -> list[Trial]:
    """Render a flight once, since the camera's steps do not depend on GPS."""
    rng = generator(seed, condition.name, index)
    flight = fly(condition, rng)
    steps, alike = film(land_of(stills), condition, flight, rng)
    trials = []
    for attack in (*[HONEST] * DRAWS, *[TARGET] * (DRAWS - 1), *ATTACKS):
        errors_m = gps_error_m(rng, condition.gps_factor) + attack.errors_m(rng)
        poses = moved(flight.believed, errors_m)
        paper_m = visas.worst_error_m(alike, np.array([(at.north_m, at.east_m) for at in poses]))
        trials.append(Trial(f"{condition.name} {index}", attack, _judge(steps, poses), paper_m))
    return trials


def camera_for(land: Land, condition: Condition, rng: Generator) -> Camera:
    """Return a camera over the condition's surface. Trees are lower where the drone is."""
    surface: Surface = land
    if condition.surface != "land":
        contrast = 1 if condition.surface == "calm" else rng.uniform(5, 20)
        water = Water(rng, math.exp(rng.uniform(math.log(0.5), math.log(5))), contrast)
        surface = Shore(land, water) if condition.surface == "shore" else water
    relief_m = min(8, 0.3 * (condition.end_height_m or condition.height_m)) * (surface is land)
    light = min(condition.light * _exposure_s(condition) / _EXPOSURE_S, 1)
    return Camera(surface, rng, relief_m=relief_m, light=light)


def film(
    land: Land, condition: Condition, flight: Flight, rng: Generator
) -> tuple[list[Step | None], Array]:
    """Return what each method makes of a flight's pictures."""
    camera, smears_m = (
        camera_for(land, condition, rng),
        flight.velocity_m_s * _exposure_s(condition),
    )
    pictures = list(map(camera.picture, flight.true, smears_m))
    views = [View.of(*shot, LENS) for shot in zip(pictures, flight.believed, strict=True)]
    steps = [measure(one, other) if one and other else None for one, other in pairwise(views)]
    return steps, visas.correlations(pictures)


def _exposure_s(condition: Condition) -> float:
    return min(_EXPOSURE_S / condition.light, _LONGEST_EXPOSURE_S)


def _judge(steps: list[Step | None], poses: list[Pose]) -> Finding:
    track = GroundTrack(LENS)
    for step, (start, end) in zip(steps, pairwise(poses), strict=True):
        if step:
            track.add_step(replace(step, start=start, end=end))
        if (finding := track.finding(end.time_s)).offset:
            break
    return finding
