"""The ground track beside VISAS, on flights rendered over real stills, and on those stills."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ...checks.report import Testimony
from ...witnesses.ground_track import Lens
from ...witnesses.ground_track.photos import Photo, follow
from ..aerial import visas
from ..aerial.flights import Condition
from ..aerial.stills import FOLDER, HEIGHT_M, flight_lines
from ..aerial.trials import ATTACKS, HONEST, TARGET, Attack, Trial, flight_trials
from ..bench import Bench
from ..figures import count, percent, rate, table

FLIGHTS = 25
USUAL = (
    Condition("Hover at 6 m", 6, 0),
    Condition("Approach from 30 m and 5 m/s to a hover at 6 m", 30, 5, end_height_m=6),
    Condition("15 m, 5 m/s", 15, 5),
    Condition("50 m, 4 km/h, gimbal, as in the paper", 50, 1.1, gimbal=True),
    Condition("100 m, 4 km/h, gimbal, as in the paper", 100, 1.1, gimbal=True),
    Condition("50 m, 5 m/s", 50, 5),
    Condition("100 m, 5 m/s", 100, 5),
    Condition("50 m, 10 m/s", 50, 10),
    Condition("50 m, 5 m/s, 10 % light", 50, 5, light=0.1),
    Condition("50 m, 5 m/s, 1 % light", 50, 5, light=0.01),
)
HARD = (
    Condition("50 m, 20 m/s", 50, 20),
    Condition("50 m, 5 m/s, 0.1 % light", 50, 5, light=0.001),
    Condition("30 m, 5 m/s, ground 10 m off, no rangefinder", 30, 5, ground_error_m=10),
    Condition("50 m, 5 m/s, GPS twice as bad as it says", 50, 5, gps_factor=2),
    Condition("30 m, 5 m/s, along a shore", 30, 5, surface="shore"),
    Condition("30 m, 5 m/s, calm water", 30, 5, surface="calm"),
    Condition("30 m, 5 m/s, waves", 30, 5, surface="waves"),
    Condition("100 m, 5 m/s, waves", 100, 5, surface="waves"),
)
_COLUMNS = (
    *("Flight", "False alarms", "Cannot tell", "1.25 m caught"),
    *("Paper: false alarms at 4 m", "Paper: 1.25 m caught at 1 %"),
)


def ground_track(bench: Bench) -> Iterator[str]:
    """Fly over the last line of stills. The thresholds were chosen over the first."""
    if not (lines := flight_lines(bench.corpus) if bench.corpus else []):
        yield f"The ground track's study needs a corpus with photographs in {FOLDER}.\n"
        return
    stills = tuple(photo.path for photo in lines[-1])
    flights = range(max(round(FLIGHTS * bench.scale), 1))
    flown = {}
    for condition in (*USUAL, *HARD):
        work = partial(flight_trials, stills, bench.seed, condition)
        jobs = bench.workers.map(work, flights, condition.name)
        flown[condition] = [trial for job in jobs for trial in job]
    usual = [flown[condition] for condition in USUAL]
    rows = [_row(condition.name, [flown[condition]]) for condition in USUAL]
    yield table("Ground track: usual flights", _COLUMNS, [*rows, _row("All", usual)])
    rows = [_row(condition.name, [flown[condition]]) for condition in HARD]
    yield table("Ground track: hard flights", _COLUMNS, rows)
    yield table(
        "Ground track: offsets in the usual flights",
        ("Offset", "Alarms, with a 95 % interval", "Paper, at 1 % false alarms"),
        [_offset_row(attack, usual) for attack in (HONEST, *ATTACKS)],
    )
    yield table(
        "Ground track: the real photographs and their real GPS",
        ("Line", "Turned by", "Steps seen", "Camera less GPS, in metres", "Finding"),
        [_real_row(line, turn_deg) for line in lines for turn_deg in (0, 180)],
    )


def _under(attack: Attack, conditions: Sequence[Sequence[Trial]]) -> list[Trial]:
    return [trial for trials in conditions for trial in trials if trial.attack == attack]


def _paper_alarms(attack: Attack, conditions: Sequence[Sequence[Trial]]) -> list[bool]:
    """Favour the paper: each condition's own honest flights set its threshold and its reduction."""
    alarms = []
    for trials in conditions:
        honest, attacked = (
            np.array([trial.paper_errors_m for trial in _under(each, [trials])])
            for each in (HONEST, attack)
        )
        thresholds_m = np.quantile(honest, 0.99, axis=0)
        alarms += (attacked > thresholds_m)[:, thresholds_m.argmin()].tolist()
    return alarms


def _row(name: str, conditions: Sequence[Sequence[Trial]]) -> list[str]:
    honest = _under(HONEST, conditions)
    return [
        name,
        count([trial.alarm for trial in honest]),
        count([trial.finding.testimony is Testimony.CANNOT_TELL for trial in honest]),
        count([trial.alarm for trial in _under(TARGET, conditions)]),
        count([trial.paper_errors_m.min() > visas.ALARM_M for trial in honest]),
        count(_paper_alarms(TARGET, conditions)),
    ]


def _offset_row(attack: Attack, conditions: Sequence[Sequence[Trial]]) -> list[str]:
    trials = _under(attack, conditions)
    return [
        "None" if attack == HONEST else str(attack),
        rate([trial.alarm for trial in trials], [trial.flight for trial in trials]),
        percent(float(np.mean(_paper_alarms(attack, conditions)))),
    ]


def _real_row(photos: Sequence[Photo], turn_deg: float) -> list[str]:
    steps, finding = follow(photos, Lens(photos[0].view_deg or 80, turn_deg), HEIGHT_M)
    return [
        f"{photos[0].path.stem} to {photos[-1].path.stem}",
        f"{turn_deg}°",
        count([step is not None for step in steps]),
        ", ".join(f"{np.hypot(*step.seen_m - step.gps_m):.1f}" for step in steps if step),
        f"`{finding.testimony}`",
    ]
