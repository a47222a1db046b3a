from dataclasses import replace

import numpy as np
import pytest

from h2auth_core.simulator.downwash import FLOW_KINDS, Downwash
from h2auth_core.simulator.signals import RATE_HZ, amplitude, white

TIMES_S = np.arange(3 * RATE_HZ) / RATE_HZ


def comb(pitch_hz):
    return sum(np.sin(2 * np.pi * pitch_hz * order * TIMES_S) for order in range(1, 12))


@pytest.mark.parametrize("kind", FLOW_KINDS)
def test_flow_noise_is_measured_against_the_floor_and_not_the_tones(kind):
    rng = np.random.default_rng(0)
    hiss = 0.1 * white(rng, len(TIMES_S))
    downwash = replace(Downwash.draw(rng), kind=kind, flow_db=15)

    flow = downwash.flow(rng, hiss + comb(310))

    assert 20 * np.log10(amplitude(flow) / amplitude(hiss)) == pytest.approx(15, abs=2)


def test_recorded_flow_noise_brings_no_second_drone():
    rng = np.random.default_rng(0)
    on_board = (comb(200) + 0.3 * white(rng, len(TIMES_S))).astype(np.float32)
    downwash = replace(Downwash.draw(rng), recording=on_board, kind="recorded")

    power = np.abs(np.fft.rfft(downwash.flow(rng, white(rng, len(TIMES_S))))) ** 2

    on_tones, between = (power[3 * np.arange(hz, 2000, 200)].mean() for hz in (200, 300))
    assert on_tones < 4 * between
