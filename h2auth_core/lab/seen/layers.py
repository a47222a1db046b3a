"""Takes the witness's layers from a published network."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...audio.spectra import Floats
from ...errors import H2AuthError
from ...models.files import write_arrays
from ...witnesses.seen.detector import LAYERS

_REPOSITORY = "timm/resnet18.a1_in1k"
_NORM_EPSILON = 1e-5
_CONVOLUTIONS = (
    ("conv1", "bn1"),
    *(
        (f"layer{block}.conv{number}", f"layer{block}.bn{number}")
        for block in ("1.0", "1.1", "2.0")
        for number in (1, 2)
    ),
    ("layer2.0.downsample.0", "layer2.0.downsample.1"),
)


def fetch_layers(directory: Path) -> Path:
    """Download the network, write the layers that are used, and return their file."""
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    try:
        tensors = load_file(hf_hub_download(_REPOSITORY, "model.safetensors"))
    except OSError as error:
        raise H2AuthError(f"cannot download {_REPOSITORY} from Hugging Face") from error
    return write_arrays(directory, LAYERS, (folded(tensors, *names) for names in _CONVOLUTIONS))


def folded(tensors: Mapping[str, Floats], convolution: str, norm: str) -> Floats:
    """Return a convolution and the batch normalisation after it as one layer."""
    scale = tensors[f"{norm}.weight"] / np.sqrt(tensors[f"{norm}.running_var"] + _NORM_EPSILON)
    weights = tensors[f"{convolution}.weight"].transpose(2, 3, 1, 0).reshape(-1, len(scale))
    biases = tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * scale
    return np.vstack([weights * scale, biases]).astype(np.float16)
