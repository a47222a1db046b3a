"""Drawn pictures of what a door's camera sees: a garden, a drone, and things that are none."""

from collections.abc import Callable
from string import ascii_letters

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

from ..audio.spectra import Floats
from .signals import log_uniform

Colour = tuple[int, ...]

_SIDE = 192
"""Things are drawn this large on a clear ground, and then scaled."""
_CIRCLE = np.linspace(0, 2 * np.pi, 20)


def garden(rng: Generator, size: tuple[int, int] = (640, 480)) -> Image.Image:
    """Return a sky with clouds, over trees, houses and a lawn."""
    width, height = size
    blue = rng.random()
    sky = np.array([215 - 130 * blue, 218 - 75 * blue, 225 - 15 * blue]) * rng.uniform(0.7, 1.1)
    haze = np.linspace(0, 0.4, 6)[:, None] + rng.uniform(0, 0.4) * rng.random((6, 8))
    tones = sky + haze[..., None] * (240 - sky)
    picture = Image.fromarray(tones.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
    pen, ground = ImageDraw.Draw(picture), height * rng.uniform(0.78, 0.9)
    pen.rectangle((0, ground, width, height), _shade(rng, (80, 115, 60)))
    for x in rng.uniform(0, width, 6):
        half, top = width * rng.uniform(0.04, 0.1), ground - height * rng.uniform(0.08, 0.2)
        if rng.random() < 0.5:
            pen.rectangle((x - half, top, x + half, ground), _shade(rng, (175, 140, 115)))
            pen.polygon([(x - half, top), (x, top - half / 2), (x + half, top)], _paint(rng))
            pen.rectangle((x - half / 2, top + half / 5, x, top + half / 2), _paint(rng))
        else:
            pen.line((x, top, x, ground), (70, 55, 40), round(half / 5))
            for leaf in rng.normal((x, top), half / 3, (60, 2)):
                pen.circle(tuple(leaf), half / 6, _shade(rng, (55, 90, 45)))
    return picture.filter(ImageFilter.GaussianBlur(0.7))


def placed(
    picture: Image.Image, thing: Image.Image, centre: tuple[float, float], side: int
) -> Image.Image:
    """Return a picture with a thing in it, scaled to `side` pixels."""
    result, small = picture.copy(), thing.resize((side, side), Image.Resampling.BILINEAR)
    result.paste(small, (round(centre[0] - side / 2), round(centre[1] - side / 2)), small)
    return result


def drone(rng: Generator) -> Image.Image:
    """Return a multirotor, seen from the side or from below, and at times with a parcel."""
    thing, pen = _sheet()
    rise, roll, heading = rng.uniform(0.05, 1.3), rng.normal(0, 0.12), rng.uniform(0, 2 * np.pi)
    rotors = int(rng.choice([4, 4, 4, 6, 8]))
    blade = min(np.sin(np.pi / rotors) * rng.uniform(0.7, 0.95), 0.6)
    body, arm = _paint(rng), int(rng.integers(3, 10))
    frame = body if rng.random() < 0.6 else _paint(rng)

    def seen(radius: float | Floats, angle: float | Floats, up: float, at: complex = 0) -> Floats:
        flat = np.atleast_1d(at + radius * np.exp(1j * (angle + heading)))
        point = flat.real + 1j * (flat.imag * np.sin(rise) - up * np.cos(rise))
        point = point * np.exp(1j * roll) * 0.49 * _SIDE / (1 + blade) + _SIDE / 2 * (1 + 1j)
        return np.column_stack([point.real, point.imag]).ravel()

    def prism(radius: float, angles: Floats, top: float, bottom: float, colour: Colour) -> None:
        for up in np.linspace(top, bottom, 12):
            light = 0.75 if up == bottom else 1
            pen.polygon(seen(radius, angles, up).tolist(), tuple(int(c * light) for c in colour))

    def rod(start: Floats, end: Floats, width: int) -> None:
        pen.line([*start, *end], frame, width)

    angles = np.arange(rotors) * 2 * np.pi / rotors
    blur, frozen = int(rng.integers(0, 90)), rng.random() < 0.5
    for hub in np.exp(1j * (angles + heading)):
        pen.polygon(seen(blade, _CIRCLE, 0.16, hub).tolist(), (*frame, blur))
        if frozen:
            ends = seen(blade, rng.uniform(0, np.pi) + np.array([0, np.pi]), 0.16, hub)
            pen.line(ends.tolist(), (*frame, 170), 3)
    for angle in angles:
        rod(seen(0, 0, 0), seen(1, angle, 0.03), arm)
        rod(seen(1, angle, 0.15), seen(1, angle, -0.08), arm + 4)
        pen.circle(tuple(seen(1, angle, 0)), arm / 2 + 2, frame)
    corners = np.arange(4) * np.pi / 2 + np.pi / 4
    prism(rng.uniform(0.2, 0.42), _CIRCLE, 0.12, -rng.uniform(0.05, 0.25), body)
    if rng.random() < 0.7:
        spread, down = rng.uniform(0.35, 0.65), rng.uniform(0.35, 0.7)
        for angle in corners:
            rod(seen(0.25, angle, -0.1), seen(spread, angle, -down), 4)
    if rng.random() < 0.35:
        prism(rng.uniform(0.2, 0.35), corners, -0.25, -0.55, _shade(rng, (175, 135, 90)))
    return thing


def loudspeaker(rng: Generator) -> Image.Image:
    """Return a loudspeaker, on a pole or a tripod."""
    thing, pen = _sheet()
    half, bottom, colour = rng.uniform(25, 50), rng.uniform(100, 180), _paint(rng)
    pen.line((96, bottom, 96, _SIDE), colour, 5)
    if rng.random() < 0.5:
        pen.line((60, _SIDE, 96, (bottom + _SIDE) / 2, 132, _SIDE), colour, 4)
    pen.rectangle((96 - half, 5, 96 + half, bottom), colour)
    cone = _paint(rng)
    pen.circle((96, bottom * 0.65), half * 0.7, cone)
    pen.circle((96, bottom * 0.22), half * 0.3, cone)
    return thing


def bird(rng: Generator) -> Image.Image:
    """Return a bird with spread wings."""
    thing, pen = _sheet()
    colour, lift = _paint(rng), rng.uniform(-50, 60)
    for side in (-1, 1):
        elbow, tip = 96 + side * rng.uniform(30, 50), 96 + side * rng.uniform(60, 92)
        pen.polygon([(96, 86), (elbow, 76 - lift / 2), (tip, 96 - lift), (96, 112)], colour)
    pen.ellipse((86, rng.uniform(60, 84), 106, rng.uniform(112, 140)), colour)
    return thing.rotate(rng.normal(0, 35))


def oddment(rng: Generator) -> Image.Image:
    """Return a few shapes together, as a lamp, a sign, a balloon or an aerial might show."""
    thing, pen = _sheet()
    colour = _paint(rng)
    for _ in range(rng.integers(1, 5)):
        middle, half = rng.normal(96, 18, 2), rng.uniform(8, 70, 2)
        corners = [*(middle - half), *(middle + half)]
        colour = colour if rng.random() < 0.6 else _paint(rng)
        if rng.random() < 0.35:
            pen.line(rng.uniform(5, 187, 4).tolist(), colour, int(rng.integers(3, 14)))
        else:
            (pen.ellipse if rng.random() < 0.5 else pen.rectangle)(corners, colour)
    return thing.rotate(rng.normal(0, 15))


DECOYS: tuple[Callable[[Generator], Image.Image], ...] = (loudspeaker, bird, oddment)


def captioned(rng: Generator, picture: Image.Image) -> Image.Image:
    """Return a picture with a clock or a name on it, as most cameras add."""
    signs = list("0123456789" * 3 + ":-/. " * 2 if rng.random() < 0.6 else ascii_letters + " " * 8)
    text, result = "".join(rng.choice(signs, rng.integers(3, 22))), picture.copy()
    fill, rim = ("white", "black") if rng.random() < 0.8 else ("black", "white")
    ImageDraw.Draw(result).text(
        tuple(rng.uniform(0, (0.5, 0.9)) * picture.size),
        text,
        fill,
        font_size=round(log_uniform(rng, 7, 24)),
        stroke_width=int(rng.random() < 0.3),
        stroke_fill=rim,
    )
    return result


def view(thing: str | None, seed: int = 0) -> Image.Image:
    """Return one garden, empty or with a `drone` or a `loudspeaker` high in its middle."""
    picture = garden(rng := np.random.default_rng(seed))
    if thing is None:
        return picture
    return placed(
        picture, {"drone": drone, "loudspeaker": loudspeaker}[thing](rng), (320, 160), 140
    )


def _sheet() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    sheet = Image.new("RGBA", (_SIDE, _SIDE))
    return sheet, ImageDraw.Draw(sheet)


def _paint(rng: Generator) -> Colour:
    """Draw a colour, which is mostly a dark or a light grey."""
    grey = log_uniform(rng, 15, 90) if rng.random() < 0.7 else rng.uniform(215, 255)
    tint = rng.normal(0, 60 if rng.random() < 0.15 else 4, 3)
    return tuple(int(value) for value in np.clip(grey + tint, 0, 255))


def _shade(rng: Generator, colour: Colour) -> Colour:
    light = rng.uniform(0.6, 1.3)
    return tuple(int(value * light) for value in colour)
