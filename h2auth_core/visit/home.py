"""The home's side of a visit, from the drone's first message to the lease."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..audio.microphone import Microphone
from ..audio.recording import Recording
from ..checks.policy import MAX_LATENCY_S
from ..checks.verdict import Reason
from ..protocol import messages as m
from ..protocol.delivery import Delivery
from ..protocol.endings import Ending, VisitOutcome, VisitReason
from ..protocol.machine import home_duration_s
from ..protocol.roles import Role
from ..protocol.sound import SALT_BYTES, commitment, to_pcm
from .events import Event, Status, Trigger, Visitor
from .judging import judge_attempt, refusal
from .ledger import Ledger, OwedClose
from .link import Link
from .ports import Host

_LOGGER = logging.getLogger(__name__)

# The owner's time ends this much before the drone's, so that the drone learns the true reason.
_ANSWER_MARGIN_S = 2.0
_VERIFIED = Ending(VisitOutcome.ACCEPTED, Reason.VERIFIED, Role.HOME)
_INTERRUPTED = Ending.because(VisitReason.INTERRUPTED, Role.HOME)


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

    def __init__(self, porch: Porch, link: Link, visitor: Visitor) -> None:
        self.visitor = visitor
        self.link = link
        self.microphone: Microphone = porch.host.microphone()
        self._porch = porch
        self._now = asyncio.get_running_loop().time
        self._approved = asyncio.Event()
        self._box_open = asyncio.Event()
        self._asked_to_open = False
        self._recorded = False
        if not porch.host.asks_first:
            self._approved.set()

    @property
    def status(self) -> Status:
        """What the door is doing for this visit."""
        if not self._approved.is_set():
            return Status.AWAITING_APPROVAL
        if self._asked_to_open:
            return Status.OPEN if self._box_open.is_set() else Status.OPENING
        return Status.VERIFYING if self._recorded else Status.APPROACHING

    def approve(self) -> None:
        """Take the owner's yes."""
        self._approved.set()
        self._porch.host.status_changed()

    def confirm_open(self) -> bool:
        """Take the automation's word that the box is open, if it was asked to open it."""
        if self._asked_to_open:
            self._box_open.set()
        return self._asked_to_open

    def report_box_fault(self) -> bool:
        """Tell the drone to hold its parcel, if the box was asked to open."""
        if self._asked_to_open:
            opened = self._box_open.is_set()
            self.link.abort(VisitReason.BOX_FAULT if opened else VisitReason.BOX_DID_NOT_OPEN)
        return self._asked_to_open

    async def steps(self) -> None:
        """Take the home's turns."""
        try:
            await self._prepare()
            while not await self._attempt():
                pass
        finally:
            self.microphone.stop()
        await self._open_box()
        await self._grant_lease()

    @property
    def _delivery(self) -> Delivery:
        return self._porch.ledger.deliveries[self.visitor.delivery_id]

    async def _prepare(self) -> None:
        answer_by = self.link.machine.deadline - _ANSWER_MARGIN_S
        self._porch.host.fire(Event(Trigger.APPROACHING, self.visitor))
        await self.microphone.open()
        try:
            async with asyncio.timeout_at(answer_by):
                await self._approved.wait()
        except TimeoutError:
            self._refuse_if(VisitReason.NOT_APPROVED)

    async def _attempt(self) -> bool:
        porch, link = self._porch, self.link
        # A stream runs behind the air, and must get past whatever was last revealed.
        await asyncio.sleep(max(porch.revealed_at + MAX_LATENCY_S - self._now(), 0))
        self._refuse_if(self._delivery.refuses_attempt(porch.unix_time()))
        attempt, duration_s = link.machine.attempt, home_duration_s(link.machine.plan)
        link.send(m.Ready())
        await link.receive()  # Record
        self._recorded = True
        porch.host.status_changed()
        porch.ledger.put(replace(self._delivery, attempts=self._delivery.attempts + 1))
        recording = await self.microphone.record(duration_s)
        await porch.ledger.commit()

        salt = secrets.token_bytes(SALT_BYTES)
        pcm, digest = await asyncio.to_thread(_seal, recording, duration_s, salt, attempt)
        link.send(m.Commit(digest))
        offer = await link.receive()
        assert isinstance(offer, m.Offer)
        ticket = self._delivery.ticket
        verdict = await judge_attempt(offer.pcm, recording, offer.report, ticket, attempt)
        _LOGGER.debug("Visit %s, attempt %d: %s", self.visitor.visit_id, attempt + 1, verdict)
        if not verdict.accepted:
            link.send(refusal(verdict))
            return False
        porch.revealed_at = self._now()
        link.send(m.Reveal(pcm, salt))
        return isinstance(await link.receive(), m.Accept)

    async def _open_box(self) -> None:
        porch = self._porch
        self._refuse_if(self._delivery.refuses_opening(porch.unix_time()))
        self._refuse_if(None if porch.host.listens(Trigger.OPEN_BOX) else VisitReason.NO_AUTOMATION)
        porch.ledger.put(replace(self._delivery, used=True))
        porch.ledger.owe(OwedClose(self.visitor, 0.0, _INTERRUPTED))
        await porch.ledger.commit()
        self.link.proceed()
        self._asked_to_open = True
        porch.host.status_changed()
        porch.host.fire(Event(Trigger.OPEN_BOX, self.visitor, _VERIFIED))
        await self._box_open.wait()
        porch.host.status_changed()
        self.link.send(m.BoxOpen())

    async def _grant_lease(self) -> None:
        porch = self._porch
        request = await self.link.receive()
        assert isinstance(request, m.LeaseRequest)
        lease_end = porch.unix_time() + request.duration_s
        porch.ledger.owe(OwedClose(self.visitor, lease_end, _INTERRUPTED))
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
