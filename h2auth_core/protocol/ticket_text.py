"""A ticket's bytes as text that survives mail, chat and QR codes."""

import base64
import re
import zlib

from ..errors import TicketError

MAX_TICKET_CHARS = 32_768

_NAME = "H2AUTH"
_VERSION = "1"
_LENGTH_BYTES = 2
_CHECKSUM_BYTES = 4


def wrap(body: bytes) -> str:
    """Return a body as capitals and digits, which keep a QR code small."""
    data = len(body).to_bytes(_LENGTH_BYTES) + body + _checksum(body)
    return f"{_NAME}{_VERSION}-{base64.b32encode(data).decode().rstrip('=')}"


def unwrap(text: str) -> list[bytes]:
    """Return the distinct bodies in a text, ignoring case, spacing, punctuation and other words."""
    if len(text) > MAX_TICKET_CHARS:
        raise TicketError(f"this is no ticket: it has more than {MAX_TICKET_CHARS} characters")
    # Base32 has no 1, so the ticket's own name cannot occur inside it.
    before, *copies = re.sub("[^A-Za-z0-9]", "", text).upper().split(_NAME + _VERSION)
    if not copies and re.search(rf"{_NAME}[2-9]", before):
        raise TicketError("this ticket needs a newer version of H2Auth")
    if not copies:
        raise TicketError(f"this is no ticket: a ticket starts with {_NAME}{_VERSION}-")
    return list(dict.fromkeys(map(_checked_body, copies)))


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)


def _checked_body(encoded: str) -> bytes:
    """Return the body at the start of a text. Its length comes first, so more text may follow."""
    digits = re.sub("[0189].*", "", encoded)
    data = base64.b32decode(digits + "A" * (-len(digits) % 8))
    end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES])
    body = data[_LENGTH_BYTES:end]
    if data[end : end + _CHECKSUM_BYTES] != _checksum(body):
        raise TicketError("the ticket is damaged or cut short, so copy all of it again")
    return body
