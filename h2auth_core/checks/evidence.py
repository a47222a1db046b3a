"""What the checks know about one attempt. Each part is worked out once, when first asked for."""

from dataclasses import dataclass
from functools import cached_property
from math import log

from .alignment import Aligned
from .beacon.hearing import BeaconHeard
from .policy import Policy
from .quality import impairment
from .quantities.following import following
from .quantities.path import path
from .quantities.sharing import sharing
from .quantities.timbre import timbre
from .quantities.tones import ToneMaps
from .report import Report
from .search import Search, search
from .sound import RATE_HZ, Sound
from .verdict import Reason


@dataclass(frozen=True, eq=False)
class Evidence:
    """Two usable sounds, and what came with them."""

    drone: Sound
    verifier: Sound
    policy: Policy
    report: Report | None = None
    verifier_beacon: BeaconHeard | None = None
    skipped_s: float = 0.0
    """How much of both recordings lies before these sounds."""

    @cached_property
    def search(self) -> Search:
        """How alike the sounds are at each lag."""
        return search(self.drone, self.verifier, self.policy.slack_s)

    @cached_property
    def pair(self) -> Aligned:
        """The sounds side by side, at the best lag."""
        return Aligned.at(self.drone, self.verifier, self.search)

    @cached_property
    def tones(self) -> ToneMaps:
        """Where each of them has tones."""
        return ToneMaps.of(self.pair)

    @cached_property
    def quantities(self) -> dict[str, float]:
        """Everything that is measured on the pair, by name."""
        return {
            "duration": log(len(self.pair.drone.samples) / RATE_HZ),
            "reported": float(self.report is not None),
            **sharing(self.tones),
            **timbre(self.tones),
            **path(self.pair, self.tones),
        }

    @cached_property
    def following(self) -> dict[str, float] | None:
        """How the tones follow the reported rotor speeds, if those trace a nudge."""
        if not (self.report and self.report.rotor_speeds):
            return None
        start_s = self.skipped_s + self.pair.start / RATE_HZ
        return following(self.tones, self.report.rotor_speeds, start_s)

    @cached_property
    def impairment(self) -> Reason | None:
        """A fault of the audio, which accounts for a failed check before an attacker does."""
        return impairment([self.drone, self.verifier])
