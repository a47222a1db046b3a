"""Home Assistant's REST and WebSocket interfaces, as its frontend uses them."""

import asyncio
from collections.abc import Callable
from itertools import count
from typing import Any

import aiohttp

from .processes import StackError


class Client:
    """The owner's session."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.tokens: dict[str, Any] = {}
        self._http = aiohttp.ClientSession(url)
        self._ids = count(1)
        self._socket: aiohttp.ClientWebSocketResponse | None = None
        self._reader: asyncio.Task[None] | None = None
        self._answers: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._subscribers: dict[int, Callable[[Any], None]] = {}

    async def request(self, method: str, path: str, **options: Any) -> Any:
        """Make a REST request, and return its JSON."""
        headers = {"Authorization": f"Bearer {self.tokens['access_token']}"} if self.tokens else {}
        async with self._http.request(method, path, headers=headers, **options) as response:
            if not response.ok:
                raise StackError(f"{path} answered {response.status}: {await response.text()}")
            return await response.json()

    async def flow(self, handler: str, *answers: dict[str, Any], options: bool = False) -> Any:
        """Go through a config or options flow, and return its last step."""
        path = "/api/config/config_entries/" + ("options/flow" if options else "flow")
        step = await self.request("POST", path, json={"handler": handler})
        for answer in answers:
            step = await self.request("POST", f"{path}/{step['flow_id']}", json=answer)
        return step

    async def connect(self) -> None:
        """Open the WebSocket, anew after each start of Home Assistant."""
        self._socket = await self._http.ws_connect("/api/websocket")
        await self._socket.receive_json()
        await self._socket.send_json({"type": "auth", "access_token": self.tokens["access_token"]})
        await self._socket.receive_json()
        self._reader = asyncio.create_task(self._read(self._socket))

    async def command(self, kind: str, **fields: Any) -> Any:
        """Run a WebSocket command, and return its result."""
        return await self._command(next(self._ids), kind, fields)

    async def subscribe(self, kind: str, receive: Callable[[Any], None], **fields: Any) -> None:
        """Run a WebSocket command that goes on to send events."""
        self._subscribers[number := next(self._ids)] = receive
        await self._command(number, kind, fields)

    async def act(self, action: str, **data: Any) -> None:
        """Call an action, such as `h2auth.approve`."""
        domain, service = action.split(".")
        await self.command("call_service", domain=domain, service=service, service_data=data)

    async def close(self) -> None:
        """End the session."""
        if self._reader:
            self._reader.cancel()
        await self._http.close()

    async def _command(self, number: int, kind: str, fields: dict[str, Any]) -> Any:
        assert self._socket
        self._answers[number] = asyncio.get_running_loop().create_future()
        await self._socket.send_json({"id": number, "type": kind, **fields})
        answer = await asyncio.wait_for(self._answers[number], 60)
        if not answer["success"]:
            raise StackError(f"{kind} failed: {answer['error']['message']}")
        return answer["result"]

    async def _read(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        async for text in socket:
            message = text.json()
            if message["type"] == "event":
                self._subscribers[message["id"]](message["event"])
            elif not (answer := self._answers.pop(message["id"])).done():
                answer.set_result(message)
