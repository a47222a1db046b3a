"""The errors that the library raises on purpose. Any other exception is a bug."""


class H2AuthError(Exception):
    """Bad input or a failed surrounding. The message is one line that names the cause."""


class UnusableAudioError(H2AuthError):
    """A file or array cannot serve as a recording."""
