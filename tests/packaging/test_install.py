"""The library as people install it, outside the checkout and with no extra."""

import os
import shutil
import subprocess

import pytest

from devstack import ROOT

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*words, cwd, status=0):
    done = subprocess.run(
        words, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stderr
    return done


def wheel(folder):
    # By way of the source archive, so that both are tried.
    run("uv", "build", "--out-dir", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Commit the working tree to a new repository, so that uncommitted work is tested too."""
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.stdout.splitlines():
        if os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for words in (("init",), ("add", "."), (*identity, "commit", "--no-gpg-sign", "-m", "Test")):
        run("git", *words, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
@pytest.mark.parametrize("python", ["oldest-python", "programs"], ids=["3.11", "3.14"])
def test_simulate_then_verify_work_from_a_plain_install(tmp_path, python, source):
    run("uv", "venv", "--python", ROOT / ".dev" / python / "bin/python", "venv", cwd=tmp_path)
    run("uv", "pip", "install", "--python", "venv", source(tmp_path / "source"), cwd=tmp_path)

    def h2auth(*words, status=0):
        return run(tmp_path / "venv/bin/h2auth", *words, cwd=tmp_path, status=status)

    for scene, status in (("genuine", 0), ("impostor", 1)):
        h2auth("simulate", scene, scene)
        h2auth("verify", f"{scene}/drone.wav", f"{scene}/verifier.wav", status=status)
    (tmp_path / "empty").touch()
    for words in (
        ("verify", "empty", "genuine/verifier.wav"),
        ("drone", "empty", "--broker", "mqtt://unused", "--simulated", "genuine"),
    ):
        assert len(h2auth(*words, status=2).stderr.splitlines()) == 1
