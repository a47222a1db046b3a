"""Where models are kept: plain arrays, which cannot run code as a pickle can."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ..errors import H2AuthError


def write_arrays(folder: Path, name: str, arrays: Iterable[NDArray[Any]]) -> Path:
    """Write a model's numbers, and return the file."""
    path = folder / f"{name}.npz"
    np.savez_compressed(path, *arrays)
    return path


def read_arrays(folder: Path, name: str) -> tuple[NDArray[Any], ...]:
    """Read them in the same order."""
    path = folder / f"{name}.npz"
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return tuple(arrays.values())
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise H2AuthError(f"{path} is missing, or not a model from `h2auth train`") from error
