"""Real sound for training and for testing, kept apart by source."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations
from pathlib import Path
from zlib import crc32

import av
import numpy as np
from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import Floats
from ..simulator.signals import RATE_HZ
from ..table import Table
from .pairs import RealPair

INDEX = "audio.csv"

TRAINABLE = "licensed"
"""Only what lies in this folder may shape a shipped model."""
_QUIET_DB = -50.0
"""Clips are padded with digital silence, which is no background: this trims it off."""

Clips = dict[str, list[Floats]]


@dataclass(frozen=True)
class Material:
    """One side of the split, at the simulator's rate. Without any, the simulator makes its own."""

    drones: Clips = field(default_factory=dict)
    """By group: the clips of one group share a source."""
    backgrounds: Clips = field(default_factory=dict)
    """By label."""
    loudspeakers: Clips = field(default_factory=dict)
    """Impulse responses, by group."""
    outdoors: Clips = field(default_factory=dict)
    """Impulse responses of places, by group."""
    on_board: Clips = field(default_factory=dict)
    """What microphones on flying drones heard, by group. These are among `drones` too."""
    speech: Clips = field(default_factory=dict)
    """By group."""


@dataclass(frozen=True)
class Corpus:
    """What may be trained on, what is tested on, and the real simultaneous microphones."""

    training: Material = field(default_factory=Material)
    testing: Material = field(default_factory=Material)
    pairs: list[RealPair] = field(default_factory=list)
    """Every two microphones that heard one drone at once, both ways round."""
    stereo: list[RealPair] = field(default_factory=list)
    """The two channels of clips, from microphones centimetres apart."""
    replays: list[RealPair] = field(default_factory=list)
    """What was sent to a real loudspeaker as the drone's side, and what a microphone heard."""


@cache
def load_corpus(folder: Path | None) -> Corpus:
    """Read the files that `audio.csv` lists by `path`, `label` and `group`, once per process."""
    corpus = Corpus()
    if folder is None:
        return corpus
    rows = read_index(folder)
    channels = {path: _channels(folder / path) for path, label, _ in rows if label == "drone"}
    # The channels of a stereo clip are two real microphones, so its whole group is kept for that.
    paired = {group for path, _, group in rows if len(channels.get(path, ())) == 2}
    simultaneous = defaultdict(list)
    sent = {group: path for path, label, group in rows if label == "source"}
    for path, label, group in rows:
        side = corpus.training if path.parts[0] == TRAINABLE else corpus.testing
        half = side if crc32(group.encode()) % 2 else corpus.testing
        if path.parent.name == "background":
            half.backgrounds.setdefault(label, []).append(_audible(folder / path))
        elif label == "loudspeaker":
            half.loudspeakers.setdefault(group, []).append(_audible(folder / path))
        elif label == "outdoors":
            corpus.testing.outdoors.setdefault(group, []).append(_audible(folder / path))
        elif label == "on-board":
            clip = _audible(folder / path)
            side.on_board.setdefault(group, []).append(clip)
            side.drones.setdefault(group, []).append(clip)
        elif label == "source" and path.name.startswith("speech"):
            side.speech.setdefault(group, []).append(_audible(folder / path))
        elif label == "replay" and group in sent:
            source, heard = (Recording.from_file(folder / each) for each in (sent[group], path))
            corpus.replays.append(RealPair(path.stem, source, heard))
        elif path.parent.name == "simultaneous":
            simultaneous[group].append(path)
        elif len(channels.get(path, ())) == 2:
            corpus.stereo.append(RealPair(path.stem, channels[path][0], channels[path][1]))
        elif label == "drone" and group not in paired:
            side.drones.setdefault(group, []).append(channels[path][0].samples)
    corpus.pairs.extend(
        RealPair(
            ", ".join(sorted((first.stem, second.stem))), channels[first][0], channels[second][0]
        )
        for paths in simultaneous.values()
        for first, second in permutations(sorted(paths), 2)
    )
    return corpus


def pick(rng: Generator, clips: Clips) -> tuple[str, Floats]:
    """Pick a kind and then one of its clips, so that no kind outweighs the others."""
    kind = sorted(clips)[rng.integers(len(clips))]
    return kind, clips[kind][rng.integers(len(clips[kind]))]


def read_index(folder: Path) -> list[tuple[Path, str, str]]:
    """Return the path, label and group of each row of `audio.csv`."""
    index = Table.read(folder / INDEX)
    paths = map(Path, index.texts("path"))
    return list(zip(paths, index.texts("label"), index.texts("group"), strict=True))


def _channels(path: Path) -> list[Recording]:
    mixed = Recording.from_file(path).resampled(RATE_HZ)
    with av.open(path) as container:
        if container.streams.audio[0].channels != 2:
            return [mixed]
        resampler = av.AudioResampler(format="fltp", rate=RATE_HZ)
        frames = [part for frame in container.decode(audio=0) for part in resampler.resample(frame)]
    return [Recording(row, RATE_HZ) for row in np.hstack([frame.to_ndarray() for frame in frames])]


def _audible(path: Path) -> Floats:
    samples = Recording.from_file(path).resampled(RATE_HZ).samples
    loud = np.flatnonzero(np.abs(samples) >= np.abs(samples).max() * 10 ** (_QUIET_DB / 20))
    return samples[loud[0] : loud[-1] + 1]
