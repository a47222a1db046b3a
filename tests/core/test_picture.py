import numpy as np

from h2auth_core import Recording
from h2auth_core.checks.judge import examine
from h2auth_core.picture import draw

GREEN, RED, BLUE = (0x1B, 0x78, 0x37), (0xB2, 0x18, 0x2B), (0x00, 0x72, 0xB2)


def area(image, colour):
    return (np.asarray(image) == colour).all(axis=2).sum()


def test_a_match_shows_ticks_and_a_fuller_gauge_than_a_mismatch(take):
    genuine, impostor = (
        draw(examine(take(scene).drone, take(scene).verifier)) for scene in ("genuine", "impostor")
    )

    assert area(genuine, GREEN) > area(genuine, RED) == 0
    assert area(impostor, RED) > area(impostor, GREEN) == 0
    assert area(genuine, BLUE) > 2 * area(impostor, BLUE)


def test_audio_that_could_not_be_judged_gets_only_its_headline(take):
    image = draw(examine(take().drone, Recording(np.zeros(24_000), 8000)))

    assert image.height < image.width / 4
    assert area(image, (255, 255, 255)) < image.width * image.height
