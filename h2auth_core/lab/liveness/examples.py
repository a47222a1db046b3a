"""Simulated attempts from the training side, live and relayed, as `judge` lines them up."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...audio.recording import Recording
from ...checks.alignment import Aligned
from ...simulator.relay import Relay
from ...simulator.scenes import perform
from ..corpus import load_corpus
from ..examples import searched
from ..sampling import hovering_conditions, one_of
from ..workers import generator
from .sampling import held_still, overloaded, with_more_variety

RELAYS = ("relay", "relay-clip-on", "relay-ground")

_SCENE_SHARES = {"genuine": 0.52, "relay": 0.1, "relay-clip-on": 0.17, "relay-ground": 0.21}
_DURATION_SHARES = {1.0: 0.03, 1.5: 0.33, 3.0: 0.4, 5.0: 0.22, 8.0: 0.02}
_STILL_SHARE = 0.17
_UNREPORTED_EVERY = 3
_STRONG_SHARE = 0.15
_EQUALISED_SHARE = 0.15
_LOOK_ALIKE_SHARE = 0.15
_OVERLOADED_SHARE = 0.15
_LEAST_LIKENESS = 18.0
"""About what `match` asks for, whichever model it has."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """A pair that matches."""

    scene: str
    pair: Aligned
    reported: bool
    """Whether the drone gave a report, which one that is held in place never does."""
    radio_on: bool

    @property
    def live(self) -> bool:
        """Whether the drone was at the door."""
        return self.scene not in RELAYS


def simulated_attempt(corpus: Path | None, seed: int, index: int) -> Attempt | None:
    """Render an attempt. `liveness` is never asked about one that does not match."""
    rng = generator(seed, "liveness", index)
    scene, duration_s = one_of(rng, _SCENE_SHARES), one_of(rng, _DURATION_SHARES)
    material = load_corpus(corpus).training
    # Nothing about the drone, the porch or the doorbell may depend on whether this is a relay.
    conditions = with_more_variety(rng, hovering_conditions(rng, material))
    relay = Relay.strong(rng) if rng.random() < _STRONG_SHARE else conditions.relay
    if rng.random() < _EQUALISED_SHARE:
        relay = replace(relay, loudspeaker=replace(relay.loudspeaker, equalised=True))
    if rng.random() < _LOOK_ALIKE_SHARE:
        relay = replace(relay, look_alike=True, level_db=rng.uniform(66, 75))
    conditions = replace(conditions, relay=relay)
    if still := scene == "genuine" and rng.random() < _STILL_SHARE:
        conditions = held_still(rng, conditions)
    take = perform(scene, conditions, rng, duration_s=duration_s)
    heard = overloaded(rng, take.drone) if rng.random() < _OVERLOADED_SHARE else take.drone
    pair = matching_pair(heard, take.verifier)
    reported = not still and index % _UNREPORTED_EVERY > 0
    return Attempt(scene, pair, reported, conditions.radio_on) if pair else None


def matching_pair(drone: Recording, verifier: Recording) -> Aligned | None:
    """Return two recordings side by side, if they match."""
    found, pair = searched(drone, verifier)
    return pair if found.curves[:, found.best].sum() >= _LEAST_LIKENESS else None
