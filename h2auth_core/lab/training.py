"""What `h2auth train` does: make examples, and fit the judge's models to them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ..checks import liveness, match, motion, rotors
from ..checks.verdict import Reason
from ..models.network import Network
from .examples import Example, real_example, simulated_example
from .fitting import fit_committee, fit_linear, stacked
from .liveness.training import fit_liveness
from .pairs import RealPair, genuine_attempts, impostor_attempts
from .workers import Workers

_FINDINGS = {
    "genuine": Reason.VERIFIED,
    "second-drone": Reason.SECOND_DRONE,
    "quiet-at-door": Reason.SECOND_DRONE,
    "quiet-at-drone": Reason.FOREIGN_SOUND,
    "quiet-noise": Reason.FOREIGN_SOUND,
}


def train(
    workers: Workers,
    corpus: Path | None,
    seed: int,
    directory: Path,
    *,
    pairs: Sequence[RealPair],
    count: int,
) -> list[Path]:
    """Write every model that `judge` reads."""
    networks = fit_models(make_examples(workers, corpus, pairs, count=count, seed=seed), seed)
    forest = fit_liveness(workers, corpus, pairs, count=4 * count // 7, seed=seed)
    paths = [network.save(directory, name) for name, network in networks.items()]
    return [*paths, forest.save(directory, liveness.MODEL)]


def make_examples(
    workers: Workers, corpus: Path | None, pairs: Sequence[RealPair], *, count: int, seed: int
) -> list[Example]:
    """Simulate `count` attempts, and add those that real pairs give."""
    examples = []
    for ideal, title in ((False, "rough scenes"), (True, "idealised scenes")):
        work = partial(simulated_example, corpus, seed, ideal=ideal)
        examples += workers.map(work, range(count // 2), title)
    for scene, attempts in (
        ("genuine", genuine_attempts(pairs)),
        ("impostor", impostor_attempts(pairs)),
    ):
        if attempts:
            examples += workers.map(partial(real_example, scene), attempts, f"real {scene} pairs")
    return examples


def fit_models(examples: Sequence[Example], seed: int) -> dict[str, Network]:
    """Return each model by its name."""
    with tqdm(desc="fitting", total=3) as progress:
        plain = [each for each in examples if each.scene in ("genuine", "impostor")]
        matcher = fit_linear(*stacked(((each.match, each.scene == "genuine") for each in plain), 2))
        progress.update()

        # `rotors` is only asked about pairs that match.
        findings = (
            (each.rotors, rotors.FINDINGS.index(_FINDINGS[each.scene]))
            for each in examples
            if each.scene in _FINDINGS and matcher(each.match)[0] >= match.THRESHOLD
        )
        sharing = fit_committee(*stacked(findings, len(rotors.FINDINGS)), seed)
        progress.update()

        reports = [(each.motion, each.scene == "genuine") for each in examples]
        reports += [(each.wrong_motion, False) for each in examples]
        following = fit_committee(*stacked(reports, 2), seed)
        progress.update()
    return {match.MODEL: matcher, rotors.MODEL: sharing, motion.MODEL: following}
