"""The paper's description of a sound: cepstral coefficients 2 to 13 on the mel scale."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct

from ...audio.spectra import TINY, Floats

_FRAME_S, _STEP_S = 0.025, 0.01
_FFT = 512
_FILTERS = 26


def mfcc(samples: Floats, rate_hz: int) -> Floats:
    """Return the mean of each coefficient over the frames of a sound at 16 kHz or less."""
    emphasised = samples[1:] - 0.97 * samples[:-1]
    frame = round(_FRAME_S * rate_hz)
    frames = sliding_window_view(emphasised, frame)[:: round(_STEP_S * rate_hz)] * np.hamming(frame)
    energies = np.square(np.abs(np.fft.rfft(frames, _FFT))) @ _filters(rate_hz).T
    means: Floats = dct(np.log(energies + TINY), norm="ortho")[:, 1:13].mean(axis=0)
    return means


@cache
def _filters(rate_hz: int) -> Floats:
    mels = 2595 * np.log10(1 + np.fft.rfftfreq(_FFT, 1 / rate_hz) / 700)
    centres, step = np.linspace(0, mels[-1], _FILTERS + 2, retstep=True)
    triangles: Floats = np.maximum(1 - np.abs(mels - centres[1:-1, np.newaxis]) / step, 0)
    return triangles
