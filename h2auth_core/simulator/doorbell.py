"""A doorbell: its microphone, its voice processing, its codec and its network."""

from dataclasses import dataclass
from io import BytesIO

import numpy as np
from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import Floats
from .signals import (
    RATE_HZ,
    Resonance,
    at_level,
    colouring,
    delayed,
    filtered,
    frequencies_hz,
    gain,
    high_pass,
    log_uniform,
    recorded,
    wander,
    white,
)
from .suppressors import SUPPRESSORS

CODECS = {
    "mulaw": ("wav", "pcm_mulaw", 8_000),
    "alaw": ("wav", "pcm_alaw", 8_000),
    "aac": ("adts", "aac", 16_000),
    "opus": ("ogg", "libopus", 16_000),
    "pcm": ("wav", "pcm_s16le", RATE_HZ),
}
"""The container, FFmpeg's encoder and the rate of each format that doorbells send."""

_PACKET_S = 0.02


def through_codec(recording: Recording, name: str, bit_rate: int = 32_000) -> Recording:
    """Encode and decode a recording with one of `CODECS`. Only AAC and Opus heed the bit rate."""
    container, codec, rate_hz = CODECS[name]
    file = BytesIO()
    recording.resampled(rate_hz).encode(file, container=container, codec=codec, bit_rate=bit_rate)
    file.seek(0)
    return Recording.decode(file).cut(0, recording.duration_s)


@dataclass(frozen=True)
class Doorbell:
    """A microphone made for speech, with the processing and the network behind it."""

    high_pass_hz: float = 150.0
    high_pass_order: int = 2
    low_pass_hz: float = 7000.0
    resonances: tuple[Resonance, ...] = ()
    suppressor: str = "none"
    """One of `SUPPRESSORS`."""
    suppression_db: float = 20.0
    """How far it is set to fade whatever is steady."""
    pumping_db: float = 0.0
    """How much the automatic gain swings."""
    clipped_share: float = 0.0
    codec: str = "pcm"
    bit_rate: int = 32_000
    lost_share: float = 0.0
    """The share of packets that are lost, and arrive as zeros."""
    clock_ppm: float = 0.0
    latency_s: float = 0.0

    @classmethod
    def draw(cls, rng: Generator) -> "Doorbell":
        """Draw a doorbell without a suppressor. Each other flaw afflicts some."""

        def sometimes(share: float, low: float, high: float) -> float:
            return rng.uniform(low, high) if rng.random() < share else 0.0

        return cls(
            high_pass_hz=log_uniform(rng, 80, 500),
            high_pass_order=int(rng.integers(1, 5)),
            low_pass_hz=log_uniform(rng, 2500, 8000),
            resonances=Resonance.draw(rng, 3, 8),
            suppression_db=rng.uniform(6, 24),
            pumping_db=sometimes(0.4, 1, 5),
            clipped_share=sometimes(0.2, 0.001, 0.05),
            codec=str(rng.choice(list(CODECS), p=[0.25, 0.15, 0.25, 0.25, 0.1])),
            bit_rate=int(rng.choice([16_000, 24_000, 32_000, 48_000])),
            lost_share=sometimes(0.3, 0.005, 0.04),
            clock_ppm=rng.uniform(-200, 200),
            latency_s=rng.uniform(0, 0.2),
        )

    def hear(self, rng: Generator, sound: Floats) -> Floats:
        """Return what reaches the encoder."""
        count = len(sound)
        hz = frequencies_hz(count)
        response = high_pass(hz, self.high_pass_hz, self.high_pass_order)
        response /= np.sqrt(1 + (hz / self.low_pass_hz) ** 16)
        sound = at_level(filtered(sound, response * colouring(hz, self.resonances)))
        sound = sound + gain(-45) * white(rng, count)
        sound = SUPPRESSORS[self.suppressor](sound, self.suppression_db)
        sound = sound * 10 ** (self.pumping_db / 20 * wander(rng, count, 2))
        limit = np.quantile(np.abs(sound), 1 - self.clipped_share)
        drift_s = np.arange(count) * (self.clock_ppm * 1e-6 / RATE_HZ)
        return delayed(np.clip(sound, -limit, limit), drift_s)

    def send(self, rng: Generator, sound: Floats) -> Recording:
        """Return what arrives at the home."""
        decoded = through_codec(recorded(sound), self.codec, self.bit_rate)
        packet = np.arange(len(decoded.samples)) // round(_PACKET_S * decoded.rate_hz)
        arrived = rng.random(packet[-1] + 1) >= self.lost_share
        return Recording(decoded.samples * arrived[packet], decoded.rate_hz)
