import numpy as np
import pytest

from h2auth_core.witnesses.product import product


@pytest.mark.parametrize("shape", [(1, 79, 64), (14, 513, 810), (100, 1152, 128), (3, 9000, 1)])
def test_the_blocks_make_up_the_whole_product(shape):
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=shape[:2]), rng.normal(size=shape[1:])

    np.testing.assert_allclose(product(left, right), left @ right, atol=1e-9)
