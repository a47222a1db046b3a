import re

from devstack import ROOT


def test_each_fault_in_the_manual_names_tests_that_exist():
    rows = re.findall(r"^\| \d+ \|.*", (ROOT / "docs/faults.md").read_text(), re.MULTILINE)
    named = [re.findall(r"`(\S+\.py)::(\w+)`", row) for row in rows]

    assert rows
    assert all(named)
    for path, name in (each for row in named for each in row):
        assert f"def {name}" in (ROOT / "tests" / path).read_text()
