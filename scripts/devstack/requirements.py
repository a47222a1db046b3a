"""Prints what the stack's Home Assistant needs in order to start without installing anything."""

import json
from pathlib import Path

from homeassistant import bootstrap, components, const

from . import ROOT

_USED_BY_THE_STACK = {"generic", "history", "logbook", "recorder"}
# Imported by other components, whose manifests do not depend on them.
_IMPORTED = {"hassio", "zeroconf"}


def main() -> None:
    """Print one requirement a line."""
    manifest = json.loads((ROOT / "custom_components/h2auth/manifest.json").read_text())
    requirements = {f"homeassistant=={const.__version__}", *manifest["requirements"]}
    waiting = {*manifest["dependencies"], *bootstrap.DEFAULT_INTEGRATIONS}
    waiting |= _USED_BY_THE_STACK | _IMPORTED
    done = set()
    while waiting:
        done.add(domain := waiting.pop())
        path = Path(components.__file__).parent / domain / "manifest.json"
        manifest = json.loads(path.read_text())
        requirements.update(manifest.get("requirements", ()))
        waiting |= set(manifest.get("dependencies", ())) - done
    print("\n".join(sorted(requirements)))


if __name__ == "__main__":
    main()
