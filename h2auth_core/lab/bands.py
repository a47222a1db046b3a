"""The paper's features: correlation in five bands around the essential frequency (section 5.2)."""

import numpy as np

from ..audio.spectra import TINY, Floats, fast_length, median, norm, running_median
from ..checks.sound import BAND_HZ, RATE_HZ, Sound

BANDS = 5
WIDTH_SHARE = 0.5
"""The width of all five, as a share of the essential frequency. The paper leaves it open."""

_SEARCH_HZ = 1000.0
"""The strongest tone of even a toy drone lies below this."""
_FLOOR_BINS = 15


def essential_hz(drone: Sound) -> float:
    """Return the frequency of the tone that stands highest above the noise around it.

    The paper takes the strongest frequency, but outdoors that is often the wind's.
    """
    magnitude = median(np.abs(drone.spectra), axis=0)[0]
    prominence = magnitude - running_median(magnitude, _FLOOR_BINS)
    return float(BAND_HZ[np.argmax(prominence[BAND_HZ < _SEARCH_HZ])])


def lined_up(drone: Sound, verifier: Sound, slack_s: float) -> tuple[Sound, Sound]:
    """Return the shorter sound, and the longer one with `slack_s` added at both ends."""
    short, long = sorted((drone, verifier), key=lambda sound: len(sound.samples))
    return short, Sound(np.pad(long.samples, round(slack_s * RATE_HZ), "reflect"))


def band_correlations(
    short: Sound, long: Sound, centre_hz: float, *, width_share: float = WIDTH_SHARE
) -> Floats:
    """Return each band's greatest normalised cross-correlation over all lags, from 0 to 1."""
    size = fast_length(len(long.samples))
    probe, reference = (np.fft.rfft(sound.samples, size) for sound in (short, long))
    edges_hz = centre_hz * (1 + width_share * np.linspace(-0.5, 0.5, BANDS + 1))
    edges = np.round(edges_hz * size / RATE_HZ).astype(int)
    # Around a high tone, the upper bands would lie beyond the spectrum.
    edges = np.minimum(edges, len(probe) - BANDS + np.arange(BANDS + 1))
    overlap = len(short.samples) / len(long.samples)
    lag_share = (len(long.samples) - len(short.samples)) / size
    correlations = []
    for band in map(slice, edges[:-1], edges[1:]):
        # A narrow band's envelope is smooth, so a short transform samples it well enough.
        points = fast_length(8 * len(probe[band]))
        envelope = np.abs(np.fft.ifft(reference[band] * probe[band].conj(), points)) * points
        energy = norm(probe[band]) * norm(reference[band]) * overlap**0.5
        correlations.append(envelope[: int(lag_share * points) + 1].max() / (energy + TINY))
    return np.minimum(correlations, 1)
