"""Pairs of real recordings that were made at the same time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from ..audio.recording import Recording
from ..checks.judge import MAX_JUDGED_S
from ..checks.pair_folder import DRONE_FILE, REPORT_FILE, VERIFIER_FILE
from ..checks.policy import DEFAULT_POLICY
from ..checks.report import Report
from ..errors import H2AuthError

CUT_S = 3.0
STEP_S = 1.0


@dataclass(frozen=True)
class RealPair:
    """Two microphones that heard one drone, aligned as closely as `judge` needs."""

    name: str
    drone: Recording
    verifier: Recording
    report: Report | None = None

    @property
    def is_long(self) -> bool:
        """Whether this is a session to cut attempts from, and not a single attempt."""
        return min(self.drone.duration_s, self.verifier.duration_s) > MAX_JUDGED_S

    def cuts(self, *, simultaneous: bool) -> Iterator["RealPair"]:
        """Yield every pair of cuts from one moment, or from two moments that do not overlap."""
        shorter_s = min(self.drone.duration_s, self.verifier.duration_s)
        # The longer recording keeps its surplus, since the lag may lie anywhere within it.
        drone_s, verifier_s = (
            CUT_S + side.duration_s - shorter_s for side in (self.drone, self.verifier)
        )
        apart_s = max(drone_s, verifier_s) + DEFAULT_POLICY.slack_s
        starts_s = np.arange(0, shorter_s - CUT_S + 1e-6, STEP_S).tolist()
        for first_s, second_s in product(starts_s, repeat=2):
            if first_s == second_s if simultaneous else abs(first_s - second_s) >= apart_s:
                yield RealPair(
                    self.name,
                    self.drone.cut(first_s, drone_s),
                    self.verifier.cut(second_s, verifier_s),
                )


def genuine_attempts(pairs: Sequence[RealPair]) -> list[RealPair]:
    """Return each single attempt as it is, and the simultaneous cuts of each long pair."""
    return [
        cut for pair in pairs for cut in (pair.cuts(simultaneous=True) if pair.is_long else [pair])
    ]


def impostor_attempts(pairs: Sequence[RealPair]) -> list[RealPair]:
    """Cross the moments of each long pair, and each single attempt with the next one."""
    singles = [pair for pair in pairs if not pair.is_long]
    crossed = [replace(pair, verifier=other.verifier) for pair, other in pairwise(singles)]
    return crossed + [
        cut for pair in pairs if pair.is_long for cut in pair.cuts(simultaneous=False)
    ]


def load_pairs(folder: Path) -> list[RealPair]:
    """Read each folder within `folder` that holds a drone's and a verifier's file of any type."""
    drone_files, verifier_files = (f"{Path(name).stem}.*" for name in (DRONE_FILE, VERIFIER_FILE))
    pairs = []
    for drone in sorted(folder.rglob(drone_files)):
        if (verifier := min(drone.parent.glob(verifier_files), default=None)) is None:
            raise H2AuthError(f"{drone} has no {verifier_files} beside it")
        report = drone.with_name(REPORT_FILE)
        pairs.append(
            RealPair(
                drone.parent.name,
                Recording.from_file(drone),
                Recording.from_file(verifier),
                Report.load(report) if report.exists() else None,
            )
        )
    if not pairs:
        raise H2AuthError(f"{folder} holds no pair of {drone_files} and {verifier_files} files")
    return pairs
