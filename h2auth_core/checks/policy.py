"""A judge's own configuration. Nothing that a peer sends changes it."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import H2AuthError
from ..models.network import SHIPPED
from .beacon import MAX_RANGE_M

MAX_LATENCY_S = 2.0
"""How far a doorbell's stream may run behind the air."""
MIN_SLACK_S = 0.5
"""A narrower search has too few wrong lags to score the right one against."""
MAX_SLACK_S = 10.0


@dataclass(frozen=True)
class Policy:
    """Which checks must pass, how far the lag is searched, and whether a mismatch is final."""

    required: frozenset[str] = frozenset({"match", "rotors", "liveness"})
    """These checks must be assessed. A check that fails refuses the pair, required or not."""
    slack_s: float = MIN_SLACK_S
    """How far the shorter recording may reach past either end of the longer one."""
    final: bool = True
    """Whether this is the last attempt. Before it, a mismatch or a loudspeaker is a `retry`."""
    models: Path = SHIPPED
    """A folder that `h2auth train` wrote."""
    beacon_range_m: float | None = None
    """How far away the drone may be. Setting it makes `beacon` required."""

    def __post_init__(self) -> None:
        if self.beacon_range_m is not None:
            if not 0 < self.beacon_range_m <= MAX_RANGE_M:
                raise H2AuthError(f"the beacon's range must be above 0, up to {MAX_RANGE_M:g} m")
            object.__setattr__(self, "required", self.required | {"beacon"})
        if not MIN_SLACK_S <= self.slack_s <= MAX_SLACK_S:
            raise H2AuthError(
                f"the slack must be {MIN_SLACK_S:g} to {MAX_SLACK_S:g} s, not {self.slack_s:g}"
            )


DEFAULT_POLICY = Policy()


@dataclass(frozen=True)
class AttemptPlan:
    """How long each side records in one attempt of a visit."""

    duration_s: float
    """The length of the drone's recording."""
    allowance_s: float
    """What the home records on top of that, for the latency of its stream."""
    slack_s: float = MIN_SLACK_S
    """How late the home may start, since the word to record takes time to reach it."""


ATTEMPTS = (
    AttemptPlan(1.5, 0.3),
    AttemptPlan(3.0, MAX_LATENCY_S, slack_s=1.0),
    AttemptPlan(5.0, MAX_LATENCY_S, slack_s=1.0),
)
"""A quick attempt for a clear porch and a prompt stream, then two for a slow stream or link."""


def live_policy(
    attempt: int, *, rotor_telemetry: bool, beacon_range_m: float | None = None
) -> Policy:
    """Return the policy for an attempt of a visit, counted from 0."""
    required = DEFAULT_POLICY.required | {"level"}
    if rotor_telemetry:
        required |= {"motion"}
    last = len(ATTEMPTS) - 1
    slack_s = ATTEMPTS[min(attempt, last)].slack_s
    return Policy(required, slack_s, final=attempt >= last, beacon_range_m=beacon_range_m)
