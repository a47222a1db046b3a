"""Decodes the audio of a live source, chunk by chunk. All of it blocks."""

import ssl
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import av
import numpy as np
from numpy.typing import NDArray

from ..errors import MicrophoneError, MicrophoneFault
from .source import Source

_OPTIONS = {
    "rtsp_transport": "tcp",
    # These three bring the first audio in 0.3 s in place of 4 s, and leave the video unsent.
    "allowed_media_types": "audio",
    "probesize": "32",
    "analyzeduration": "0",
    # Neither an address nor a playlist behind it may lead to a local file.
    "protocol_whitelist": "rtsp,rtsps,rtp,rtmp,rtmps,http,https,tcp,tls,udp,crypto",
}
# A battery doorbell may take 10 s to wake.
_TIMEOUT_S = 12.0
# FFmpeg reads a card in its shortest period, which can be a few samples.
_SOUND_CARD_CHUNK = 480


@dataclass(frozen=True)
class Chunk:
    """Mono samples, as one packet held them."""

    samples: NDArray[np.float32]
    rate_hz: int
    timestamp_s: float | None
    codec: str


def read_stream(source: Source) -> Generator[Chunk]:
    """Yield a stream's audio for as long as it lasts, then raise `MicrophoneError`."""
    fault = MicrophoneFault.CANNOT_CONNECT
    cause = "the stream ended"
    options = {**_OPTIONS, **source.options}
    # PyAV's wheels bring their own TLS library, which is to trust the same CAs as Python.
    if ca_file := ssl.get_default_verify_paths().cafile:
        options["ca_file"] = ca_file
    try:
        with av.open(source.address, "r", source.format, options, timeout=_TIMEOUT_S) as container:
            if not container.streams.audio:
                raise MicrophoneError(MicrophoneFault.NO_AUDIO, "the stream has no audio track")
            fault = MicrophoneFault.STALLED
            track = container.streams.audio[0]
            codec = track.codec_context.codec.canonical_name
            # A sound card loses no samples, and its timestamps are only FFmpeg's guesses.
            stamped = source.format != "alsa"
            frame_size = None if stamped else _SOUND_CARD_CHUNK
            to_mono = av.AudioResampler(format="flt", layout="mono", frame_size=frame_size)
            for packet in container.demux(track):
                # A damaged packet leaves a gap, like a lost one.
                with suppress(av.InvalidDataError):
                    for frame in packet.decode():
                        for mono in to_mono.resample(frame):
                            samples = cast("NDArray[np.float32]", mono.to_ndarray()[0])
                            timestamp_s = mono.time if stamped else None
                            yield Chunk(samples, mono.sample_rate, timestamp_s, codec)
    except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
        fault, cause = MicrophoneFault.INVALID_AUTH, "the stream refused the user or password"
    except av.ExitError:
        cause = f"the stream sent nothing for {_TIMEOUT_S:.0f} s"
    except av.FFmpegError as error:
        what = "the stream ended" if fault is MicrophoneFault.STALLED else "no stream was found"
        cause = f"{what} ({error.strerror})"
    except ValueError:
        cause = "the stream changed its format"
    # PyAV's errors quote the address with its password, so they must not even be our context.
    raise MicrophoneError(fault, cause)
