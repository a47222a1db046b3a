from h2auth_core.cli import main
from h2auth_core.simulator import Take


def test_the_files_of_a_scene_are_written_and_listed(tmp_path, capsys):
    assert main(["simulate", "relay", str(tmp_path), "--seconds", "2", "--live"]) == 0

    assert sorted(capsys.readouterr().out.split()) == sorted(map(str, tmp_path.iterdir()))
    assert Take.load(tmp_path).verifier.duration_s == 2


def test_a_folder_that_cannot_be_made_is_named(tmp_path, capsys):
    (tmp_path / "file").touch()

    assert main(["simulate", "genuine", str(tmp_path / "file" / "scene")]) == 2
    assert "cannot write to" in capsys.readouterr().err
