"""News for a radio on the porch, read by espeak-ng."""

import subprocess
from functools import cache
from io import BytesIO

from numpy.random import Generator

from ..audio.recording import Recording
from ..audio.spectra import Floats
from ..errors import H2AuthError
from ..simulator.signals import RATE_HZ

_TRAINING = (
    ("en-us+m1", "en-us+f2", "en-gb+m3", "en-gb-scotland+f4"),
    "The council has voted to repair the old bridge before winter. Work begins on Monday, and buses"
    " will go round by the harbour for six weeks. Tomorrow starts with fog, which lifts by noon.",
)
_TESTING = (
    ("en-gb+f1", "en-029+m2", "en-gb-x-rp+m7", "en-us+f5"),
    "Wheat prices fell again today after a good harvest in the south. In sport, the visitors won by"
    " three goals to one. Expect showers this evening, and a strong breeze along the whole coast.",
)
"""Each side of the split has its own voices and its own text."""


def news(rng: Generator, *, training: bool) -> Floats:
    """Return about ten seconds of one voice."""
    voices, text = _TRAINING if training else _TESTING
    return _spoken(str(rng.choice(voices)), text)


@cache
def _spoken(voice: str, text: str) -> Floats:
    command = ["espeak-ng", "-v", voice, "--stdout", text]
    try:
        wave = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise H2AuthError("with a corpus, porch news needs the program espeak-ng") from error
    return Recording.decode(BytesIO(wave)).resampled(RATE_HZ).samples
