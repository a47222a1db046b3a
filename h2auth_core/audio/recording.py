"""Samples and their rate, which always travel together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from ..errors import UnusableAudioError
from .mixdown import mix_down, samples_of
from .truncation import FileEnds, check_length

MIN_RATE_HZ = 8_000
"""Telephone quality, which is what the poorest doorbells deliver."""
MAX_RATE_HZ = 384_000
MAX_DURATION_S = 120.0
"""An attempt takes a few seconds. This leaves room to start and stop two recorders by hand."""

_PIECE = 2**16
"""Resampling a long sound in pieces gives the same samples, in a third of the time."""
_OPENING: dict[str, Any] = {"options": {"protocol_whitelist": ""}}
"""With no protocols allowed, a playlist cannot name other files or hosts."""
if av.__version__.startswith("18."):
    # This release fails on tags that are not UTF-8. Later ones do not, and lack the option.
    _OPENING["metadata_errors"] = "ignore"


@dataclass(frozen=True, eq=False)
class Recording:
    """Mono sound, with full scale at 1.

    Raises `UnusableAudioError` unless the samples are a one-dimensional array of finite real
    numbers, no longer than `MAX_DURATION_S`, at a rate from `MIN_RATE_HZ` to `MAX_RATE_HZ`.
    """

    samples: NDArray[np.float32]
    rate_hz: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "rate_hz", _checked_rate(self.rate_hz))
        object.__setattr__(self, "samples", _checked_samples(self.samples))
        _check_duration(self.duration_s)

    @property
    def duration_s(self) -> float:
        """The length of the sound."""
        return len(self.samples) / self.rate_hz

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> "Recording":
        """Read the first audio track of any file that FFmpeg knows, mixed down to mono."""
        try:
            # Given a name, FFmpeg would take "a:b.wav" for a protocol and "http://..." for a URL.
            with Path(path).open("rb") as file:
                return cls.decode(file)
        except OSError as error:
            raise UnusableAudioError(f"{path}: {error.strerror or error}") from error
        except UnusableAudioError as error:
            raise UnusableAudioError(f"{path}: {error}") from error

    @classmethod
    def decode(cls, file: BinaryIO) -> "Recording":
        """Read an open file as `from_file` reads a named one."""
        ends = FileEnds(file)
        try:
            with av.open(file, "r", **_OPENING) as container:
                if not container.streams.audio:
                    raise UnusableAudioError("the file has no audio track")
                stream = container.streams.audio[0]
                if stream.codec_context is None:
                    raise UnusableAudioError("the file's audio has an unknown codec")
                rate_hz = _checked_rate(stream.rate)
                ends.check_size(stream)
                sound = cls(_mono(_within_limit(container.decode(stream)), rate_hz), rate_hz)
                check_length(container, sound.duration_s)
                return sound
        except (av.FFmpegError, OSError) as error:
            raise UnusableAudioError("the file is empty, damaged or not audio") from error

    def encode(
        self, file: BinaryIO, *, container: str = "wav", codec: str = "pcm_s16le", bit_rate: int = 0
    ) -> None:
        """Write the sound to an open file, with a container and a codec as FFmpeg names them."""
        with av.open(file, "w", format=container) as output:
            stream = output.add_stream(codec, rate=self.rate_hz, layout="mono")
            assert isinstance(stream, av.AudioStream)
            if bit_rate:
                stream.bit_rate = bit_rate
            output.mux(stream.encode(self._frame(self.samples)) + stream.encode(None))

    def resampled(self, rate_hz: int) -> "Recording":
        """Return the same sound at another rate."""
        if _checked_rate(rate_hz) == self.rate_hz:
            return self
        count = max(1, len(self.samples) * rate_hz // self.rate_hz)
        pieces = np.split(self.samples, range(_PIECE, len(self.samples), _PIECE))
        samples = _mono(map(self._frame, pieces), rate_hz)[:count]
        return Recording(np.pad(samples, (0, count - len(samples))), rate_hz)

    def cut(self, start_s: float, duration_s: float) -> "Recording":
        """Return a part of the sound, which ends early if the sound does."""
        first = round(start_s * self.rate_hz)
        count = round(duration_s * self.rate_hz)
        return Recording(self.samples[first : first + count], self.rate_hz)

    def _frame(self, samples: NDArray[np.float32]) -> av.AudioFrame:
        frame = av.AudioFrame.from_ndarray(samples[np.newaxis], format="flt", layout="mono")
        frame.sample_rate = self.rate_hz
        return frame


def _checked_rate(rate_hz: object) -> int:
    if not isinstance(rate_hz, int | float | np.integer | np.floating) or not (
        MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ and rate_hz == int(rate_hz)
    ):
        raise UnusableAudioError(
            f"the sample rate must be a whole number from {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz,"
            f" not {rate_hz!r}"
        )
    return int(rate_hz)


def _checked_samples(values: object) -> NDArray[np.float32]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise UnusableAudioError("the samples must be one row of numbers") from error
    if array.dtype.kind not in "fiu":
        raise UnusableAudioError(f"the samples must be real numbers, not {array.dtype}")
    if array.ndim != 1:
        raise UnusableAudioError(f"the samples must be mono, but their shape is {array.shape}")
    if not array.size:
        raise UnusableAudioError("there are no samples")
    with np.errstate(over="ignore"):
        samples = array.astype(np.float32)
    if not np.isfinite(samples).all():
        raise UnusableAudioError("some samples are NaN or infinite")
    return samples


def _check_duration(duration_s: float) -> None:
    if duration_s > MAX_DURATION_S:
        raise UnusableAudioError(f"the sound is longer than the limit of {MAX_DURATION_S:.0f} s")


def _within_limit(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Stop decoding at the limit, whatever the header says of the length."""
    duration_s = 0.0
    for frame in frames:
        _check_duration(duration_s)
        duration_s += frame.samples / frame.sample_rate
        yield frame


def _mono(frames: Iterable[av.AudioFrame], rate_hz: int) -> NDArray[np.float32]:
    rows = map(samples_of, mix_down(frames, rate_hz=rate_hz))
    return np.concatenate([np.empty(0), *rows], dtype=np.float32)
