"""Where live sound comes from, in the terms that FFmpeg needs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from ..errors import MicrophoneError, MicrophoneFault

ESPHOME_RATE_HZ = 16_000
"""ESPHome's default. Its stream names the true rate in an HTTP header, which FFmpeg ignores."""

_SCHEMES = {"rtsp", "rtsps", "rtmp", "rtmps", "http", "https"}
_DOORBIRD_PATH = "/bha-api/audio-receive.cgi"
_ESPHOME_PATH = "/audio/microphones/"
# ALSA's own syntax is wider, and its `file` and `tee` plugins can run commands.
_ALSA_DEVICE = re.compile(r"\w+|(sysdefault|default|hw|plughw|dsnoop):[\w=,-]+", re.ASCII)


@dataclass(frozen=True)
class Source:
    """An address, with the format of sound that has no header. Its `repr` hides the address."""

    address: str = field(repr=False)
    format: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def stream(
        cls,
        url: str,
        *,
        username: str = "",
        password: str = "",
        rate_hz: int = ESPHOME_RATE_HZ,
        verify_tls: bool = True,
    ) -> "Source":
        """Name a network stream. A login is given as typed. `rate_hz` is for ESPHome alone."""
        try:
            parts = urlsplit(url.strip())
            # Reading the port raises if it is no number, as when a password holds a slash.
            valid = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            message = "the address is not that of an RTSP, RTMP or HTTP stream"
            raise MicrophoneError(MicrophoneFault.INVALID_ADDRESS, message)
        if username or password:
            login = f"{quote(username, safe='')}:{quote(password, safe='')}"
            parts = parts._replace(netloc=f"{login}@{parts.netloc.rpartition('@')[2]}")
        options = {"tls_verify": str(int(verify_tls))}
        if parts.path.endswith(_DOORBIRD_PATH):
            return cls(parts.geturl(), "mulaw", options | {"sample_rate": "8000"})
        if _ESPHOME_PATH in parts.path:
            return cls(parts.geturl(), "s16le", options | {"sample_rate": str(rate_hz)})
        return cls(parts.geturl(), None, options)

    @classmethod
    def alsa(cls, device: str) -> "Source":
        """Name a sound card of this machine, such as `default` or `plughw:1,0`."""
        if not _ALSA_DEVICE.fullmatch(device := device.strip()):
            message = "the name is not that of an ALSA device, such as default or plughw:1,0"
            raise MicrophoneError(MicrophoneFault.INVALID_ADDRESS, message)
        return cls(device, "alsa", {"ch_layout": "mono"})

    @classmethod
    def named(cls, name: str) -> "Source":
        """Name either, as a command line does."""
        return cls.stream(name) if "://" in name else cls.alsa(name)

    @property
    def verifies_tls(self) -> bool:
        """Whether the stream must show a certificate that this machine trusts."""
        return urlsplit(self.address).scheme.endswith("s") and self.options.get("tls_verify") == "1"

    @property
    def is_esphome(self) -> bool:
        """Whether the stream's rate has to be asked for."""
        return self.format == "s16le"
