import numpy as np
import pytest

from h2auth_core import Recording, judge


def with_bursts(samples, count, length, size):
    rng = np.random.default_rng(0)
    for first in rng.integers(len(samples) - length, size=count):
        samples[first : first + length] += size * samples.std() * rng.normal(size=length)


def with_dropouts(samples, count, length):
    for first in np.random.default_rng(0).integers(len(samples) - length, size=count):
        samples[first : first + length] = 0


FAULTS = {
    "a click": lambda samples: with_bursts(samples, 1, 1, 300),
    "ten clicks": lambda samples: with_bursts(samples, 10, 1, 30),
    "crackle": lambda samples: with_bursts(samples, 100, 1, 30),
    "faint crackle": lambda samples: with_bursts(samples, 100, 1, 10),
    "a bang": lambda samples: with_bursts(samples, 1, 2000, 5),
    "a long dropout": lambda samples: with_dropouts(samples, 1, 4000),
    "lost packets": lambda samples: with_dropouts(samples, 20, 160),
}


def judged_with(fault, scene):
    sides = [side.resampled(8000).samples.copy() for side in (scene.drone, scene.verifier)]
    for samples in sides:
        FAULTS[fault](samples)
    return judge(*(Recording(samples, 8000) for samples in sides))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_that_unrelated_recordings_share_makes_no_match(take, fault, seed):
    assert not judged_with(fault, take("impostor", seed)).checks["match"].passed


@pytest.mark.parametrize("fault", ["a click", "ten clicks", "lost packets"])
def test_the_same_fault_does_not_spoil_a_genuine_pair(take, fault):
    assert judged_with(fault, take()).accepted


@pytest.mark.parametrize("seed", range(3))
def test_shared_clicks_that_are_neither_few_nor_dense_open_nothing(take, seed, monkeypatch):
    monkeypatch.setitem(FAULTS, "clicks", lambda samples: with_bursts(samples, 30, 1, 30))

    assert not judged_with("clicks", take("impostor", seed)).accepted
