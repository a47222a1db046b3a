"""Sound as it travels, and the home's commitment to its own."""

import hashlib

import numpy as np

from ..audio.recording import Recording

RATE_HZ = 8000
SALT_BYTES = 32

_SAMPLE = np.dtype("<i2")
_FULL_SCALE = 32767


def pcm_bytes(duration_s: float) -> int:
    """Return the exact size of a recording on the wire."""
    return round(duration_s * RATE_HZ) * _SAMPLE.itemsize


def to_pcm(recording: Recording, duration_s: float) -> bytes:
    """Return a recording as 8 kHz 16-bit samples, scaled so that a quiet one keeps its detail."""
    samples = recording.resampled(RATE_HZ).samples
    scale = _FULL_SCALE / max(float(np.abs(samples).max()), 1 / _FULL_SCALE)
    pcm: bytes = np.rint(samples * scale).astype(_SAMPLE).tobytes()
    # Resampling may round the length either way by a sample.
    return pcm[: pcm_bytes(duration_s)].ljust(pcm_bytes(duration_s), b"\0")


def from_pcm(pcm: bytes) -> Recording:
    """Return the recording in bytes from the wire."""
    return Recording((np.frombuffer(pcm, _SAMPLE) / _FULL_SCALE).astype(np.float32), RATE_HZ)


def commitment(salt: bytes, attempt: int, pcm: bytes) -> bytes:
    """Return the hash that binds the home to its recording, and tells nothing of it."""
    return hashlib.sha256(salt + bytes([attempt]) + pcm).digest()
