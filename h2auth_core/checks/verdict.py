"""What a judge concludes from one pair of recordings."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    """The three answers. `retry` means that the judge could not tell."""

    ACCEPTED = "accepted"
    RETRY = "retry"
    REJECTED = "rejected"


class Reason(StrEnum):
    """Why a verdict came out as it did."""

    VERIFIED = "verified"
    NO_MATCH = "no_match"
    UNCLEAR = "unclear"
    TOO_SHORT = "too_short"
    SILENCE = "silence"
    WIND = "wind"
    POOR_AUDIO = "poor_audio"
    SAME_RECORDING = "same_recording"
    NOISY = "noisy"
    TOO_LOUD = "too_loud"
    SECOND_DRONE = "second_drone"
    FOREIGN_SOUND = "foreign_sound"
    LOUDSPEAKER = "loudspeaker"
    WRONG_MOTION = "wrong_motion"
    BEACON_UNHEARD = "beacon_unheard"
    TOO_FAR = "too_far"
    SECOND_BEACON = "second_beacon"
    NOT_SEEN = "not_seen"
    NO_PICTURE = "no_picture"
    NO_REPORT = "no_report"
    NOT_ASSESSED = "not_assessed"

    @property
    def advice(self) -> str:
        """What happened and what to try, for a person to read."""
        return _ADVICE[self]

    def outcome(self, *, final: bool) -> Outcome:
        """Return what this reason means for an attempt, which may be a visit's last."""
        if self is Reason.VERIFIED:
            return Outcome.ACCEPTED
        refused = self in _ATTACKS or (final and self in _SUSPICIONS)
        return Outcome.REJECTED if refused else Outcome.RETRY


_ATTACKS = {Reason.TOO_LOUD, Reason.SAME_RECORDING}
_SUSPICIONS = {Reason.NO_MATCH, Reason.LOUDSPEAKER, Reason.TOO_FAR, Reason.SECOND_BEACON}
_ADVICE = {
    Reason.VERIFIED: "Both microphones heard the same rotors at the same moment.",
    Reason.NO_MATCH: "The microphones did not hear the same rotors at the same moment.",
    Reason.UNCLEAR: "The rotors were not heard clearly enough. Record for longer, or from closer.",
    Reason.TOO_SHORT: "A recording is shorter than a second.",
    Reason.SILENCE: "A recording is silent. Check that its microphone is on.",
    Reason.WIND: "Wind drowns out the rotors. Fit a windscreen, or wait for a lull.",
    Reason.POOR_AUDIO: (
        "A recording is clipped, has gaps or holds no rotor tones. Lower the microphone's gain,"
        " turn off its noise suppression, and check its network."
    ),
    Reason.SAME_RECORDING: "One recording is a copy of the other, not a second microphone.",
    Reason.NOISY: "The drone hears more sound than its rotors make. Wait until it is quieter.",
    Reason.TOO_LOUD: "Something near the drone is about as loud as its own rotors.",
    Reason.SECOND_DRONE: "The door also hears other rotors. Wait until the drone is alone.",
    Reason.FOREIGN_SOUND: "What both microphones heard is not mainly this drone's rotors.",
    Reason.LOUDSPEAKER: "The rotors' sound at the door seems to come out of a loudspeaker.",
    Reason.WRONG_MOTION: "The tones at the door do not follow the reported rotor speeds.",
    Reason.BEACON_UNHEARD: "One side did not hear the beacon. Turn the speaker up, or come closer.",
    Reason.TOO_FAR: "By the beacon's travel time, the drone is too far away, or is being relayed.",
    Reason.SECOND_BEACON: "The beacon also came from somewhere other than the door's speaker.",
    Reason.NOT_SEEN: "The camera shows no drone. Hover where it can see.",
    Reason.NO_PICTURE: "The camera gave no picture.",
    Reason.NO_REPORT: "The drone's report is missing, or lacks what a required check needs.",
    Reason.NOT_ASSESSED: "A required check could not be assessed.",
}


@dataclass(frozen=True)
class CheckResult:
    """Whether one check passed, and by how much."""

    passed: bool | None
    """None means not assessed."""
    score: float | None = None
    margin: float | None = None
    """How far the score is on the passing side of its threshold. Negative means failed."""

    @classmethod
    def at_least(cls, threshold: float, score: float) -> "CheckResult":
        """Return the result of a check that a high score passes."""
        return cls(score >= threshold, score, score - threshold)


class Finding(NamedTuple):
    """What a check hands to the judge."""

    result: CheckResult
    reason: Reason = Reason.NOT_ASSESSED
    """Why the result is no pass, if it is none."""


NOT_ASSESSED = Finding(CheckResult(None))


@dataclass(frozen=True)
class Verdict:
    """The outcome for one pair of recordings, with its reason and each check's result."""

    outcome: Outcome
    reason: Reason
    score: float
    """Higher means more alike."""
    checks: Mapping[str, CheckResult]

    @property
    def accepted(self) -> bool:
        """Whether the drone is verified."""
        return self.outcome is Outcome.ACCEPTED
