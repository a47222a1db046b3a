import numpy as np
import pytest

from h2auth_core import H2AuthError
from h2auth_core.models.files import write_arrays
from h2auth_core.models.network import Network, load

ABSOLUTE_PLUS_ONE = Network((np.array([[1.0, -1], [0, 0]]), np.array([[1.0], [1], [1]])))


def test_a_saved_network_gives_the_same_outputs(tmp_path):
    write_arrays(tmp_path, "model", ABSOLUTE_PLUS_ONE.layers)

    assert load(tmp_path, "model")(np.array([[-3.0], [2.0]])).tolist() == [[4], [3]]


def test_a_pickle_is_not_loaded(tmp_path):
    np.savez(tmp_path / "model.npz", np.array([object()]))

    with pytest.raises(H2AuthError, match="not a model"):
        load(tmp_path, "model")
