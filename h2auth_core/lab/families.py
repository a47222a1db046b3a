"""The ways of simulating a visit, some of which training never meets."""

from dataclasses import replace

from numpy.random import Generator

from ..simulator.conditions import Conditions
from ..simulator.downwash import FLOW_KINDS
from ..simulator.suppressors import SUPPRESSORS
from ..simulator.trajectory import FLIGHTS, draw_hold
from ..simulator.yard import YARD_KINDS, Yard
from .corpus import Material, pick

Labels = dict[str, str]

RECORDED, MEASURED = "recorded", "measured"
LEFT_OUT = frozenset({"pulses", RECORDED, "speex", MEASURED})
"""The shipped models have met none of these."""
AXES = ("flow noise", "processing", "echoes", "flight", "codec")


def draw_families(
    rng: Generator, material: Material, *, training: bool
) -> tuple[Conditions, Labels]:
    """Draw synthetic conditions with one family on each of `AXES`, and name those."""

    def one(*names: str) -> str:
        return str(rng.choice([name for name in names if not (training and name in LEFT_OUT)]))

    flow = one(*FLOW_KINDS, *[RECORDED] * bool(material.on_board))
    echoes = one(*YARD_KINDS, *[MEASURED] * bool(material.outdoors))
    processing, flight = one(*SUPPRESSORS), one(*FLIGHTS)
    drawn = Conditions.draw(rng)
    if echoes == MEASURED:
        response = pick(rng, material.outdoors)[1]
        yard = replace(Yard.draw(rng), measured=response, reverberation_db=rng.uniform(-12, 0))
    else:
        yard = Yard.draw(rng, echoes)
    recording = pick(rng, material.on_board)[1] if flow == RECORDED else None
    conditions = replace(
        drawn,
        downwash=replace(drawn.downwash, kind=flow, recording=recording),
        doorbell=replace(drawn.doorbell, suppressor=processing),
        yard=yard,
        trajectory=FLIGHTS[flight](rng, draw_hold(rng)),
    )
    names = flow, processing, echoes, flight, drawn.doorbell.codec
    return conditions, dict(zip(AXES, names, strict=True))
