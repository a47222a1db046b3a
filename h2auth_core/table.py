"""A CSV file, as a spreadsheet or a script saves it."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .errors import H2AuthError

MAX_BYTES = 50_000_000

_DELIMITERS = ",;\t"
_MAX_VALUE = 1e30


@dataclass(frozen=True)
class Table:
    """Text in named columns. Names are compared without regard to case or outer spaces."""

    path: Path
    names: list[str]
    rows: list[list[str]]
    lines: list[int]
    """Where each row ends in the file."""
    decimal_comma: bool

    @classmethod
    def read(cls, path: Path) -> "Table":
        """Read UTF-8 with commas, semicolons or tabs between cells, and a first row of names."""
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise H2AuthError(f"{path}: {error.strerror}") from None
        if len(data) > MAX_BYTES:
            raise H2AuthError(f"{path} has more than {MAX_BYTES // 1_000_000} MB")
        # Only names and labels can be other than ASCII, and those need only stay distinct.
        text = data.decode("utf-8-sig", "backslashreplace")
        if "\0" in text:
            raise H2AuthError(f"{path} is a workbook or UTF-16: save it as CSV in UTF-8")
        delimiter = max(_DELIMITERS, key=text.lstrip().partition("\n")[0].count)
        reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            found = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise H2AuthError(f"{path}, line {reader.line_num}: {error}") from None
        # Excel's own hint at the delimiter, such as sep=; is no row.
        found = [(line, row) for line, row in found if any(row) and row[0] != "sep="]
        if len(found) < 2:
            raise H2AuthError(f"{path} needs a row of column names, and rows below it")
        names = [name.casefold() for name in found[0][1]]
        if len(set(filter(None, names))) < len(list(filter(None, names))):
            twice = next(name for name in names if name and names.count(name) > 1)
            raise H2AuthError(f"{path} has two columns named {twice!r}")
        for line, row in found[1:]:
            if any(row[len(names) :]):
                raise H2AuthError(f"{path}, line {line}: {len(row)} cells in {len(names)} columns")
            row.extend([""] * (len(names) - len(row)))
        lines, rows = zip(*found[1:], strict=True)
        return cls(path, names, list(rows), list(lines), delimiter != ",")

    def key(self, name: str) -> str:
        """Return a column's name as `names` has it."""
        if (key := name.strip().casefold()) not in self.names:
            known = ", ".join(filter(None, self.names))
            raise H2AuthError(f"{self.path} has no column {name!r}, only {known:.300}")
        return key

    def texts(self, name: str) -> list[str]:
        """Return a column, none of whose cells is empty."""
        index = self.names.index(key := self.key(name))
        cells = [row[index] for row in self.rows]
        if "" in cells:
            raise H2AuthError(f"{self.path}, line {self.lines[cells.index('')]}: {key} is empty")
        return cells

    def numbers(self, names: Sequence[str]) -> NDArray[np.float64]:
        """Return columns as numbers, with the shape (rows, columns)."""
        return np.array([self._numbers(name) for name in names]).T

    def _numbers(self, name: str) -> list[float]:
        values = []
        for line, cell in zip(self.lines, self.texts(name), strict=True):
            try:
                value = float(cell.replace(",", ".") if self.decimal_comma else cell)
            except ValueError:
                value = math.nan
            if not abs(value) < _MAX_VALUE:
                raise H2AuthError(f"{self.path}, line {line}: {name} is {cell!r:.40}, not a number")
            values.append(value)
        return values
