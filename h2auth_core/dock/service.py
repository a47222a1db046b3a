"""A dock as Home Assistant's microphone, speaker and lid. It judges nothing itself."""

import asyncio
import json
import logging
import math
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol, Self

import numpy as np

from ..errors import MicrophoneError, PeerError, StorageError, TicketError
from ..protocol import dock as d
from ..protocol.endings import VisitReason
from ..protocol.sound import to_pcm
from ..protocol.vocabulary import Message
from ..visit.ear import Ear, Heard
from ..visit.link import Link
from ..visit.ports import DeliveryStore, Transport
from ..visit.reception import Reception
from .lid import Lid

_LOGGER = logging.getLogger(__name__)

_Link = Link[d.DockMachine]
# Forged announcements can make the hub ask five times a second, and the lid must still move.
_SESSIONS_PER_S = 10


class RetainingTransport(Transport, Protocol):
    """A transport that can also announce."""

    def retain(self, topic: str, payload: bytes) -> None:
        """Leave a payload at the broker, for whoever subscribes later."""


@dataclass
class Pairing:
    """Who this dock is, and whom it obeys."""

    store: DeliveryStore
    dock_id: str
    code: str | None
    """Valid until a hub has used its lasting keys."""
    keys: d.DockKeys | None = None

    @classmethod
    async def load(cls, store: DeliveryStore, *, reset: bool = False) -> Self:
        """Read the pairing. A new or reset dock gets a new code."""
        stored = await store.load() or {}
        if reset or "code" not in stored:
            pairing = cls(store, stored.get("dock_id") or secrets.token_hex(8), d.new_code())
            await pairing.save()
            return pairing
        try:
            keys = d.DockKeys.from_text(stored["keys"], d.DOCK) if stored["keys"] else None
            return cls(store, stored["dock_id"], stored["code"], keys)
        except (KeyError, TypeError, TicketError):
            raise StorageError(
                "the dock's pairing is damaged: start it once with --reset"
            ) from None

    async def save(self) -> None:
        """Write the pairing."""
        keys = self.keys.to_text() if self.keys else None
        await self.store.save({"dock_id": self.dock_id, "code": self.code, "keys": keys})

    def announcement(self, *, online: bool) -> tuple[str, bytes]:
        """Return the topic and payload that tell of this dock. They give nothing away."""
        payload = json.dumps({"online": online, "paired": self.code is None})
        return d.announcement_topic(self.dock_id), payload.encode()


class DockService:
    """Answers the paired hub, and nobody else."""

    def __init__(
        self,
        pairing: Pairing,
        transport: RetainingTransport,
        lid: Lid,
        new_ear: Callable[[], Ear],
        range_m: float | None,
    ) -> None:
        self._pairing = pairing
        self._transport = transport
        self._lid = lid
        self._new_ear = new_ear
        self._range_m = range_m
        self._by_code: Reception[d.DockMachine] | None = None
        self._by_keys: Reception[d.DockMachine] | None = None
        self._listening: tuple[_Link, Ear] | None = None
        self._last_move_began = -math.inf

    async def start(self) -> None:
        """Listen for the hub, and announce the dock."""
        pairing = self._pairing
        if pairing.code:
            keys = d.keys_from_code(pairing.dock_id, pairing.code)[d.DOCK]
            self._by_code = await self._receive(keys, self._pair)
        if pairing.keys:
            self._by_keys = await self._receive(pairing.keys, self._obey)
        self._lid.listeners.append(self.announce)
        self.announce()

    async def stop(self) -> None:
        """End every session, and say that the dock is gone."""
        self._lid.listeners.remove(self.announce)
        for reception in filter(None, (self._by_code, self._by_keys)):
            await reception.stop()
        self._transport.retain(*self._pairing.announcement(online=False))

    def announce(self) -> None:
        """Hint to the hub that it should ask for the dock's state."""
        self._transport.retain(*self._pairing.announcement(online=True))

    async def _receive(
        self, keys: d.DockKeys, answer: Callable[[_Link, Message], Awaitable[Message]]
    ) -> Reception[d.DockMachine]:
        reception = Reception(keys, d.DockMachine, partial(self._serve, answer), _SESSIONS_PER_S)
        await reception.start(self._transport)
        return reception

    async def _serve(
        self, answer: Callable[[_Link, Message], Awaitable[Message]], link: _Link
    ) -> None:
        async def steps() -> None:
            while True:
                link.send(await answer(link, await link.receive()))

        try:
            await link.run(steps)
        finally:
            if self._listening and self._listening[0] is link:
                await self._close_ear()

    async def _pair(self, _link: _Link, request: Message) -> Message:
        if not isinstance(request, d.Pair) or self._pairing.code is None:
            raise PeerError("a pairing code serves only to pair")
        self._pairing.keys = d.DockKeys.from_text(request.keys, d.DOCK)
        await self._pairing.save()
        if self._by_keys:
            await self._by_keys.stop()
        self._by_keys = await self._receive(self._pairing.keys, self._obey)
        return self._state

    async def _obey(self, link: _Link, request: Message) -> Message:
        if self._by_code:
            by_code, self._by_code, self._pairing.code = self._by_code, None, None
            await by_code.stop()
            await self._pairing.save()
            self.announce()
        try:
            match request:
                case d.MoveLid():
                    # A command that was held up must not undo a later one.
                    if link.machine.began_at < self._last_move_began:
                        raise PeerError("a lid command came after a later one")
                    self._last_move_began = link.machine.began_at
                    await self._lid.move(to_open=request.open)
                case d.Listen():
                    await self._close_ear()
                    self._listening = link, (ear := self._new_ear())
                    await ear.open()
                case d.Capture() if self._listening:
                    heard = await self._listening[1].listen(request.duration_s, request.code)
                    return await asyncio.to_thread(_captured, heard, request.duration_s)
                case d.Pair():
                    raise PeerError("this dock is paired already")
        except MicrophoneError as error:
            _LOGGER.warning("The microphone failed: %s", error)
            return d.Deaf(error.fault)
        return self._state

    @property
    def _state(self) -> d.DockState:
        return d.DockState(self._lid.state, self._lid.sensed, self._range_m)

    async def _close_ear(self) -> None:
        if listening := self._listening:
            self._listening = None
            link, ear = listening
            ear.stop()
            link.abort(VisitReason.INTERRUPTED)
            await ear.stopped()


def _captured(heard: Heard, duration_s: float) -> d.Captured:
    peak = float(np.abs(heard.recording.samples).max())
    return d.Captured(to_pcm(heard.recording, duration_s), peak, heard.beacon)
