"""Turn simulated and real attempts into rows of features for training."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..audio.recording import Recording
from ..audio.spectra import Floats
from ..checks.alignment import Aligned
from ..checks.match import Search, search
from ..checks.motion import motion_features
from ..checks.policy import DEFAULT_POLICY
from ..checks.report import RotorSpeeds
from ..checks.rotors import rotor_features
from ..checks.sound import Sound
from ..simulator.scenes import perform
from ..simulator.sources import Airframe
from .corpus import load_corpus
from .pairs import RealPair
from .sampling import idealised, one_of, training_conditions
from .workers import generator

_SCENE_SHARES = {
    "genuine": 0.46,
    "impostor": 0.07,
    "second-drone": 0.07,
    "quiet-noise": 0.07,
    "quiet-at-drone": 0.14,
    "quiet-at-door": 0.19,
}
_DURATION_SHARES = {1.0: 0.05, 1.5: 0.25, 2.0: 0.05, 3.0: 0.48, 5.0: 0.14, 8.0: 0.03}
_WRONG_REPORT_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Example:
    """Each model's input for one attempt."""

    scene: str
    match: Floats
    rotors: Floats
    motion: Floats | None
    wrong_motion: Floats | None = None
    """The same sounds with the rotor speeds of another flight."""


def simulated_example(corpus: Path | None, seed: int, index: int, *, ideal: bool) -> Example:
    """Render an attempt from the corpus's training side."""
    rng = generator(seed, "idealised" if ideal else "training", index)
    scene, duration_s = one_of(rng, _SCENE_SHARES), one_of(rng, _DURATION_SHARES)
    genuine = scene == "genuine"
    conditions = training_conditions(rng, load_corpus(corpus).training, genuine=genuine)
    if ideal:
        conditions = idealised(rng, conditions)
    take = perform(scene, conditions, rng, duration_s=duration_s)
    source = conditions.source
    if not isinstance(source, Airframe) or not source.nudge:
        return real_example(scene, RealPair(scene, take.drone, take.verifier))
    wrong = None
    if genuine and rng.random() < _WRONG_REPORT_SHARE:
        speeds_hz = source.speeds_hz(rng, len(take.drone.samples) + 1)
        wrong = replace(conditions.telemetry, lag_s=0).read(rng, speeds_hz, 0, duration_s)
    return real_example(scene, RealPair(scene, take.drone, take.verifier, take.whole_report), wrong)


def searched(drone: Recording, verifier: Recording) -> tuple[Search, Aligned]:
    """Find the lag of two recordings as `judge` does, and put them side by side."""
    sounds = Sound.of(drone), Sound.of(verifier)
    found = search(*sounds, DEFAULT_POLICY.slack_s)
    return found, Aligned.at(*sounds, found.lag_s)


def real_example(scene: str, attempt: RealPair, wrong: RotorSpeeds | None = None) -> Example:
    """Measure one attempt as `judge` does."""
    found, pair = searched(attempt.drone, attempt.verifier)
    speeds = attempt.report and attempt.report.rotor_speeds
    return Example(
        scene,
        found.features,
        rotor_features(pair, found),
        motion_features(pair, speeds) if speeds else None,
        motion_features(pair, wrong) if wrong else None,
    )
