import numpy as np

from h2auth_core.lab.corpus import Material
from h2auth_core.lab.families import LEFT_OUT, draw_families

CLIPS = {"one": [np.ones(100, np.float32)]}


def test_training_meets_every_family_but_those_left_out():
    rng, material = np.random.default_rng(0), Material(on_board=CLIPS, outdoors=CLIPS)

    trained, tested = (
        {
            name
            for _ in range(150)
            for name in draw_families(rng, material, training=side)[1].values()
        }
        for side in (True, False)
    )

    assert tested - trained == LEFT_OUT
