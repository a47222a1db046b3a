"""Decoded frames to mono floats."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import cast

import av
import av.filter
import numpy as np
from numpy.typing import NDArray


def mix_down(
    frames: Iterable[av.AudioFrame], *, rate_hz: int | None = None, frame_size: int | None = None
) -> Iterator[av.AudioFrame]:
    """Yield the frames as mono floats, at another rate or in another size if one is given."""
    graph = None
    for frame in chain(frames, [None]):
        if graph is None:
            if frame is None:
                return
            graph = _graph(frame, rate_hz or frame.sample_rate, frame_size)
        graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield cast("av.AudioFrame", graph.pull())


def samples_of(mono: av.AudioFrame) -> NDArray[np.float32]:
    """Return the samples of a frame that was mixed down."""
    # `to_ndarray` would stack and copy them, which takes longer than decoding a packet.
    return np.frombuffer(mono.planes[0], np.float32, mono.samples)


def _graph(first: av.AudioFrame, rate_hz: int, frame_size: int | None) -> av.filter.Graph:
    # `av.AudioResampler` builds this graph too, but with a thread for each core. Those threads
    # stay until the garbage collector finds the graph, which refers to itself.
    graph = av.filter.Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_abuffer(
            sample_rate=first.sample_rate,
            format=first.format,
            layout=first.layout.name,
            time_base=first.time_base,
        ),
        graph.add("aformat", sample_rates=str(rate_hz), sample_fmts="flt", channel_layouts="mono"),
        graph.add("abuffersink"),
    ).configure()
    if frame_size:
        graph.set_audio_frame_size(frame_size)
    return graph
