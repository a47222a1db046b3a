"""The drone's own microphone, and what it reports with a recording."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..audio.microphone import Microphone, StreamMicrophone, opened
from ..audio.recording import Recording
from ..audio.source import Source
from ..checks.level import MAX_EXCESS_DB, weighted_level_db
from ..checks.quantities.following import BLADE_PASS_RANGE_HZ
from ..checks.report import Report, RotorSpeeds
from .calibration import MAX_BLADES, Calibration
from .errors import CalibrationError, FlightError

if TYPE_CHECKING:
    from .rotors import Rotors, Trace

_LOGGER = logging.getLogger(__name__)

CALIBRATION_PARTS = 5
PART_S = 2.0
"""About as long as a first attempt, so that the parts vary as attempts will."""
MAX_CLIPPED_SHARE = 0.001
"""A microphone that clips in a hover would not show a louder sound beside it."""

_NEAR_FULL_SCALE = 0.95

NewMicrophone = Callable[[], Microphone]


def microphone_at(name: str) -> NewMicrophone:
    """Return a maker of microphones for an ALSA device, such as `default`, or a stream's URL."""
    return partial(StreamMicrophone.at, Source.named(name))


def record(
    microphone: Microphone, rotors: "Rotors | None", duration_s: float
) -> Awaitable[tuple[Recording, float, "Trace | None"]]:
    """Record from this call on. Gives the sound at its native rate, its level and the rotors."""
    pending, start = microphone.record(duration_s), asyncio.get_running_loop().time()

    async def measured() -> tuple[Recording, float, "Trace | None"]:
        recording = await pending
        trace = rotors.trace(start, duration_s) if rotors else None
        if trace and not trace.turns_hz.size:
            raise FlightError("the flight controller reports no turning rotor")
        return recording, await asyncio.to_thread(weighted_level_db, recording), trace

    return measured()


def report_on(
    level_db: float, trace: "Trace | None", calibration: Calibration, *, with_speeds: bool
) -> Report:
    """Say what level was to be expected, and add the rotors' speeds if they are wanted and fit."""
    if trace is None:
        return Report(level_db, calibration.level_db)
    blade_pass_hz = trace.turns_hz * np.float32(calibration.blades)
    expected_db = calibration.expected_level_db(float(blade_pass_hz.mean()))
    if with_speeds and not trace.shortfall:
        return Report(level_db, expected_db, RotorSpeeds(blade_pass_hz, trace.rate_hz))
    if with_speeds:
        _LOGGER.warning("%s", trace.shortfall)
    return Report(level_db, expected_db)


async def calibrate(
    new_microphone: NewMicrophone, rotors: "Rotors | None" = None, *, blades: int = 2
) -> Calibration:
    """Listen to a steady hover in a quiet place."""
    if not 1 <= blades <= MAX_BLADES:
        raise CalibrationError(f"a propeller has 1 to {MAX_BLADES} blades")
    if rotors:
        await rotors.start()
    async with opened(new_microphone()) as microphone:
        parts = [await record(microphone, rotors, PART_S) for _ in range(CALIBRATION_PARTS)]
    samples = np.concatenate([recording.samples for recording, _, _ in parts])
    if np.mean(np.abs(samples) > _NEAR_FULL_SCALE) > MAX_CLIPPED_SHARE:
        raise CalibrationError("the microphone clips: lower its gain")
    levels_db = [level_db for _, level_db, _ in parts]
    if (spread_db := np.ptp(levels_db)) > MAX_EXCESS_DB:
        raise CalibrationError(
            f"the level varied by {spread_db:.1f} dB: hover steadily, in a quiet place"
        )
    level_db = round(float(np.median(levels_db)), 2)
    if not rotors:
        return Calibration(level_db, None, blades)
    blade_pass_hz = blades * np.median([trace.turns_hz.mean() for _, _, trace in parts if trace])
    if not BLADE_PASS_RANGE_HZ[0] <= blade_pass_hz <= BLADE_PASS_RANGE_HZ[1]:
        raise CalibrationError(
            f"the telemetry has {blade_pass_hz:.0f} blades pass a second, which no drone does:"
            " set the motors' number of poles in the autopilot"
        )
    return Calibration(level_db, round(float(blade_pass_hz), 2), blades)
