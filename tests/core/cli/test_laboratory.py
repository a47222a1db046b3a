import re
import sys

import pytest

from h2auth_core.cli import main
from h2auth_core.lab import bench


@pytest.fixture
def pairs(take, tmp_path):
    for seed in range(3):
        take("genuine", seed).save(tmp_path / "pairs" / f"attempt-{seed}")
    return str(tmp_path / "pairs")


def test_bench_judges_a_users_pairs_and_crosses_them(pairs, capsys):
    assert main(["bench", "--pairs", pairs, "--scale", "0.001", "--workers", "2"]) == 0

    assert re.search(r"\| All \| 3 of 3 \| [\d.]+ \| 0 of 2 \|", capsys.readouterr().out)


def test_every_study_prints_its_table_and_the_plots_are_drawn(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(bench, "LEAST_TRIALS", 1)

    assert main(["bench", "--scale", "0.0001", "--workers", "1", "--plots", str(tmp_path)]) == 0

    titles = re.findall(r"^### (.*)\n\n\|.*\n\| ---.*\n\| ", capsys.readouterr().out, re.MULTILINE)
    assert {"Time of one verdict", "By SNR", "Visits", "By duration", "By distance"} <= set(titles)
    assert {path.name for path in tmp_path.iterdir()} == {"accuracy-roc.png", "accuracy-scores.png"}


def test_freshly_trained_models_tell_a_genuine_drone_from_an_impostor(take, pairs, tmp_path):
    models = str(tmp_path / "models")

    assert main(["train", models, "--examples", "150", "--pairs", pairs, "--workers", "2"]) == 0

    for scene, status in (("genuine", 0), ("impostor", 1)):
        take(scene, 5).save(tmp_path)
        files = [str(tmp_path / name) for name in ("drone.wav", "verifier.wav")]
        assert main(["verify", *files, "--models", models]) == status


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["bench", "nonsense"], "choose from"),
        (["bench", "pairs"], "needs --pairs or --corpus"),
        (["bench", "--pairs", "."], "holds no pair"),
        (["bench", "--corpus", "."], "audio.csv"),
        (["bench", "--scale", "0"], "scale"),
        (["train", "models", "--examples", "2", "--workers", "1"], "too few examples"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)

    assert main(words) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("words", [["bench"], ["train", "models"]])
def test_without_the_extra_one_line_says_what_to_install(monkeypatch, capsys, words):
    monkeypatch.setitem(sys.modules, "sklearn", None)

    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "[lab]" in line
