"""The address of an MQTT broker, as an option or a ticket gives it."""

import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from ..errors import TransportError

_PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}
_MAX_URL_CHARS = 1000
MAX_CA_BYTES = 4000
"""Twice a certificate for RSA 4096. A ticket must stay readable as its revocation list grows."""
# A carrier chooses the name, and the owner reads it in texts that are rendered as Markdown.
_HOST = re.compile(r"[\w.:%-]+")


@dataclass(frozen=True)
class Broker:
    """A URL that may hold a login. Neither `str` nor `repr` shows that."""

    url: str = field(repr=False)
    ca: bytes | None = field(default=None, repr=False)
    """A DER certificate to trust in place of the system's, for a broker with a CA of its own."""

    def __post_init__(self) -> None:
        try:
            host = _HOST.fullmatch(self.parts.hostname or "")
            valid = self.parts.scheme in _PORTS and host and self.port
        except ValueError:
            valid = False
        if not valid or len(self.url) > _MAX_URL_CHARS:
            raise TransportError(
                "a broker's address has the form mqtt[s]://[user:password@]host[:port] or ws[s]://…"
            )
        if len(self.ca or b"") > MAX_CA_BYTES:
            raise TransportError(f"a broker's CA certificate has at most {MAX_CA_BYTES} bytes")

    def __str__(self) -> str:
        return f"{self.parts.hostname}:{self.port}"

    @property
    def parts(self) -> SplitResult:
        """The URL, split."""
        return urlsplit(self.url.strip())

    @property
    def port(self) -> int:
        """The port given, or the scheme's usual one."""
        return self.parts.port or _PORTS[self.parts.scheme]

    @property
    def is_encrypted(self) -> bool:
        """Whether the connection is TLS, which is then always verified."""
        return self.parts.scheme in {"mqtts", "wss"}
