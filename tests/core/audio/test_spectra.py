import numpy as np
import pytest

from h2auth_core.audio.spectra import fast_length, istft, running_median, stft


def test_the_inverse_restores_the_sound_between_its_ends():
    samples = np.random.default_rng(0).normal(size=5000)

    restored = istft(stft(samples, 512), len(samples))

    np.testing.assert_allclose(restored[256:-256], samples[256:-256], atol=1e-5)


def test_a_frame_is_centred_on_its_sample():
    click = np.zeros(4000)
    click[10 * 128] = 1

    assert np.abs(stft(click, 512)).sum(axis=1).argmax() == 10


def test_a_running_median_removes_a_spike_and_keeps_a_step():
    values = np.array([0, 0, 9, 0, 0, 5, 5, 5], float)

    assert running_median(values, 3).tolist() == [0, 0, 0, 0, 0, 5, 5, 5]


@pytest.mark.parametrize("count", [1, 7, 1000, 1024, 1025, 99_991])
def test_a_fast_length_is_long_enough_and_wastes_little(count):
    assert count <= fast_length(count) <= 1.25 * count
