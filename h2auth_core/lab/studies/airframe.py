"""The airframe's number beside the paper's, on real logs, and the network on simulated traffic."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, permutations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.stats import skew

from ...errors import H2AuthError
from ...witnesses.airframe import Number, Readings, bias_of
from ...witnesses.airframe.bias import MIN_REST_S
from ...witnesses.airframe.traffic import inputs_of
from ...witnesses.earth import Array
from ..bench import Bench
from ..figures import count, table
from ..link_traffic import COLUMNS, KINDS, NORMAL, simulated_table
from ..traffic import fit, held_out, train
from ..workers import generator

if TYPE_CHECKING:
    from ...drone.flight_log import FlightLog

FOLDER = Path("licensed/imu")
FLIGHTS = 600
_LEAST_FLIGHTS = 24
_STRETCH_S = MIN_REST_S
_PAPER_ROUNDINGS: dict[str, Callable[[Array], Array]] = {
    "Paper: all statistics, to 1": lambda statistics: statistics.round(),
    "Paper: means, to 0.01": lambda statistics: statistics[0].round(2),
    "Paper: means, to 0.1": lambda statistics: statistics[0].round(1),
}
"""The paper does not say how its statistics become a number, so several ways are tried."""
_SLOPE_DEG = 3


def airframe(bench: Bench) -> Iterator[str]:
    """Measure what three logs can show."""
    if paths := sorted((bench.corpus / FOLDER).glob("*.ulg")) if bench.corpus else []:
        from ...drone.flight_log import FlightLog

        logs = [FlightLog.read(path) for path in paths]
        yield _numbers(logs)
        yield _calibrations(logs)
    else:
        yield f"The study of airframes' numbers needs a corpus with logs in {FOLDER}.\n"
    yield _traffic(bench)


def _stretches(log: "FlightLog") -> list[Readings]:
    """Cut a log into stretches, of which those at rest are kept."""
    times_s, values = log.readings.times_s, log.readings.values
    index = (times_s - times_s[0]) // _STRETCH_S
    kept = []
    for each in np.unique(index):
        stretch = Readings(times_s[index == each], values[index == each])
        with suppress(H2AuthError):
            bias_of(stretch, log.corrections[0])
            kept.append(stretch)
    return kept


def _sloped(readings: Readings) -> Readings:
    """Stand the airframe on a slope: gravity turns, and a gyroscope's bias does not."""
    turn = Rotation.from_euler("x", _SLOPE_DEG, degrees=True)
    values = np.hstack([readings.values[:, :3], turn.apply(readings.values[:, 3:])])
    return Readings(readings.times_s, values)


def _paper_statistics(readings: Readings) -> Array:
    """Return each axis's mean, deviation, variance, skewness and 95 % confidence interval."""
    values = readings.values
    spread = values.std(axis=0, ddof=1)
    interval = 1.96 * spread / np.sqrt(len(values))
    return np.array([values.mean(axis=0), spread, spread**2, skew(values), interval])


def _numbers(logs: Sequence["FlightLog"]) -> str:
    """Enrol each log's first stretch, and present every later one of every log."""
    cut = [(log.corrections[0], _stretches(log)) for log in logs]
    own = [(fix, parts[0], fix, later) for fix, parts in cut for later in parts[1:]]
    others = [
        (fix, parts[0], other_fix, later)
        for (fix, parts), (other_fix, other_parts) in permutations(cut, 2)
        for later in other_parts[1:]
    ]
    cases = {
        "The same board, later in its log": own,
        f"The same, on a simulated slope of {_SLOPE_DEG}°": [
            (*case[:3], _sloped(case[3])) for case in own
        ],
        "Another board": others,
    }
    rows = []
    for name, pairs in cases.items():
        distances = [
            Number.of(bias_of(first, fix)).distance(bias_of(later, later_fix))
            for fix, first, later_fix, later in pairs
        ]
        papers = [
            np.array([_paper_statistics(pair[1]), _paper_statistics(pair[3])]) for pair in pairs
        ]
        rows.append(
            [
                name,
                count([distance <= 1 for distance in distances]),
                _span(distances),
                *(
                    count([np.array_equal(rounded(one), rounded(other)) for one, other in papers])
                    for rounded in _PAPER_ROUNDINGS.values()
                ),
            ]
        )
    header = "Reading", "Same number", "Distance, in tolerances"
    return table("Airframe: real logs", (*header, *_PAPER_ROUNDINGS), rows)


def _calibrations(logs: Sequence["FlightLog"]) -> str:
    """Use the calibrations in the logs, which were made at another time, and cover more chips."""
    stored = [
        [np.concatenate([fix.gyro_offsets, fix.accel_offsets]) for fix in log.corrections]
        for log in logs
    ]
    since = [
        Number.of(biases[0]).distance(bias_of(log.readings, log.corrections[0]))
        for biases, log in zip(stored, logs, strict=True)
    ]
    chips = [bias for biases in stored for bias in biases]
    between = [Number.of(one).distance(other) for one, other in combinations(chips, 2)]
    rows = [
        [name, count([each <= 1 for each in found]), _span(found)]
        for name, found in (
            ("A log against its own calibration", since),
            (f"Each two of {len(chips)} IMUs' calibrations", between),
        )
    ]
    return table(
        "Airframe: stored calibrations", ("Pair", "Same number", "Distance, in tolerances"), rows
    )


def _span(values: Sequence[float]) -> str:
    return f"{min(values):.2f} to {max(values):.2f}" if values else ""


def _traffic(bench: Bench) -> str:
    flights = max(round(FLIGHTS * bench.scale), _LEAST_FLIGHTS)
    rows = simulated_table(generator(bench.seed, "traffic", 0), flights)
    kinds = np.array(rows.texts("label"))
    abnormal = kinds != NORMAL
    tested = held_out(abnormal, rows.texts("flight"))
    alarms = [
        train(rows, COLUMNS, abnormal, tested, airframe_column=column, seed=bench.seed).alarms
        for column in (None, "airframe")
    ]
    # The paper appends the number as one more quantity.
    quantities = [
        float(int.from_bytes(Number.parse(text).words)) for text in rows.texts("airframe")
    ]
    inputs = np.column_stack([inputs_of(rows.numbers(COLUMNS), None, ()), quantities])
    alarms.insert(1, fit(inputs[~tested], abnormal[~tested], bench.seed)(inputs[tested])[:, 0] > 0)
    return table(
        "Airframe: alarms on simulated link traffic",
        ("Traffic", "Without the number", "Paper: the number as a quantity", "As known or unknown"),
        [
            [name, *(count(each[kinds[tested] == kind].tolist()) for each in alarms)]
            for kind, name in KINDS.items()
        ],
    )
