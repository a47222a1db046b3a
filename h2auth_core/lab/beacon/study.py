"""`h2auth bench beacon`: the tables of docs/beacon.md."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from ...checks.beacon import DEFAULT_RANGE_M
from ...checks.verdict import Reason
from ...simulator.beacon import DOOR_LISTENER, OWN_SPEAKER_DB
from ..bench import Bench
from ..figures import count, table
from ..workers import Result
from . import listening
from .relays import Tactic
from .trials import Measurement, genuine_visit, relay_delay_s, relayed_attempt

_TARGET_M = 0.5
_BEYOND_M = 1.0


def study(bench: Bench) -> Iterator[str]:
    """Measure the distance, what relays achieve, and how well the beacon is heard."""
    for part in (distances, relays, delays, levels, false_beacons, bearings, copies, late_copies):
        yield part(bench)


def distances(bench: Bench) -> str:
    """Compare the measured distance with the one at which the drone hovers."""
    rows = []
    setup = bench.setup("beacon-distance")
    for distance_m, synthetic, visits in (
        (5, False, 300),
        (5, True, 300),
        (3, False, 50),
        (9, False, 50),
    ):
        work = partial(genuine_visit, replace(setup, synthetic=synthetic), distance_m)
        made = _run(bench, work, visits)
        matched = [visit for visit in made if any(each.matched for each in visit)]
        errors_m = np.abs(np.array(_distances([each[-1] for each in matched])) - distance_m)
        rows.append(
            [
                f"{distance_m} m, {'synthetic' if synthetic or not bench.corpus else 'recorded'}",
                count([bool(_distances(visit[:1])) for visit in made if visit[0].matched]),
                count([bool(_distances(visit[-1:])) for visit in matched]),
                *_quantiles(errors_m.tolist(), (0.5, 0.95, 1), "{:.2f} m"),
                count((errors_m > _TARGET_M).tolist()),
            ]
        )
    header = ("Drone", "Measured at once", "Within the visit", "Median error", "95 %", "Worst")
    return table("Distance", (*header, f"Over {_TARGET_M:g} m"), rows)


def relays(bench: Bench) -> str:
    """Let relays try from just beyond the range."""
    rows = []
    seeming_m = DEFAULT_RANGE_M + _BEYOND_M
    for tactic in Tactic:
        made = _relayed(bench, tactic, relay_delay_s(seeming_m), 200)
        scores = [each.result.score for each in made if each.result.score is not None]
        too_far = [each.reason is Reason.TOO_FAR and not each.result.passed for each in made]
        rows.append(
            [
                tactic.value,
                count([each.matched for each in made]),
                count([bool(each.result.passed) for each in made]),
                count(too_far),
                *_quantiles(scores, (0,), "{:.2f} m"),
            ]
        )
    header = ("Relay", "Pass `match`", "Pass `beacon`", "Called `too_far`", "Least distance")
    return table(f"Attempts by relays that seem {seeming_m:g} m away", header, rows)


def delays(bench: Bench) -> str:
    """Find how slow a relay may be."""
    rows = []
    for delay_ms in (10, 56, 57, 58, 60):
        made = _relayed(bench, Tactic.FLAT, delay_ms / 1000, 20)
        passed = count([bool(each.result.passed) for each in made])
        rows.append([f"{delay_ms} ms", *_quantiles(_distances(made), (0.5,), "{:.1f} m"), passed])
    header = ("Delay, both ways together", "Seems", "Attempts that pass `beacon`")
    return table(f"Faster relays, at a range of {DEFAULT_RANGE_M:g} m", header, rows)


def levels(bench: Bench) -> str:
    """Find how loud the speaker must be."""
    rows = []
    for distance_m, speed_m_s in ((3, 0), (5, 0), (7, 0), (10, 0), (15, 0), (5, 1), (5, 1.5)):
        work = partial(listening.least_level_db, bench.seed, distance_m, speed_m_s)
        levels_db = _run(bench, work, 60)
        shown = _quantiles(levels_db, (0.5, 0.95), "{:.0f} dB")
        never = count([level_db == listening.LEVELS_DB[1] for level_db in levels_db])
        rows.append([f"{distance_m} m", f"{speed_m_s:g} m/s", *shown, never])
    header = ("Distance", "Drift", "Heard half the time", "Heard 95 % of the time", "Never heard")
    return table("Speaker level at 1 m", header, rows)


def false_beacons(bench: Bench) -> str:
    """Count detections of a code that was never played."""
    rows = []
    for distraction in listening.Distraction:
        work = partial(listening.is_falsely_heard, bench.seed, distraction)
        rows.append([distraction.value, count(_run(bench, work, 500))])
    return table("False detections", ("Recording", "Heard"), rows)


def bearings(bench: Bench) -> str:
    """Measure the bearing's error."""
    rows = []
    for distance_m in (5, 10):
        work = partial(listening.bearing_error_deg, bench.seed, distance_m)
        found = _run(bench, work, 100)
        errors_deg = [each for each in found if each is not None]
        heard = count([each is not None for each in found])
        rows.append([f"{distance_m} m", heard, *_quantiles(errors_deg, (0.5, 0.95, 1), "{:.1f}°")])
    return table("Bearing", ("Distance", "Heard", "Median error", "95 %", "Worst"), rows)


def copies(bench: Bench) -> str:
    """Count how often the drone notices a second source, and how often it imagines one."""
    rows = []
    for copy_db, trials in ((None, 300), (-6, 40), (0, 40), (10, 40), (20, 40)):
        row = ["None, only echoes" if copy_db is None else f"{copy_db:+} dB"]
        for array in (False, True):
            work = partial(listening.is_second_source, bench.seed, copy_db, array=array)
            row.append(count(_run(bench, work, trials)))
        rows.append(row)
    return table("Second sources noticed", ("Copy", "One microphone", "Array"), rows)


def late_copies(bench: Bench) -> str:
    """Count how often a loud copy hides the verifier's own beacon from it."""
    rows, headrooms_db = [], (DOOR_LISTENER.headroom_db, 60)
    for copy_db in (10, 15, 20, 30):
        row = [f"{copy_db:+} dB"]
        for headroom_db in headrooms_db:
            work = partial(listening.is_delayed_at_the_door, bench.seed, copy_db, headroom_db)
            row.append(count(_run(bench, work, 40)))
        rows.append(row)
    below_db = (DOOR_LISTENER.track_db + each - OWN_SPEAKER_DB for each in headrooms_db)
    header = ("Copy", *(f"Own beacon at -{each:.0f} dBFS" for each in below_db))
    return table("Late copies that fool the door", header, rows)


def _run(bench: Bench, work: Callable[[int], Result], trials: int) -> list[Result]:
    """Run one row. There are so many rows that a small scale must be allowed to make them tiny."""
    return bench.workers.map(work, range(ceil(trials * bench.scale)), "beacon")


def _relayed(bench: Bench, tactic: Tactic, delay_s: float, attempts: int) -> list[Measurement]:
    work = partial(relayed_attempt, bench.setup(f"beacon-{tactic.name}"), tactic, delay_s)
    return _run(bench, work, attempts)


def _distances(made: Sequence[Measurement]) -> list[float]:
    return [each.result.score for each in made if each.matched and each.result.score is not None]


def _quantiles(values: Sequence[float], shares: Sequence[float], form: str) -> list[str]:
    return [form.format(np.quantile(values, share)) if values else "-" for share in shares]
