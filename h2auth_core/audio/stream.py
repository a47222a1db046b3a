"""Decodes the audio of a live source, chunk by chunk. All of it blocks."""

import ssl
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from errno import EIO
from typing import Any, Literal

import av
import numpy as np
from numpy.typing import NDArray

from ..errors import MicrophoneError, MicrophoneFault
from .mixdown import mix_down, samples_of
from .source import Source

STALL_S = 5.0
"""How long a stream may send nothing. Some pause for 3 s, and then catch up."""

_OPTIONS = {
    "rtsp_transport": "tcp",
    # With only one kind of track allowed, these bring the first audio in 0.3 s in place of 4 s.
    "probesize": "32",
    "analyzeduration": "0",
    # Neither an address nor a playlist behind it may lead to a local file.
    "protocol_whitelist": "rtsp,rtsps,rtp,rtmp,rtmps,http,https,tcp,tls,udp,crypto",
}
# A battery doorbell may take 10 s to wake. A second of a microphone's 15 is left to find it live.
_FIRST_AUDIO_S = 14.0
# FFmpeg reads a card in its shortest period, which can be a few samples.
_SOUND_CARD_CHUNK = 480


@dataclass(frozen=True)
class Chunk:
    """Mono samples, as one packet held them."""

    samples: NDArray[np.float32]
    rate_hz: int
    timestamp_s: float | None
    codec: str


def options_for(source: Source, media: Literal["audio", "video"]) -> dict[str, str]:
    """Return what FFmpeg needs to open one track of a live source, promptly and safely."""
    options = {**_OPTIONS, "allowed_media_types": media, **source.options}
    # PyAV's wheels bring their own TLS library, which is to trust the same CAs as Python.
    if ca_file := ssl.get_default_verify_paths().cafile:
        options["ca_file"] = ca_file
    # FFmpeg would open every audio track, and a talk-back track takes the speaker from its owner.
    if source.address.startswith("rtsp"):
        options["max_streams"] = "1"
    return options


def read_stream(source: Source) -> Generator[Chunk]:
    """Yield a stream's audio for as long as it lasts, then raise `MicrophoneError`."""
    fault = MicrophoneFault.CANNOT_CONNECT
    cause = "the stream ended"
    options = options_for(source, "audio")
    timeouts_s = _FIRST_AUDIO_S, STALL_S
    try:
        with av.open(source.address, "r", source.format, options, timeout=timeouts_s) as container:
            if not container.streams.audio:
                raise MicrophoneError(MicrophoneFault.NO_AUDIO, "the stream has no audio track")
            track = container.streams.audio[0]
            if track.codec_context is None:
                raise MicrophoneError(MicrophoneFault.NO_AUDIO, "the stream's codec is unknown")
            fault = MicrophoneFault.STALLED
            codec = track.codec_context.codec.canonical_name
            # A sound card loses no samples, and its timestamps are only FFmpeg's guesses.
            stamped = source.format != "alsa"
            frame_size = None if stamped else _SOUND_CARD_CHUNK
            for mono in mix_down(_decoded(track, container.demux(track)), frame_size=frame_size):
                timestamp_s = mono.time if stamped else None
                yield Chunk(samples_of(mono), mono.sample_rate, timestamp_s, codec)
    except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
        fault, cause = MicrophoneFault.INVALID_AUTH, "the stream refused the user or password"
    except av.ExitError:
        waited_s = STALL_S if fault is MicrophoneFault.STALLED else _FIRST_AUDIO_S
        cause = f"the stream sent nothing for {waited_s:.0f} s"
    except av.FFmpegError as error:
        what = "the stream ended" if fault is MicrophoneFault.STALLED else "no stream was found"
        cause = f"{what} ({error.strerror})"
        # FFmpeg has no error of its own for a failed handshake.
        if fault is not MicrophoneFault.STALLED and error.errno == EIO and source.verifies_tls:
            cause = "the TLS handshake failed, so the stream's certificate may not be trusted"
    # PyAV's errors quote the address with its password, so they must not even be our context.
    raise MicrophoneError(fault, cause)


def _decoded(track: av.AudioStream, packets: Iterable[Any]) -> Iterator[av.AudioFrame]:
    for packet in packets:
        # A damaged packet leaves a gap, like a lost one.
        with suppress(av.InvalidDataError):
            yield from track.decode(packet)
