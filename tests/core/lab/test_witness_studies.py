"""The trainers and studies of the door's witnesses, on a tiny corpus that is made here."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from h2auth_core import Recording, detect_drone, see_drone
from h2auth_core.lab.bench import Bench
from h2auth_core.lab.heard import study as heard_study
from h2auth_core.lab.heard import training as heard_training
from h2auth_core.lab.heard.household import engine
from h2auth_core.lab.seen import study as seen_study
from h2auth_core.lab.seen import training as seen_training
from h2auth_core.lab.seen.examples import staged
from h2auth_core.lab.svm import FOLDS, NO_OWNER, Examples, deal
from h2auth_core.lab.workers import Workers
from h2auth_core.models.network import SHIPPED
from h2auth_core.simulator.pictures import garden
from h2auth_core.simulator.signals import recorded
from h2auth_core.simulator.sources import Airframe
from h2auth_core.witnesses.seen.snapshot import open_picture


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("corpus"), np.random.default_rng(0)
    (folder / "licensed").mkdir()
    sounds, frames = ["path,label,group"], ["path,label,group,x,y,width,height"]
    for number in range(10):
        drone, name = number % 2 == 0, f"licensed/{number}"
        sound = Airframe.draw(rng).fly(rng, 16_000, 1)[0].far if drone else engine(rng, 16_000)
        with (folder / f"{name}.wav").open("wb") as file:
            recorded(sound).encode(file)
        sounds.append(f"{name}.wav,{'drone' if drone else 'chainsaw'},{number}")
        picture, box = staged(rng, garden(rng, (200, 150)), 44, drone=drone)
        picture.save(folder / f"{name}.jpg")
        frames.append(f"{name}.jpg,{'drone' if drone else 'bird'},{number},{box.x},{box.y},44,44")
    (folder / "audio.csv").write_text("\n".join(sounds))
    (folder / "images.csv").write_text("\n".join(frames))
    return folder


def test_both_studies_print_their_tables_beside_the_papers_methods(corpus):
    bench = Bench(Workers(1), corpus, pairs=[], models=SHIPPED, seed=0, scale=0.005, plots=None)
    text = "".join([*heard_study.study(bench), *seen_study.study(bench)])

    assert len(re.findall(r"^\| (Paper|H2Auth) \| \d+ of 10:", text, re.MULTILINE)) == 4
    assert len(re.findall(r"^\| (HOG|H2Auth) \| \d+ of 20:", text, re.MULTILINE)) == 4
    assert "| Both |" in text


def test_freshly_trained_models_know_their_own_examples(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(heard_training, "_MADE_UP", 60)
    monkeypatch.setattr(seen_training, "_GARDENS", 2)
    monkeypatch.setattr(
        seen_training, "fetch_layers", lambda to: Path(shutil.copy(SHIPPED / "seen_layers.npz", to))
    )
    for training in (heard_training, seen_training):
        training.train(Workers(1), corpus, 0, tmp_path)

    for number, drone in ((0, True), (1, False)):
        path = corpus / f"licensed/{number}"
        sound = Recording.from_file(path.with_suffix(".wav"))
        assert (detect_drone(sound, models=tmp_path) > 0.5) == drone
        assert see_drone(open_picture(path.with_suffix(".jpg")), models=tmp_path).drone == drone


def test_no_model_learns_from_the_group_that_it_judges():
    groups = [f"video {number // 3}" for number in range(60)]
    folds = deal(groups, ["drone"] * 30 + ["bird"] * 30, seed=1)
    owners = np.array([*range(60), NO_OWNER])
    learnt = Examples(owners, owners, owners > 0).held_out(folds, lambda rows, _: set(rows))

    assert np.bincount(folds[:30]).tolist() == [6] * FOLDS
    for owner, fold in enumerate(folds):
        assert NO_OWNER in learnt[fold]
        assert groups[owner] not in {groups[other] for other in learnt[fold] - {NO_OWNER}}
