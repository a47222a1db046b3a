"""The hub's end of a dock: pairing, the lid, and the dock's microphone as an ear."""

import asyncio
from collections.abc import Awaitable
from contextlib import AsyncExitStack

from ..audio.recording import Recording
from ..errors import DockError, MicrophoneError, MicrophoneFault, TransportError
from ..protocol import dock as d
from ..protocol.endings import VisitReason
from ..protocol.sound import from_pcm, pcm_bytes
from ..protocol.vocabulary import Message
from .ear import Heard
from .link import Link, calling
from .ports import Transport


async def pair_dock(transport: Transport, dock_id: str, code: str) -> d.DockKeys:
    """Give a dock its lasting keys, and return the hub's."""
    keys = d.lasting_keys(dock_id)
    await DockClient(d.keys_from_code(dock_id, code)[d.HUB], transport).request(
        d.Pair(keys[d.DOCK].to_text())
    )
    # The first use of the new keys is what makes the dock forget its code.
    await DockClient(keys[d.HUB], transport).request(d.Describe())
    return keys[d.HUB]


class DockClient:
    """Makes one session for each request."""

    def __init__(self, keys: d.DockKeys, transport: Transport) -> None:
        self.dock_id = keys.delivery_id
        self._keys = keys
        self._transport = transport
        self._moving = asyncio.Lock()

    async def request(self, message: Message) -> d.DockState:
        """Ask something of the dock, and return its state."""
        async with calling(self._keys, self._transport, d.DockMachine, linger=False) as link:
            answer = await link.ask(message)
        if not isinstance(answer, d.DockState):
            raise DockError("the dock does not answer")
        return answer

    async def move_lid(self, *, to_open: bool) -> d.DockState:
        """Start the lid. Commands keep their order."""
        async with self._moving:
            return await self.request(d.MoveLid(to_open))

    def ear(self) -> "DockEar":
        """Return the dock's microphone and speaker, not yet open."""
        return DockEar(self._keys, self._transport)


class DockEar:
    """One session, during which the dock's microphone is open."""

    codec = "pcm_s16le"

    def __init__(self, keys: d.DockKeys, transport: Transport) -> None:
        self.range_m: float | None = None
        self._session = calling(keys, transport, d.DockMachine)
        self._parts = AsyncExitStack()
        self._link: Link[d.DockMachine] | None = None

    async def open(self) -> None:
        """Return once live samples flow at the dock."""
        try:
            self._link = await self._parts.enter_async_context(self._session)
        except TransportError as error:
            raise MicrophoneError(MicrophoneFault.CANNOT_CONNECT, str(error)) from error
        state = await self._ask(d.Listen())
        assert isinstance(state, d.DockState)
        self.range_m = state.range_m

    def listen(self, duration_s: float, code: bytes | None) -> Awaitable[Heard]:
        """Have the dock record, and play a code if it has a speaker."""
        return self._heard(d.Capture(duration_s, code))

    def stop(self) -> None:
        """End the session, which closes the microphone."""
        if self._link:
            self._link.abort(VisitReason.INTERRUPTED)

    async def stopped(self) -> None:
        """Return once the dock knows that."""
        await self._parts.aclose()

    async def _heard(self, request: d.Capture) -> Heard:
        answer = await self._ask(request)
        assert isinstance(answer, d.Captured)
        if len(answer.pcm) != pcm_bytes(request.duration_s):
            raise MicrophoneError(MicrophoneFault.STALLED, "the dock's recording is incomplete")
        scaled = await asyncio.to_thread(from_pcm, answer.pcm)
        return Heard(Recording(scaled.samples * answer.peak, scaled.rate_hz), answer.beacon)

    async def _ask(self, message: Message) -> Message:
        assert self._link
        answer = await self._link.ask(message)
        if answer is None:
            raise MicrophoneError(MicrophoneFault.CANNOT_CONNECT, "the dock does not answer")
        if isinstance(answer, d.Deaf):
            raise MicrophoneError(answer.fault, "the dock's microphone failed, as its log tells")
        return answer
