import wave

import numpy as np
import pytest

from h2auth_core import H2AuthError
from h2auth_core.lab.corpus import load_corpus
from h2auth_core.lab.pairs import genuine_attempts, impostor_attempts


@pytest.fixture
def corpus(tmp_path):
    rows = [
        ("licensed/drone/mono.wav", "drone", "trainable", 1),
        ("licensed/drone/stereo.wav", "drone", "paired", 2),
        ("licensed/drone/same-flight.wav", "drone", "paired", 1),
        ("evaluate-only/drone/other.wav", "drone", "unlicensed", 1),
        *((f"evaluate-only/simultaneous/{name}.wav", "drone", "stand", 1) for name in "abc"),
        ("evaluate-only/replayed/speech-sent.wav", "source", "talk", 1),
        ("evaluate-only/replayed/heard.wav", "replay", "talk", 1),
        *((f"licensed/background/{name}.wav", name, name, 1) for name in "abcdef"),
        *((f"evaluate-only/background/{name}.wav", name, name, 1) for name in "uvwxyz"),
    ]
    rng = np.random.default_rng(0)
    for path, _, _, channels in rows:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(tmp_path / path), "wb") as file:
            file.setparams((channels, 2, 16_000, 0, "NONE", ""))
            file.writeframes(rng.integers(-9000, 9000, 160_000 * channels, np.int16).tobytes())
    lines = ["path,label,group", *(",".join(row[:3]) for row in rows)]
    (tmp_path / "audio.csv").write_text("\n".join(lines))
    return load_corpus(tmp_path)


def test_nothing_that_is_tested_on_or_unlicensed_is_trained_on(corpus):
    assert set(corpus.training.drones) == {"trainable"}
    assert set(corpus.testing.drones) == {"unlicensed"}
    assert set() < set(corpus.training.backgrounds) < set("abcdef")
    assert not set(corpus.training.backgrounds) & set(corpus.testing.backgrounds)


def test_stereo_clips_and_simultaneous_microphones_are_pairs(corpus):
    (stereo,) = corpus.stereo

    assert not np.allclose(stereo.drone.samples, stereo.verifier.samples)
    assert sorted(pair.name for pair in corpus.pairs) == sorted(2 * ["a, b", "a, c", "b, c"])


def test_a_capture_is_paired_with_what_was_sent(corpus):
    assert [replay.name for replay in corpus.replays] == ["heard"]
    assert set(corpus.testing.speech) == {"talk"}


def test_impostors_are_cut_from_moments_beyond_the_reach_of_the_search(corpus):
    pair = corpus.pairs[0]

    def start_s(cut, whole):
        starts = range(0, len(whole.samples), whole.rate_hz)
        return [np.array_equal(whole.samples[at:][:9], cut.samples[:9]) for at in starts].index(
            True
        )

    def apart_s(attempts):
        return {
            abs(start_s(a.drone, pair.drone) - start_s(a.verifier, pair.verifier)) for a in attempts
        }

    assert apart_s(genuine_attempts([pair])) == {0}
    assert apart_s(impostor_attempts([pair])) == {4, 5, 6, 7}


def test_a_folder_without_an_index_is_named(tmp_path):
    with pytest.raises(H2AuthError, match=r"audio\.csv"):
        load_corpus(tmp_path)
