import json

import numpy as np
import pytest
from PIL import Image

from h2auth_core import Recording
from h2auth_core.cli import main
from h2auth_core.simulator.pictures import view


@pytest.fixture(autouse=True)
def files(take, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    take("genuine", 1).save(tmp_path)
    with (tmp_path / "hiss.wav").open("wb") as file:
        Recording(np.random.default_rng(0).normal(0, 0.1, 16_000), 8000).encode(file)
    view("drone").save("drone.JPG")
    view(None).save("garden.png")
    (tmp_path / "text.jpg").write_text("no picture")


@pytest.mark.parametrize(
    ("names", "drone"),
    [
        (["verifier.wav"], True),
        (["hiss.wav"], False),
        (["drone.JPG"], True),
        (["garden.png"], False),
        (["drone.JPG", "verifier.wav"], True),
        (["verifier.wav", "garden.png"], True),
        (["hiss.wav", "garden.png"], False),
    ],
)
def test_the_answer_is_in_the_json_and_the_exit_status(names, drone, capsys):
    status = main(["detect", *names, "--json"])
    answer = json.loads(capsys.readouterr().out)

    assert (status, answer["drone"], answer["probability"] > 0.5) == (int(not drone), drone, drone)
    assert (answer["box"] is not None) == ("drone.JPG" in names)
    assert sum(answer[witness] is not None for witness in ("heard", "seen")) == len(names)


def test_the_box_is_told_and_drawn(capsys):
    assert main(["detect", "drone.JPG", "verifier.wav", "--plot", "boxed.jpg"]) == 0

    assert "from the left" in capsys.readouterr().out
    red, green, _ = np.asarray(Image.open("boxed.jpg"), int).transpose(2, 0, 1)
    rows, columns = np.nonzero(green - red > 130)
    assert (columns.mean(), rows.mean()) == pytest.approx((320, 160), abs=25)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.jpg"], "missing.jpg: No such file"),
        (["text.jpg"], "text.jpg: the picture is damaged"),
        (["hiss.wav", "verifier.wav"], "one sound and one picture"),
        (["hiss.wav", "--plot", "out.jpg"], "needs a picture"),
        (["drone.JPG", "--plot", "no/out.jpg"], "cannot write"),
        (["drone.JPG", "--models", "."], "seen_layers.npz is missing"),
    ],
)
def test_unusable_input_is_named(words, cause, capsys):
    assert main(["detect", *words]) == 2
    assert cause in capsys.readouterr().err
