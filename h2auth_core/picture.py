"""One picture of an attempt, which shows a homeowner why the pair matched or did not.

It is drawn at twice the size of a phone's screen, in type that survives the reduction.
"""

from textwrap import fill

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .audio.spectra import TINY
from .checks import match
from .checks.judge import Examination
from .checks.search import Search
from .checks.sound import BAND_HZ, Sound
from .checks.verdict import Outcome, Verdict

Box = tuple[int, int, int, int]

_WIDTH, _LEFT, _RIGHT = 960, 40, 920
_HEADING_HEIGHT, _FULL_HEIGHT = 210, 1148
_DRONE_BOX = (_LEFT, 250, 470, 500)
_VERIFIER_BOX = (490, 250, _RIGHT, 500)
_GAUGE_BOX = (_LEFT, 570, _RIGHT, 606)
_CHECKS_TOP, _CHECK_HEIGHT = 666, 44
_LAG_BOX = (_LEFT, 988, _RIGHT, 1098)

_INK, _GREY, _PALE = "#222222", "#666666", "#dddddd"
_GREEN, _AMBER, _RED, _BLUE = "#1b7837", "#b35806", "#b2182b", "#0072b2"
_HEADLINES = {
    Outcome.ACCEPTED: ("The drone is verified", _GREEN),
    Outcome.RETRY: ("Could not tell", _AMBER),
    Outcome.REJECTED: ("The drone is not verified", _RED),
}
_CLAIMS = {
    "match": "Both heard the same sound at the same moment",
    "rotors": "That sound is this drone's rotors, and no other's",
    "liveness": "It comes through the air, not from a loudspeaker",
    "level": "Nothing loud is playing near the drone",
    "motion": "The sound follows the drone's own movements",
    "beacon": "The drone is within range of the door's speaker",
}

_SHOWN_HZ = 2500
_CONTRAST_DB = 22.0
_GAUGE_SCORES = (-2, match.THRESHOLD, 10 * match.THRESHOLD, 100 * match.THRESHOLD)
_GAUGE_PLACES = (0.01, 0.35, 0.8, 1)
"""Scores run into the hundreds, so the gauge gives the range around the threshold more room."""
_LEAST_PEAK = 25.0
"""The lag plot reaches at least this high, so that mere noise looks as small as it is."""


def draw(examination: Examination) -> Image.Image:
    """Draw the verdict, what each side heard, each check, and the likeness at every lag."""
    verdict, found, pair = examination.verdict, examination.search, examination.pair
    image = Image.new("RGB", (_WIDTH, _FULL_HEIGHT if found else _HEADING_HEIGHT), "white")
    pen = ImageDraw.Draw(image)
    pen.font = ImageFont.load_default(28)
    headline, colour = _HEADLINES[verdict.outcome]
    pen.text((_LEFT, 22), headline, colour, ImageFont.load_default(52))
    pen.text((_LEFT, 92), fill(verdict.reason.advice, 66), _INK)
    if found is None or pair is None:
        return image
    for box, title, sound in (
        (_DRONE_BOX, "The drone heard", pair.drone),
        (_VERIFIER_BOX, "The door heard", pair.verifier),
    ):
        image.paste(_spectrogram(sound).resize((box[2] - box[0], box[3] - box[1])), box[:2])
        _frame(pen, box, title)
    _gauge(pen, verdict.score)
    _checks(pen, verdict)
    _lags(pen, found)
    return image


def _spectrogram(sound: Sound) -> Image.Image:
    """Shade each cell by its level above the spectrum's trend: time across, pitch upwards."""
    level_db = 20 * np.log10(np.abs(sound.spectra) + TINY)
    trend = np.polynomial.Polynomial.fit(np.log(BAND_HZ), np.median(level_db, axis=0), 4)
    darkness = np.clip((level_db - trend(np.log(BAND_HZ))) / _CONTRAST_DB, 0, 1)
    return Image.fromarray((255 * (1 - darkness.T[BAND_HZ < _SHOWN_HZ][::-1])).astype(np.uint8))


def _gauge(pen: ImageDraw.ImageDraw, score: float) -> None:
    left, top, right, bottom = _GAUGE_BOX
    places = np.interp([score, match.THRESHOLD], _GAUGE_SCORES, _GAUGE_PLACES)
    reached, needed = (left + places * (right - left)).tolist()
    pen.rectangle((left, top, reached, bottom), _BLUE)
    _frame(pen, _GAUGE_BOX, f"Likeness: {max(int(score), 0)}")
    pen.line((needed, top - 8, needed, bottom + 8), _INK, 4)
    pen.text((needed, bottom + 10), f"needed: {match.THRESHOLD:g}", _GREY, anchor="ma")


def _checks(pen: ImageDraw.ImageDraw, verdict: Verdict) -> None:
    """Draw a tick, a cross or a dash as lines, since Pillow's own font has none."""
    marks = {
        True: (_GREEN, [(0, 18), (10, 28), (28, 6)]),
        False: (_RED, [(2, 6), (26, 30), (14, 18), (26, 6), (2, 30)]),
        None: (_GREY, [(4, 18), (24, 18)]),
    }
    for row, (name, claim) in enumerate(_CLAIMS.items()):
        passed = verdict.checks[name].passed
        colour, points = marks[passed]
        top = _CHECKS_TOP + row * _CHECK_HEIGHT
        pen.line([(_LEFT + across, top + down) for across, down in points], colour, 5)
        if passed is None:
            pen.text((_LEFT + 44, top), f"{claim} (not checked)", _GREY)
        else:
            pen.text((_LEFT + 44, top), claim, _INK)


def _lags(pen: ImageDraw.ImageDraw, found: Search) -> None:
    left, top, right, bottom = _LAG_BOX
    likeness = np.maximum(found.curves.sum(axis=0), 0)
    first_s, last_s = found.lags_s.min(), found.lags_s.max()
    across = np.interp(found.lags_s, (first_s, last_s), (left, right))
    down = np.interp(likeness, (0, max(likeness.max(), _LEAST_PEAK)), (bottom - 4, top + 4))
    _frame(pen, _LAG_BOX, "Likeness at each delay: a match is one tall peak")
    pen.line(np.column_stack([across, down]).ravel().tolist(), _BLUE, 3)
    pen.text((left, bottom + 6), f"{first_s:+.1f} s", _GREY, anchor="la")
    pen.text((right, bottom + 6), f"{last_s:+.1f} s", _GREY, anchor="ra")


def _frame(pen: ImageDraw.ImageDraw, box: Box, title: str) -> None:
    pen.rectangle(box, outline=_PALE, width=2)
    pen.text((box[0], box[1] - 8), title, _INK, anchor="ld")
