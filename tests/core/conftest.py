from functools import cache

import pytest

from h2auth_core.simulator import render


@pytest.fixture(scope="session")
def take():
    """Render as the simulator does, but each scene only once."""
    return cache(lambda scene="genuine", seed=1, **options: render(scene, seed=seed, **options))
