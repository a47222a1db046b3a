import json
import re
import stat
import subprocess
import sys
import tomllib
import zipfile

import pytest

from devstack import ROOT

REPOSITORY = "https://example.org/owner/h2auth"
MANIFEST = json.loads((ROOT / "custom_components/h2auth/manifest.json").read_text())
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("dist") / "h2auth.zip"
    options = ["--output", path, "--repository", REPOSITORY]
    subprocess.run([sys.executable, ROOT / "scripts/package", *options], check=True)
    with zipfile.ZipFile(path) as opened:
        yield opened


def test_the_zip_holds_real_copies_of_what_home_assistant_needs_and_no_more(archive):
    names = set(archive.namelist())

    assert {"brand/icon.png", "blueprints/open_box.yaml", "h2auth_core/visit/door.py"} <= names
    assert not [name for name in names if re.search("/(cli|lab|simulator)/|pycache", name)]
    assert all(stat.S_ISREG(entry.external_attr >> 16) for entry in archive.infolist())


def test_the_manifest_is_at_the_root_and_links_to_the_repository_that_released_it(archive):
    manifest = json.loads(archive.read("manifest.json"))

    assert manifest["issue_tracker"] == f"{REPOSITORY}/issues"
    assert manifest["codeowners"] == ["@owner"]
    assert list(manifest) == ["domain", "name", *sorted(set(manifest) - {"domain", "name"})]


def test_the_library_never_names_itself(archive):
    """Inside Home Assistant it has another name."""
    sources = [name for name in archive.namelist() if re.match(r"h2auth_core/.*\.py$", name)]

    assert sources
    assert not [name for name in sources if b"h2auth_core" in archive.read(name)]


def test_there_is_one_version_and_the_changelog_has_it():
    assert MANIFEST["version"] == PROJECT["version"]
    assert f"## {PROJECT['version']}\n" in (ROOT / "CHANGELOG.md").read_text()


def test_the_requirements_have_wheels_for_home_assistant_os(tmp_path):
    (tmp_path / "in").write_text("\n".join(MANIFEST["requirements"]))
    (constraints,) = ROOT.glob(
        ".dev/venv/lib/*/site-packages/homeassistant/package_constraints.txt"
    )
    for machine in ("aarch64", "x86_64"):
        platform = ["--python-platform", f"{machine}-unknown-linux-musl", "--only-binary", ":all:"]
        resolve = ["uv", "pip", "compile", "--constraint", constraints, *platform, tmp_path / "in"]
        assert "cbor2==" in subprocess.check_output(resolve, text=True)
