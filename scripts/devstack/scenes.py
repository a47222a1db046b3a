"""The air of a demo: a synthetic drone, or a recording of a real one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from h2auth_core.audio.spectra import Floats
from h2auth_core.errors import H2AuthError
from h2auth_core.lab.corpus import load_corpus, pick
from h2auth_core.simulator import Take, render
from h2auth_core.simulator.conditions import Conditions
from h2auth_core.simulator.recorded_drone import RecordedDrone
from h2auth_core.simulator.scenes import perform
from h2auth_core.simulator.signals import RATE_HZ

SCENE_S = 45.0
"""Long enough for a drone to start and make three attempts on a busy machine."""
_LEAST_CLIP_S = 10
_FLOW_DB = 6.0


def longest_recording(corpus: Path) -> tuple[str, Floats]:
    """Return the group and the sound of the longest clip of a drone that no model was fitted to."""
    drones = load_corpus(corpus).testing.drones
    clips = [(name, clip) for name, group in drones.items() for clip in group]
    if max((len(clip) for _, clip in clips), default=0) < _LEAST_CLIP_S * RATE_HZ:
        raise H2AuthError(f"{corpus} has no test recording of a drone that lasts {_LEAST_CLIP_S} s")
    return max(clips, key=lambda each: len(each[1]))


def air_of(scene: str, seed: int, corpus: Path | None) -> Take:
    """Render a scene for a real stream to carry, which adds the codec and the latency.

    With a corpus, all scenes play its longest recording, and the doorbell runs WebRTC's noise
    suppression and gain control.
    """
    if corpus is None:
        return render(scene, seed=seed, duration_s=SCENE_S, live=True)
    rng = np.random.default_rng(seed)
    porch, backgrounds = Conditions.ordinary(rng), load_corpus(corpus).testing.backgrounds
    doorbell = replace(porch.doorbell, suppressor="webrtc", codec="pcm", clock_ppm=0, latency_s=0)
    conditions = replace(
        porch,
        source=RecordedDrone(longest_recording(corpus)[1]),
        downwash=replace(porch.downwash, flow_db=_FLOW_DB),
        background=pick(rng, backgrounds)[1] if backgrounds else porch.background,
        doorbell=doorbell,
    )
    return perform(scene, conditions, rng, duration_s=SCENE_S)
