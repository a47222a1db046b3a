import numpy as np
import pytest

from h2auth_core.cli import main
from h2auth_core.lab.traffic import held_out
from h2auth_core.table import Table

TRAIN = "traffic train table.csv detector.json"


@pytest.fixture
def h2auth(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda words: (main(words.split()), *capsys.readouterr())


def traffic():
    """Return a table in which a flood has short gaps, and a twin only another airframe."""
    rng, lines = np.random.default_rng(0), ["Size,Gap,Airframe,Label"]
    for index, label in enumerate(["Normal", "flood", "normal", "twin"] * 50):
        gap_s = rng.uniform(1, 2) * (0.0005 if label == "flood" else 0.005)
        airframe = f"x{index}" if label == "twin" else f"own-{index % 3}"
        lines.append(f"{rng.uniform(500, 900):.1f},{gap_s:.5f},{airframe},{label}")
    return "\n".join(lines)


def test_only_the_number_gives_a_twin_away_and_the_saved_detector_uses_it(h2auth, tmp_path):
    (tmp_path / "table.csv").write_text(traffic())
    status, output, _ = h2auth(f"{TRAIN} --airframe airframe")

    _, without, with_number = output.splitlines()
    assert status == 0
    assert int(without.split(": ")[1].split()[0]) < 25
    assert with_number.endswith(": 30 of 30 abnormal rows caught, 0 of 30 normal rows falsely")

    (tmp_path / "new.csv").write_text("gap;airframe;size\n0,007;OWN-1;700\n\n0,007;new;700\n")
    status, output, _ = h2auth("traffic check new.csv detector.json")
    assert (status, [line[:3] for line in output.splitlines()[1:]]) == (1, ["2,0", "4,1"])


@pytest.mark.parametrize(
    "content",
    [
        b"size,note\n1.5,a\n2e3,b",
        b"\xef\xbb\xbfSize , Note\r\n 1.5 , a\r\n\r\n2000,b\r\n,\r\n",
        b"size;note;\r1,5;gr\xf6\xdfer;\r2000;b;\r",
        b"sep=;\nsize;note\n1,5;a\n2000;b\n",
        b'size\tnote\n"1.5"\t"one, two\nthree"\n2000\n',
        b",size\n0,1.5\n1,2000.0\n",
    ],
    ids=["plain", "Excel", "German Excel", "hint", "tabs and quotes", "pandas"],
)
def test_a_table_is_read_as_people_save_it(tmp_path, content):
    (tmp_path / "table").write_bytes(content)

    assert Table.read(tmp_path / "table").numbers(["size"]).tolist() == [[1.5], [2000]]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", "", "needs a row of column names"),
        (traffic().encode("utf-16"), "", "save it as CSV in UTF-8"),
        ("a,A,label\n1,2,x", "", "two columns named 'a'"),
        ("a,label\n1,5,x", "", "line 2: 3 cells in 2 columns"),
        ("a,kind\n1,x", "", "no column 'label', only a, kind"),
        ("a,label\n1,good\n2,bad", "", "choose --normal from good, bad"),
        ("a,label\n1,good\n2,bad", "--normal Good", "there are 1 and 1"),
        ("label\nnormal", "", "no column of statistics"),
        (traffic(), "", "line 2: airframe is 'own-0', not a number"),
        (traffic(), "--ignore airfrme", "no column 'airfrme'"),
        (traffic() + "\n,1,x,twin", "--ignore airframe", "line 202: size is empty"),
        (traffic() + "\n1,inf,x,twin", "--ignore airframe", "line 202: gap is 'inf'"),
        (
            traffic().replace("Normal", "normal"),
            "--ignore airframe --group label",
            "too few groups",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_table_is_explained(h2auth, tmp_path, content, options, cause):
    (tmp_path / "table.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    status, _, told = h2auth(f"{TRAIN} {options}")

    assert (status, cause in told) == (2, True), told
    assert not (tmp_path / "detector.json").exists()


@pytest.mark.parametrize("verb", ["train", "check"])
def test_a_file_that_is_no_detector_is_neither_used_nor_overwritten(h2auth, tmp_path, verb):
    (tmp_path / "table.csv").write_text(traffic())

    assert "is no detector" in h2auth(f"traffic {verb} table.csv table.csv")[2]
    assert (tmp_path / "table.csv").read_text() == traffic()


def test_no_group_is_both_trained_and_tested():
    groups = np.arange(200) % 10
    tested = held_out(groups % 2 == 1, list(map(str, groups)))

    assert set(groups[tested]) == {6, 7, 8, 9}
    assert set(groups[~tested]) == set(range(6))
