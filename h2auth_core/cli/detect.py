"""`h2auth detect`: tell whether there is a drone in a sound, a picture, or both."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..errors import H2AuthError
from ..witnesses.fusion import fuse
from ..witnesses.svm import probability
from .options import add_models

NO_DRONE = 1
_WITNESSES = ("heard", "seen")
_PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".bmp")


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the command line."""
    parser.epilog = "Exit status: 0 a drone, 1 no drone, 2 unusable input."
    parser.add_argument(
        "file", metavar="FILE", type=Path, help=f"a sound, or a picture ({', '.join(_PICTURES)})"
    )
    parser.add_argument(
        "other", metavar="OTHER", type=Path, nargs="?", help="the other kind, of the same moment"
    )
    add_models(parser)
    parser.add_argument("--plot", metavar="JPEG", type=Path, help="draw the box on the picture")
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")


def run(arguments: Namespace) -> int:
    """Print the answer."""
    files = [path for path in (arguments.file, arguments.other) if path]
    by_kind = {path.suffix.lower() in _PICTURES: path for path in files}
    if len(by_kind) < len(files):
        raise H2AuthError("two files must be one sound and one picture")
    if arguments.plot and True not in by_kind:
        raise H2AuthError("--plot needs a picture")
    scores, box = {}, None
    if sound := by_kind.get(False):
        scores["heard"] = _hear(sound, arguments.models)
    if picture := by_kind.get(True):
        scores["seen"], box = _see(picture, arguments.models, arguments.plot)
    score = fuse(*scores.values()) if sound and picture else sum(scores.values())
    each = {name: probability(scores[name]) if name in scores else None for name in _WITNESSES}
    if arguments.json:
        print(
            json.dumps({"drone": score > 0, "probability": probability(score), **each, "box": box})
        )
    else:
        print(f"{'drone' if score > 0 else 'no drone'} (probability {probability(score):.2f})")
        if sound and picture:
            print("  " + ", ".join(f"{name} {probability(z):.2f}" for name, z in scores.items()))
        if box:
            print("  {width} by {height} pixels, {x} from the left and {y} down".format(**box))
    return 0 if score > 0 else NO_DRONE


def _hear(path: Path, models: Path) -> float:
    from ..audio.recording import Recording
    from ..witnesses.heard.detector import hear

    return hear(Recording.from_file(path), models)


def _see(path: Path, models: Path, plot: Path | None) -> tuple[float, dict[str, Any] | None]:
    from ..witnesses.seen.detector import see_drone
    from ..witnesses.seen.snapshot import marked, open_picture

    sighting = see_drone(picture := open_picture(path), models=models)
    if plot:
        try:
            plot.write_bytes(marked(picture, sighting))
        except OSError as error:
            raise H2AuthError(f"cannot write to {plot}: {error.strerror}") from error
    if sighting.box is None:
        return sighting.score, None
    return sighting.score, {name: round(value) for name, value in asdict(sighting.box).items()}
