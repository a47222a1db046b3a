"""A Transport on paho-mqtt, for programs other than Home Assistant."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from urllib.parse import unquote, urlsplit

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from ..errors import TransportError

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_ANSWER_S = 10.0
_QOS = 1


class PahoTransport:
    """One connection to a broker, which comes back by itself when it is lost."""

    def __init__(self, client: mqtt.Client) -> None:
        self._client = client
        self._loop = asyncio.get_running_loop()
        self._receivers: dict[str, Callable[[bytes], None]] = {}
        self._connected: asyncio.Future[ReasonCode] = self._loop.create_future()
        self._subscribing: dict[int | None, asyncio.Future[ReasonCode]] = {}
        client.on_connect = self._on_loop(self._on_connect)
        client.on_subscribe = self._on_loop(self._on_subscribe)
        client.on_message = self._on_loop(self._on_message)

    @classmethod
    @asynccontextmanager
    async def connect(cls, url: str) -> AsyncIterator["PahoTransport"]:
        """Connect to `mqtt://[user:password@]host[:port]`, or `mqtts://` for verified TLS."""
        client, host, port = await asyncio.to_thread(_client, url)
        transport = cls(client)
        try:
            await asyncio.to_thread(client.connect, host, port, keepalive=15)
        except (OSError, UnicodeError) as error:
            raise TransportError(f"cannot reach the broker at {host}:{port}: {error}") from None
        client.loop_start()
        try:
            await _granted(transport._connected, "the connection")
            yield transport
        finally:
            client.disconnect()
            await asyncio.to_thread(client.loop_stop)

    async def subscribe(self, topic: str, receive: Callable[[bytes], None]) -> Callable[[], None]:
        """Subscribe, and return once the broker has agreed."""

        def unsubscribe() -> None:
            del self._receivers[topic]
            self._client.unsubscribe(topic)

        self._receivers[topic] = receive
        _, mid = self._client.subscribe(topic, _QOS)
        answer = self._subscribing[mid] = self._loop.create_future()
        await _granted(answer, f"the subscription to {topic}")
        return unsubscribe

    def publish(self, topic: str, payload: bytes) -> None:
        """Send a payload."""
        self._client.publish(topic, payload, _QOS)

    def _on_loop(self, handler: Callable[..., None]) -> Callable[..., None]:
        """Wrap a handler for paho, which calls from its own thread."""

        def callback(_client: mqtt.Client, _user_data: object, *arguments: object) -> None:
            self._loop.call_soon_threadsafe(handler, *arguments)

        return callback

    def _on_connect(self, _flags: object, code: ReasonCode, _properties: object) -> None:
        if not self._connected.done():
            self._connected.set_result(code)
        for topic in self._receivers:
            self._client.subscribe(topic, _QOS)

    def _on_subscribe(self, mid: int, codes: list[ReasonCode], _properties: object) -> None:
        answer = self._subscribing.pop(mid, None)
        if answer and not answer.done():
            answer.set_result(codes[0])

    def _on_message(self, message: mqtt.MQTTMessage) -> None:
        if not message.retain and (receive := self._receivers.get(message.topic)):
            receive(message.payload)


def _client(url: str) -> tuple[mqtt.Client, str, int]:
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname, parts.port or _PORTS[parts.scheme]
    except (ValueError, KeyError):
        host = None
    if not host or parts.scheme not in _PORTS:
        raise TransportError(
            "a broker's address has the form mqtt[s]://[user:password@]host[:port]"
        )
    client = mqtt.Client(CallbackAPIVersion.VERSION2)
    client.reconnect_delay_set(1, 2)
    # Without this, a small frame waits up to 40 ms for TCP to acknowledge the one before.
    client.on_socket_open = lambda _c, _u, sock: sock.setsockopt(  # type: ignore[attr-defined]
        socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
    )
    if parts.username:
        client.username_pw_set(unquote(parts.username), unquote(parts.password or ""))
    if parts.scheme == "mqtts":
        client.tls_set_context(ssl.create_default_context())
    return client, host, port


async def _granted(answer: asyncio.Future[ReasonCode], request: str) -> None:
    try:
        code = await asyncio.wait_for(answer, _ANSWER_S)
    except TimeoutError:
        raise TransportError(f"the broker did not answer {request}") from None
    if code.is_failure:
        raise TransportError(f"the broker refused {request}: {code}")
