"""The home's side of a visit, from the drone's first message to the lease."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..audio.recording import Recording
from ..checks.policy import MAX_LATENCY_S
from ..protocol import messages as m
from ..protocol.delivery import Delivery
from ..protocol.endings import VisitReason
from ..protocol.machine import Machine, home_duration_s
from ..protocol.sound import SALT_BYTES, commitment, to_pcm
from .events import Event, Purpose, Status, Trigger, Visitor
from .judging import judge_attempt, margins, policy_for, refusal
from .ledger import Ledger, OwedClose
from .link import Link
from .opening import Opening
from .ports import Host

_LOGGER = logging.getLogger(__name__)

# The owner's time ends this much before the drone's, so that the drone learns the true reason.
_ANSWER_MARGIN_S = 2.0


@dataclass
class Porch:
    """What the visits to one door share."""

    host: Host
    ledger: Ledger
    unix_time: Callable[[], float]
    revealed_at: float
    """When porch audio last left the home, on the event loop's clock."""


class HomeVisit:
    """A visit that holds the door."""

    def __init__(self, porch: Porch, link: Link[Machine], visitor: Visitor) -> None:
        self.visitor = visitor
        self.link = link
        self.ear = porch.host.ear()
        self.opening: Opening | None = None
        self._porch = porch
        self._now = asyncio.get_running_loop().time
        self._approved = asyncio.Event()
        self._recorded = False
        if visitor.purpose is Purpose.REHEARSAL or not porch.host.asks_first:
            self._approved.set()

    @property
    def delivery(self) -> Delivery:
        """The delivery as it stands now."""
        assert self.visitor.delivery_id
        return self._porch.ledger.deliveries[self.visitor.delivery_id]

    @property
    def status(self) -> Status:
        """What the door is doing for this visit."""
        if not self._approved.is_set():
            return Status.AWAITING_APPROVAL
        if self.opening:
            return self.opening.status
        return Status.VERIFYING if self._recorded else Status.APPROACHING

    def approve(self) -> bool:
        """Take the owner's yes, unless it comes too late."""
        if self.link.machine.ending:
            return False
        self._approved.set()
        self._porch.host.changed()
        return True

    def report_box_fault(self) -> None:
        """Tell the drone to hold its parcel."""
        opened = self.status is Status.OPEN
        self.link.abort(VisitReason.BOX_FAULT if opened else VisitReason.BOX_DID_NOT_OPEN)

    async def steps(self) -> None:
        """Take the home's turns."""
        try:
            await self._prepare()
            while not await self._attempt():
                pass
        finally:
            self.ear.stop()
        self.link.proceed()  # A rehearsal has ended by now.
        await self._open_box()
        await self._grant_lease()

    async def _prepare(self) -> None:
        answer_by = self.link.machine.deadline - _ANSWER_MARGIN_S
        self._porch.host.fire(Event(Trigger.APPROACHING, self.visitor))
        await self.ear.open()
        try:
            async with asyncio.timeout_at(answer_by):
                await self._approved.wait()
        except TimeoutError:
            self._refuse_if(VisitReason.NOT_APPROVED)

    async def _attempt(self) -> bool:
        porch, link = self._porch, self.link
        # A stream runs behind the air, and must get past whatever was last revealed.
        await asyncio.sleep(max(porch.revealed_at + MAX_LATENCY_S - self._now(), 0))
        self._refuse_if(self.delivery.refuses_attempt(porch.unix_time()))
        attempt, duration_s = link.machine.attempt, home_duration_s(link.machine.plan)
        link.send(m.Ready())
        request = await link.receive()
        assert isinstance(request, m.Record)
        self._recorded = True
        porch.host.changed()
        porch.ledger.put(replace(self.delivery, attempts=self.delivery.attempts + 1))
        looking = porch.host.eye.look() if porch.host.eye else None
        heard = await self.ear.listen(duration_s, request.code)
        await porch.ledger.commit()

        salt = secrets.token_bytes(SALT_BYTES)
        pcm, digest = await asyncio.to_thread(_seal, heard.recording, duration_s, salt, attempt)
        link.send(m.Commit(digest))
        offer = await link.receive()
        assert isinstance(offer, m.Offer)
        ticket = self.delivery.ticket
        policy = policy_for(ticket, attempt, self.ear.range_m)
        judged = await judge_attempt(
            attempt, offer.pcm, offer.report, heard.recording, heard.beacon, policy
        )
        if looking and judged.verdict.accepted and (objection := await looking):
            judged = judged.overruled(objection)
        verdict = judged.verdict
        _LOGGER.debug("Visit %s, attempt %d: %s", self.visitor.visit_id, attempt + 1, verdict)
        porch.host.attempted(judged)
        if ticket.rehearsal:
            link.send(m.Findings(margins(verdict)))
        if not verdict.accepted:
            link.send(refusal(verdict))
            return False
        porch.revealed_at = self._now()
        link.send(m.Reveal(pcm, salt, heard.beacon))
        return isinstance(await link.receive(), m.Accept)

    async def _open_box(self) -> None:
        porch = self._porch
        self._refuse_if(self.delivery.refuses_opening(porch.unix_time()))
        self._refuse_if(None if porch.host.listens(Trigger.OPEN_BOX) else VisitReason.NO_AUTOMATION)
        porch.ledger.put(replace(self.delivery, used=True))
        porch.ledger.owe(OwedClose(self.visitor))
        await porch.ledger.commit()
        self.link.proceed()
        self.opening = Opening(porch.host, self.visitor)
        await self.opening.run()
        self.link.send(m.BoxOpen())

    async def _grant_lease(self) -> None:
        porch = self._porch
        request = await self.link.receive()
        assert isinstance(request, m.LeaseRequest)
        assert self.opening
        lease_end = porch.unix_time() + request.duration_s
        porch.ledger.owe(OwedClose(self.visitor, lease_end, sensed=self.opening.sensed))
        await porch.ledger.commit()
        self.link.send(m.Lease())

    def _refuse_if(self, reason: VisitReason | None) -> None:
        if reason:
            self.link.abort(reason)
        self.link.proceed()


def _seal(
    recording: Recording, duration_s: float, salt: bytes, attempt: int
) -> tuple[bytes, bytes]:
    pcm = to_pcm(recording, duration_s)
    return pcm, commitment(salt, attempt, pcm)
