"""A Transport on paho-mqtt: for the drone, the dock, and a home's line to a carrier."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from urllib.parse import unquote

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from ..errors import TransportError
from ..protocol.broker import Broker

_ANSWER_S = 10.0
_KEEPALIVE_S = 10
_QOS = 1


class PahoTransport:
    """One connection to a broker, which comes back by itself when it is lost."""

    def __init__(self, client: mqtt.Client) -> None:
        self.on_reconnect: Callable[[], None] | None = None
        self._client = client
        self._loop = asyncio.get_running_loop()
        self._receivers: dict[str, dict[Callable[[bytes], None], bool]] = {}
        self._connected: asyncio.Future[ReasonCode] = self._loop.create_future()
        self._awaited: dict[int | None, asyncio.Future[ReasonCode]] = {}
        client.on_connect = self._on_loop(self._on_connect)
        client.on_subscribe = self._on_loop(lambda mid, codes, _: self._on_answer(mid, codes[0]))
        client.on_message = self._on_loop(self._on_message)

    @classmethod
    @asynccontextmanager
    async def connect(
        cls, broker: Broker | str, *, will: tuple[str, bytes] | None = None
    ) -> AsyncIterator["PahoTransport"]:
        """Connect to a broker, or its URL. It retains `will` on a topic if we vanish."""
        broker = Broker(broker) if isinstance(broker, str) else broker
        try:
            client = await asyncio.to_thread(_client, broker, will)
            transport = cls(client)
            host = broker.parts.hostname or ""
            await asyncio.to_thread(client.connect, host, broker.port, _KEEPALIVE_S)
        except (OSError, ValueError) as error:
            raise TransportError(f"cannot reach the broker at {broker}: {error}") from None
        client.loop_start()
        try:
            await _granted(transport._connected, f"the connection to {broker}")
            yield transport
        finally:
            client.disconnect()
            await asyncio.to_thread(client.loop_stop)

    @property
    def connected(self) -> bool:
        """Whether the broker is there just now."""
        return self._client.is_connected()

    async def subscribe(
        self, topic: str, receive: Callable[[bytes], None], *, retained: bool = False
    ) -> Callable[[], None]:
        """Subscribe, and return once the broker has agreed."""

        def unsubscribe() -> None:
            del self._receivers[topic][receive]
            if not self._receivers[topic]:
                del self._receivers[topic]
                self._client.unsubscribe(topic)

        self._receivers.setdefault(topic, {})[receive] = retained
        _, mid = self._client.subscribe(topic, _QOS)
        try:
            # With no connection there is no message id, and the reconnect will subscribe.
            if mid is not None:
                await self._answer_to(mid, f"the subscription to {topic}")
        except BaseException:
            unsubscribe()
            raise
        return unsubscribe

    def publish(self, topic: str, payload: bytes) -> None:
        """Send a payload."""
        self._client.publish(topic, payload, _QOS)

    def retain(self, topic: str, payload: bytes) -> None:
        """Leave a payload at the broker, for whoever subscribes later."""
        self._client.publish(topic, payload, _QOS, retain=True)

    def _on_loop(self, handler: Callable[..., None]) -> Callable[..., None]:
        """Wrap a handler for paho, which calls from its own thread."""

        def callback(_client: mqtt.Client, _user_data: object, *arguments: object) -> None:
            self._loop.call_soon_threadsafe(handler, *arguments)

        return callback

    async def _answer_to(self, mid: int, request: str) -> None:
        self._awaited[mid] = self._loop.create_future()
        try:
            await _granted(self._awaited[mid], request)
        finally:
            del self._awaited[mid]

    def _on_connect(self, _flags: object, code: ReasonCode, _properties: object) -> None:
        if not self._connected.done():
            self._connected.set_result(code)
        for topic in self._receivers:
            self._client.subscribe(topic, _QOS)
        if self.on_reconnect:
            self.on_reconnect()

    def _on_answer(self, mid: int, code: ReasonCode) -> None:
        if (answer := self._awaited.get(mid)) and not answer.done():
            answer.set_result(code)

    def _on_message(self, message: mqtt.MQTTMessage) -> None:
        for receive, retained in list(self._receivers.get(message.topic, {}).items()):
            if retained or not message.retain:
                receive(message.payload)


def _client(broker: Broker, will: tuple[str, bytes] | None) -> mqtt.Client:
    parts = broker.parts
    websockets = parts.scheme.startswith("ws")
    client = mqtt.Client(
        CallbackAPIVersion.VERSION2, transport="websockets" if websockets else "tcp"
    )
    client.reconnect_delay_set(1, 2)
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
        client.tls_set_context(ssl.create_default_context(cadata=broker.ca))
    if will:
        client.will_set(*will, _QOS, retain=True)
    return client


async def _granted(answer: asyncio.Future[ReasonCode], request: str) -> None:
    try:
        code = await asyncio.wait_for(answer, _ANSWER_S)
    except TimeoutError:
        raise TransportError(f"the broker did not answer {request}") from None
    if code.is_failure:
        raise TransportError(f"the broker refused {request}: {code}")
