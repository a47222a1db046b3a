"""Notices a file that was cut off, which FFmpeg decodes as far as it goes without a word."""

from os import SEEK_END
from typing import BinaryIO

import av

from ..errors import UnusableAudioError

_COMPLETE_SHARE = 0.9
"""A file with less of what its header promises was cut off. Stated bit rates are a little off."""
_UNKNOWN_WAV_BYTES = 2**31 - 2**20
"""Recorders that write to a pipe put a size above this into the header."""
_OGG_PAGE = b"OggS"
_OGG_HEADER_BYTES = 27
"""The last of them counts the segments, whose sizes follow, one byte each (RFC 3533)."""
_LONGEST_OGG_PAGE = _OGG_HEADER_BYTES + 255 + 255 * 255


class FileEnds:
    """The start, end and size of an open file, which is left at its start."""

    def __init__(self, file: BinaryIO) -> None:
        self._head, self._size = file.read(8), file.seek(0, SEEK_END)
        file.seek(max(self._size - _LONGEST_OGG_PAGE, 0))
        self._tail = file.read(_LONGEST_OGG_PAGE)
        file.seek(0)

    def check_size(self, stream: av.AudioStream) -> None:
        """Raise if the file is shorter than it says."""
        if self._head.startswith(_OGG_PAGE):
            if self._ends_within_a_page():
                raise UnusableAudioError("the file is cut off in the middle of an Ogg page")
        elif self._size < _COMPLETE_SHARE * (promised := self._promised_bytes(stream)):
            raise UnusableAudioError(f"the file is cut off at {self._size} of {promised} bytes")

    def _promised_bytes(self, stream: av.AudioStream) -> int:
        if self._head.startswith(b"RIFF"):
            # FFmpeg shortens a WAV file's duration to what is left of it.
            stated = int.from_bytes(self._head[4:], "little")
            return stated if stated < _UNKNOWN_WAV_BYTES else 0
        return int((stream.duration or 0) * (stream.time_base or 0) * (stream.bit_rate or 0) / 8)

    def _ends_within_a_page(self) -> bool:
        """Ogg states no length. Its last page need not be flagged: a live one never is."""
        page = self._tail[self._tail.rfind(_OGG_PAGE) :]
        if len(page) < _OGG_HEADER_BYTES:
            return _OGG_PAGE in page
        body = _OGG_HEADER_BYTES + page[_OGG_HEADER_BYTES - 1]
        return len(page) < body + sum(page[_OGG_HEADER_BYTES:body])


def check_length(container: av.container.InputContainer, decoded_s: float) -> None:
    """Raise if Matroska held less than it says. It states only the length of its longest track."""
    if "matroska" in container.format.name and len(container.streams) == 1:
        promised_s = (container.duration or 0) / av.time_base
        if decoded_s < _COMPLETE_SHARE * promised_s:
            raise UnusableAudioError(
                f"the file is cut off at {decoded_s:.1f} of {promised_s:.1f} s"
            )
