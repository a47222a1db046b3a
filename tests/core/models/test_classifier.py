import numpy as np
import pytest

from h2auth_core import H2AuthError
from h2auth_core.models.classifier import Model
from h2auth_core.models.files import write_arrays
from h2auth_core.models.network import Network

DIFFERENCE = Network((np.array([[1.0], [-1], [0]]),))


def test_quantities_reach_the_network_by_name(tmp_path):
    model = Model("check", ("speed", "bend"))
    model.save(tmp_path, DIFFERENCE)

    assert model(tmp_path, {"bend": 1, "other": 9, "speed": 5}).tolist() == [4]


@pytest.mark.parametrize("features", [("bend", "speed"), ("speed",), ("speed", "ripple")])
def test_a_model_of_other_features_is_refused(tmp_path, features):
    Model("check", ("speed", "bend")).save(tmp_path, DIFFERENCE)

    with pytest.raises(H2AuthError, match=r"check\.npz.*other features.*h2auth train"):
        Model("check", features)(tmp_path, dict.fromkeys(features, 0))


def test_a_model_without_names_is_refused(tmp_path):
    write_arrays(tmp_path, "check", DIFFERENCE.layers)

    with pytest.raises(H2AuthError, match="h2auth train"):
        Model("check", ("speed", "bend"))(tmp_path, {"speed": 0, "bend": 0})
