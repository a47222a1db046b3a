"""A JSON document in a file that only its owner can read, and that a power cut leaves whole."""

import asyncio
import json
import os
from pathlib import Path
from typing import Any

from ..errors import StorageError

VERSION = 1


class FileStore:
    """A `DeliveryStore`, which also holds the dock's other small documents."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writing = asyncio.Lock()

    async def load(self) -> dict[str, Any] | None:
        """Return the document, if there is one."""
        try:
            stored = json.loads(await asyncio.to_thread(self._path.read_bytes))
            version, document = stored["version"], dict(stored["data"])
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StorageError(f"cannot read {self._path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise StorageError(f"{self._path} is damaged") from None
        if version != VERSION:
            raise StorageError(f"{self._path} needs a newer version of H2Auth")
        return document

    async def save(self, document: dict[str, Any]) -> None:
        """Replace the document, and return only once it is on disk."""
        try:
            async with self._writing:
                await asyncio.to_thread(
                    self._write, json.dumps({"version": VERSION, "data": document})
                )
        except OSError as error:
            raise StorageError(f"cannot write {self._path}: {error.strerror}") from None

    def _write(self, text: str) -> None:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        part = self._path.with_suffix(".part")
        part.touch(0o600)
        with part.open("w") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        part.replace(self._path)
        folder = os.open(self._path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
