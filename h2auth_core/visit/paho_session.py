"""One connection of paho-mqtt, driven by the event loop.

paho's own thread waits with `select`, which fails in a process with over 1,024 open descriptors,
and it would read a flood faster than the loop takes it in. Here a turn of the loop reads only a
few payloads, so a flood waits at the broker and not in our memory.
"""

import asyncio
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Self, cast
from urllib.parse import unquote

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from ..errors import TransportError
from ..protocol.broker import Broker

QOS = 1
MAX_UNSENT = 1000
"""Payloads that the broker has yet to acknowledge. Any more are lost."""

Will = tuple[str, bytes]

_ANSWER_S = 10.0
_KEEPALIVE_S = 10
_TICK_S = 1.0
_LEAVE_S = 2.0
# paho numbers subscriptions from 1.
_CONNECTION = 0


class Session:
    """Lasts until its socket closes. Nothing that it failed to send is sent by the next one."""

    def __init__(self, client: mqtt.Client, receive: Callable[[mqtt.MQTTMessage], None]) -> None:
        self.client = client
        self._loop = loop = asyncio.get_running_loop()
        self._socket = cast("socket.socket", client.socket())
        self._closed = asyncio.Event()
        self._awaited: dict[int | None, asyncio.Future[ReasonCode | None]] = {}
        client.on_connect = lambda _c, _u, _flags, code, _p: self._answer(_CONNECTION, code)
        client.on_subscribe = lambda _c, _u, mid, codes, _p: self._answer(mid, codes[0])
        # A receiver publishes and may raise, and paho must be in the middle of neither.
        client.on_message = lambda _c, _u, message: _ignore(loop.call_soon(receive, message))
        client.on_socket_register_write = lambda *_: loop.add_writer(
            self._socket, client.loop_write
        )
        client.on_socket_unregister_write = lambda *_: _ignore(loop.remove_writer(self._socket))
        client.on_socket_close = lambda *_: self._drop()
        loop.add_reader(self._socket, self._read)
        self._timer = loop.call_later(_TICK_S, self._tick)

    @classmethod
    async def open(
        cls, broker: Broker, will: Will | None, receive: Callable[[mqtt.MQTTMessage], None]
    ) -> Self:
        """Connect, and return once the broker has agreed."""
        try:
            session = cls(await asyncio.to_thread(_dial, broker, will), receive)
        except (OSError, ValueError) as error:
            raise TransportError(f"cannot reach the broker at {broker}: {error}") from None
        try:
            if not await session._granted(_CONNECTION, request := f"the connection to {broker}"):
                raise TransportError(f"the broker did not answer {request}")
        except BaseException:
            session._drop()
            raise
        return session

    @property
    def over(self) -> bool:
        """Whether the socket has closed."""
        return self._closed.is_set()

    async def lost(self) -> None:
        """Return once the socket has closed."""
        await self._closed.wait()

    async def subscribe(self, topic: str) -> None:
        """Subscribe, and return once the broker has agreed or is lost."""
        await self._granted(self.client.subscribe(topic, QOS)[1], f"the subscription to {topic}")

    async def leave(self) -> None:
        """Send what is waiting, then the goodbye that keeps the broker from publishing the will."""
        try:
            if not self.over:
                self.client.disconnect()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.lost(), _LEAVE_S)
        finally:
            self._drop()

    async def _granted(self, mid: int | None, request: str) -> bool:
        answer = self._awaited[mid] = self._loop.create_future()
        try:
            code = await asyncio.wait_for(answer, _ANSWER_S)
        except TimeoutError:
            raise TransportError(f"the broker did not answer {request}") from None
        finally:
            del self._awaited[mid]
        if code is not None and code.is_failure:
            raise TransportError(f"the broker refused {request}: {code}")
        return code is not None

    def _answer(self, mid: int | None, code: ReasonCode | None) -> None:
        if (answer := self._awaited.get(mid)) and not answer.done():
            answer.set_result(code)

    def _read(self) -> None:
        try:
            self.client.loop_read()
        except Exception:  # noqa: BLE001
            # paho meets a malformed packet with whatever its parser raises, and would again.
            self._drop()
        # What TLS has already decrypted does not make the socket readable.
        if not self.over and hasattr(self._socket, "pending") and self._socket.pending():
            self._loop.call_soon(self._read)

    def _tick(self) -> None:
        self._timer = self._loop.call_later(_TICK_S, self._tick)
        self.client.loop_misc()

    def _drop(self) -> None:
        if self.over:
            return
        self._closed.set()
        self._timer.cancel()
        self._loop.remove_reader(self._socket)
        self._loop.remove_writer(self._socket)
        self._socket.close()
        self.client.on_socket_unregister_write = self.client.on_socket_close = None
        self.client.on_socket_register_write = None
        for mid in self._awaited:
            self._answer(mid, None)


def _ignore(_result: object) -> None:
    """Let a lambda return None, as paho's callbacks must."""


def _dial(broker: Broker, will: Will | None) -> mqtt.Client:
    parts = broker.parts
    websockets = parts.scheme.startswith("ws")
    client = mqtt.Client(
        CallbackAPIVersion.VERSION2,
        transport="websockets" if websockets else "tcp",
        # Otherwise paho answers some refusals by dialling again, from the event loop.
        reconnect_on_failure=False,
    )
    client.max_queued_messages_set(MAX_UNSENT)
    # paho would hold back all but 20 payloads, and say goodbye ahead of them.
    client.max_inflight_messages_set(MAX_UNSENT)
    if websockets:
        client.ws_set_options(parts._replace(scheme="", netloc="").geturl() or "/mqtt")
    else:
        # Without this, a small frame waits up to 40 ms for TCP to acknowledge the one before.
        client.on_socket_open = lambda _c, _u, sock: sock.setsockopt(  # type: ignore[attr-defined]
            socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
        )
    if parts.username:
        client.username_pw_set(unquote(parts.username), unquote(parts.password or ""))
    if broker.is_encrypted:
        context = ssl.create_default_context(cadata=broker.ca)
        if broker.ca:
            # From 3.13 on, Python would refuse a CA that `openssl req -x509` made. The same ticket
            # must work on every side, whichever CA of the broker's chain it names.
            context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
        client.tls_set_context(context)
    if will:
        client.will_set(*will, QOS, retain=True)
    client.connect(parts.hostname or "", broker.port, _KEEPALIVE_S)
    if client.socket() is None:
        raise ConnectionError("it hung up")
    return client
