"""Single attempts before `liveness`: whom it accuses, and what it has learnt to go by."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from numpy.random import Generator

from ...checks.judge import judge
from ...checks.liveness import THRESHOLD
from ...checks.policy import DEFAULT_POLICY
from ...checks.verdict import Reason, Verdict
from ...simulator.conditions import Conditions
from ...simulator.loudspeakers import Loudspeaker
from ...simulator.signals import RATE_HZ, recorded
from ...simulator.sources import Flight, Source
from ..bench import Bench
from ..corpus import load_corpus
from ..figures import count, rate, table
from ..pairs import RealPair, genuine_attempts
from ..sampling import measured_loudspeaker
from ..trials import Setup, single_attempt

_ATTEMPTS = 500
_CONTROLS = 150
_ALARMS = (Reason.LOUDSPEAKER, Reason.TOO_LOUD)
_PERFECT = Loudspeaker(bass_hz=1, resonances=(), drive=1e-3, equalised=False, delay_s=0.02)

Kind = Callable[[Generator, Path | None], Loudspeaker]


def loudspeakers(bench: Bench) -> Iterator[str]:
    """Count false alarms, and run the controls."""
    plain = bench.setup("loudspeakers")
    cases = (
        ("`genuine`", plain, "genuine"),
        ("`porch-music`", plain, "porch-music"),
        ("`loud-street`", plain, "loud-street"),
        ("`genuine`, synthetic rotors", replace(plain, synthetic=True), "genuine"),
    )
    header = ("Scene", "Accepted", "Called `loudspeaker`", "Called `too_loud`")
    yield table("Live drones", header, (_live_row(bench, *case) for case in cases))
    columns = ("Loudspeaker", "In the drone's place", "In one channel of a real pair")
    rows = [_control_row(bench, name, kind) for name, kind in _KINDS.items()]
    as_genuine = _failures(_verdicts(bench, replace(plain, vary=_transparent), "relay-ground"))
    rows.append(["A relay with perfect parts and no second path", as_genuine, ""])
    yield table("Attempts that fail `liveness`, with nothing else changed", columns, rows)


def _live_row(bench: Bench, name: str, setup: Setup, scene: str) -> list[str]:
    work = partial(single_attempt, bench.models, setup, scene)
    drones, verdicts = zip(*bench.workers.map(work, bench.indices(_ATTEMPTS), scene), strict=True)
    alarms = (rate([each.reason is alarm for each in verdicts], drones) for alarm in _ALARMS)
    return [name, count([each.accepted for each in verdicts]), *alarms]


def _verdicts(bench: Bench, setup: Setup, scene: str) -> list[Verdict]:
    work = partial(single_attempt, bench.models, setup, scene)
    return [each for _, each in bench.workers.map(work, bench.indices(_CONTROLS), "controls")]


def _failures(verdicts: Sequence[Verdict]) -> str:
    scores = [each.checks["liveness"].score for each in verdicts]
    return count([score < THRESHOLD for score in scores if score is not None])


def _control_row(bench: Bench, name: str, kind: Kind) -> list[str]:
    setup = replace(bench.setup("loudspeakers"), vary=partial(_flown, kind, bench.corpus))
    cuts = genuine_attempts([*load_corpus(bench.corpus).pairs, *bench.pairs])
    work = partial(_replayed, bench.models, bench.setup("replays"), kind)
    real = bench.workers.map(work, list(enumerate(cuts)), "real pairs")
    return [name, _failures(_verdicts(bench, setup, "genuine")), _failures(real)]


def _replayed(models: Path, setup: Setup, kind: Kind, job: tuple[int, RealPair]) -> Verdict:
    index, pair = job
    loudspeaker = kind(setup.draw(index)[0], setup.corpus)
    played = recorded(loudspeaker.play(pair.verifier.resampled(RATE_HZ).samples))
    return judge(pair.drone, played, policy=replace(DEFAULT_POLICY, models=models))


def _perfect(*_: object) -> Loudspeaker:
    return _PERFECT


def _pocket(rng: Generator, _: Path | None) -> Loudspeaker:
    return Loudspeaker.pocket(rng)


def _portable(rng: Generator, _: Path | None) -> Loudspeaker:
    return Loudspeaker.portable(rng)


def _measured(rng: Generator, corpus: Path | None) -> Loudspeaker:
    material = load_corpus(corpus).testing
    return measured_loudspeaker(rng, material) if material.loudspeakers else Loudspeaker.draw(rng)


_KINDS: dict[str, Kind] = {
    "A perfect one": _perfect,
    "Pocket": _pocket,
    "Portable": _portable,
    "Measured cabinet": _measured,
}


@dataclass(frozen=True)
class _Played:
    """A drone whose sound leaves it through a loudspeaker, which flies as the drone would."""

    source: Source
    loudspeaker: Loudspeaker

    def fly(self, rng: Generator, count: int, flights: int) -> list[Flight]:
        flown = self.source.fly(rng, count, flights)
        return [each.through(self.loudspeaker.play(each.far)) for each in flown]


def _flown(kind: Kind, corpus: Path | None, rng: Generator, conditions: Conditions) -> Conditions:
    return replace(conditions, source=_Played(conditions.source, kind(rng.spawn(1)[0], corpus)))


def _transparent(_: Generator, conditions: Conditions) -> Conditions:
    """Run through all of a relay's code, but leave the sound as a live drone's would be."""
    relay = replace(
        conditions.relay,
        loudspeaker=_PERFECT,
        distance_m=1e-3,
        sway_m_s=0,
        site=conditions.yard,
        microphone_bass_hz=1,
        microphone_resonances=(),
    )
    return replace(conditions, relay=relay)
