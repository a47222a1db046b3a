"""The errors that the library raises on purpose. Any other exception is a bug."""

from enum import StrEnum


class H2AuthError(Exception):
    """Bad input or a failed surrounding. The message is one line that names the cause."""


class UnusableAudioError(H2AuthError):
    """A file or array cannot serve as a recording."""


class MicrophoneFault(StrEnum):
    """What is wrong with a live microphone."""

    INVALID_ADDRESS = "invalid_address"
    CANNOT_CONNECT = "cannot_connect"
    INVALID_AUTH = "invalid_auth"
    NO_SOURCE = "no_source"
    NO_AUDIO = "no_audio"
    SILENT = "silent"
    STALLED = "stalled"
    WRONG_RATE = "wrong_rate"


class MicrophoneError(H2AuthError):
    """A microphone gives no usable live sound. The message never holds its address."""

    def __init__(self, fault: MicrophoneFault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


class TicketError(H2AuthError):
    """A text is no valid ticket, or a ticket cannot be made or used. Never quotes the ticket."""


class DeliveryError(H2AuthError):
    """A delivery cannot be added or found."""


class StaleVisitError(H2AuthError):
    """An answer names a visit that is not waiting for it."""

    def __init__(self) -> None:
        super().__init__("this visit is over, or is not waiting for that answer")


class DoorError(H2AuthError):
    """A door cannot do as asked just now. The message is the reason's name."""


class StorageError(H2AuthError):
    """The deliveries cannot be read or written."""


class TransportError(H2AuthError):
    """The broker cannot be reached, or refuses us."""


class PeerError(H2AuthError):
    """The other side broke the protocol."""


class DockError(H2AuthError):
    """A dock does not answer, or its hardware or files cannot be used."""
