"""Find when the rotors' sound first reached the door, to a fraction of a millisecond.

Tones repeat, so a relay could play them ahead of time. Only what cannot be predicted counts here.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...audio.spectra import TINY, Floats, hann, running_median, stft
from ..alignment import Aligned
from ..sound import FRAME, RATE_HZ
from .prediction import error_filters

_TAPS = 256
"""32 ms, which is two periods of the lowest rotor tone."""
_BLOCK = 512
"""The predictor is fitted anew this often, as the rotors' speeds wander."""
_FLOOR = 1e-4
_FRAME = 2 * FRAME
_TONE_BINS = 65
_TONE_RATIO = 2.5
"""A cell 8 dB above the median of the 500 Hz around it is a tone. Noise is that 1 time in 75."""
_STEPS_PER_SAMPLE = 2
_REACH = 512
"""±32 ms, in steps: the matcher may have settled on an echo that went 10 m further."""
_LEAST_PEAK = 5.0
"""Times the median of a Rayleigh envelope, which noise reaches once in 30 million."""
_EARLIER_PEAK = 6.0
_EARLIER_SHARE = 0.8
"""An earlier peak displaces the highest only if it is clear and nearly as high. At 0.6 a relay
that predicts gained 1.5 m in development. To err late only refuses a drone."""


def rotor_lag_s(pair: Aligned) -> float | None:
    """Return how much later the verifier's recording has what the drone's has.

    None means that the two share too little besides tones.
    """
    drone, verifier = (stft(_news(side.samples), _FRAME) for side in (pair.drone, pair.verifier))
    hz = np.fft.rfftfreq(_FRAME, 1 / RATE_HZ)
    steadying = np.exp(2j * np.pi * np.outer(pair.delay_s[:: _FRAME // FRAME], hz))
    cells = verifier * drone.conj() * steadying
    cells[_near_tones(pair.drone.samples) | _near_tones(pair.verifier.samples)] = 0
    # The taper keeps a strong peak's side lobes from passing for earlier arrivals.
    cross = cells.sum(axis=0) * np.hanning(len(hz)) ** 0.5
    envelope = np.roll(np.abs(np.fft.ifft(cross, _STEPS_PER_SAMPLE * _FRAME)), _REACH)[: 2 * _REACH]
    fit = envelope / (np.median(envelope) + TINY)
    if (highest := fit.max()) < _LEAST_PEAK:
        return None
    edge = int(np.argmax(fit >= min(max(_EARLIER_SHARE * highest, _EARLIER_PEAK), highest)))
    peak = edge + int(np.argmax(np.diff(fit[edge:], append=0) <= 0))
    # Tones can steer the tracked delay, so only its latest value is safe from prediction.
    sway_s = pair.delay_s.max()
    return float(pair.lag_s + sway_s + (peak - _REACH) / (_STEPS_PER_SAMPLE * RATE_HZ))


def _near_tones(samples: Floats) -> NDArray[np.bool_]:
    """Mark the cells that hold a tone or border on one, since prediction leaves a trace of it."""
    size = np.abs(stft(samples, _FRAME))
    tones = size > _TONE_RATIO * running_median(size, _TONE_BINS)
    return tones | np.roll(tones, 1, axis=1) | np.roll(tones, -1, axis=1)


def _news(samples: Floats) -> Floats:
    """Return what the samples before it do not predict of each one, at an even level."""
    margin = _BLOCK // 2
    padded = np.pad(samples.astype(np.float64), (margin, margin + -len(samples) % _BLOCK))
    around = sliding_window_view(padded, 2 * _BLOCK)[::_BLOCK]
    moments = np.fft.irfft(np.abs(np.fft.rfft(around * hann(2 * _BLOCK), 4 * _BLOCK)) ** 2)
    response = np.fft.fft(error_filters(moments[:, :_TAPS], _FLOOR), 2 * _BLOCK)
    blocks = np.fft.ifft(np.fft.fft(around) * response).real[:, margin:-margin]
    news: Floats = (blocks / (blocks.std(axis=1, keepdims=True) + TINY)).ravel()[: len(samples)]
    return news
