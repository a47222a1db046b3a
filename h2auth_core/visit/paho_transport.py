"""A Transport on paho-mqtt: for the drone, the dock, and a home's line to a carrier."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import paho.mqtt.client as mqtt

from ..errors import TransportError
from ..protocol.broker import Broker
from .paho_session import QOS, Session, Will

_RECONNECT_S = 1.0


class PahoTransport:
    """A connection to a broker, which comes back by itself when it is lost."""

    def __init__(self, broker: Broker, will: Will | None) -> None:
        self.on_reconnect: Callable[[], None] | None = None
        self._broker = broker
        self._will = will
        self._session: Session | None = None
        self._receivers: dict[str, dict[Callable[[bytes], None], bool]] = {}

    @classmethod
    @asynccontextmanager
    async def connect(
        cls, broker: Broker | str, *, will: Will | None = None, patient: bool = False
    ) -> AsyncIterator["PahoTransport"]:
        """Connect to a broker, or its URL. It retains `will` on a topic if we vanish.

        A `patient` transport does not wait for the broker, and connects whenever that appears.
        """
        transport = cls(Broker(broker) if isinstance(broker, str) else broker, will)
        if not patient:
            await transport._connect()
        keeper = asyncio.create_task(transport._keep_connected())
        try:
            yield transport
        finally:
            keeper.cancel()
            await asyncio.wait([keeper])
            if transport._session:
                await transport._session.leave()

    @property
    def connected(self) -> bool:
        """Whether the broker is there just now."""
        return self._client is not None

    async def subscribe(
        self, topic: str, receive: Callable[[bytes], None], *, retained: bool = False
    ) -> Callable[[], None]:
        """Subscribe, and return once the broker has agreed, or at once while it is away."""

        def unsubscribe() -> None:
            del self._receivers[topic][receive]
            if not self._receivers[topic]:
                del self._receivers[topic]
                if client := self._client:
                    client.unsubscribe(topic)

        self._receivers.setdefault(topic, {})[receive] = retained
        try:
            if self._session and self.connected:
                await self._session.subscribe(topic)
        except BaseException:
            unsubscribe()
            raise
        return unsubscribe

    def publish(self, topic: str, payload: bytes) -> None:
        """Send a payload, or lose it while the broker is away."""
        if client := self._client:
            client.publish(topic, payload, QOS)

    def retain(self, topic: str, payload: bytes) -> None:
        """Leave a payload at the broker, for whoever subscribes later."""
        if client := self._client:
            client.publish(topic, payload, QOS, retain=True)

    @property
    def _client(self) -> mqtt.Client | None:
        return self._session.client if self._session and not self._session.over else None

    async def _connect(self) -> None:
        self._session = await Session.open(self._broker, self._will, self._receive)
        for topic in self._receivers:
            self._session.client.subscribe(topic, QOS)
        if self.on_reconnect:
            self.on_reconnect()

    async def _keep_connected(self) -> None:
        while True:
            if self._session:
                await self._session.lost()
            await asyncio.sleep(_RECONNECT_S)
            with suppress(TransportError):
                await self._connect()

    def _receive(self, message: mqtt.MQTTMessage) -> None:
        for receive, retained in list(self._receivers.get(message.topic, {}).items()):
            if retained or not message.retain:
                receive(message.payload)
