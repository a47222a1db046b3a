"""A drone asks before take-off whether a visit would get anywhere."""

from dataclasses import dataclass

from ..protocol import messages as m
from ..protocol.endings import VisitReason
from ..protocol.machine import Machine
from ..protocol.ticket import Ticket
from .link import calling
from .ports import Transport


@dataclass(frozen=True)
class HomeCheck:
    """What a home says of itself."""

    answered: bool
    refusal: VisitReason | None
    """Why a visit would be refused, or why there was no answer. None means armed."""
    microphone: bool = False
    automation: bool = False

    @property
    def ready(self) -> bool:
        """Whether nothing known stands in a visit's way."""
        return self.refusal is None and self.microphone and self.automation


async def check_home(ticket: Ticket, transport: Transport) -> HomeCheck:
    """Ask the home. This uses no attempt, fires no trigger and carries no sound."""
    async with calling(ticket, transport, Machine) as link:
        answer = await link.ask(m.Inquiry())
    if isinstance(answer, m.Readiness):
        return HomeCheck(True, answer.refusal, answer.microphone, answer.automation)
    reason = link.machine.ending and link.machine.ending.reason
    return HomeCheck(False, reason if isinstance(reason, VisitReason) else VisitReason.OTHER)
