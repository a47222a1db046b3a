"""A carrier's broker and a home's bridge, from the very files in deploy/, and a slow network."""

import asyncio
import ipaddress
import os
import pwd
import ssl
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from . import LOOPBACK, ROOT
from .processes import Server, free_port

PASSWORD = "change-me"


class CarrierBroker(Server):
    """Only its paths, port and certificate differ from what a carrier deploys.

    conda-forge builds Mosquitto without WebSockets, so a small proxy stands in front for those.
    """

    def __init__(self, folder: Path, users: Iterable[str]) -> None:
        super().__init__(folder)
        self.websocket_port = free_port()
        (folder / "certs").mkdir()
        self.ca_file = folder / "certs/fullchain.pem"
        write_certificate(self.ca_file, folder / "certs/privkey.pem")
        passwords = folder / "h2auth.passwords"
        passwords.touch(0o600)
        passwords.write_text("".join(f"{user}:{PASSWORD}\n" for user in users))
        subprocess.run(["mosquitto_passwd", "-U", passwords], check=True)
        (folder / "carrier.acl").touch(0o600)
        (folder / "carrier.acl").write_text((ROOT / "deploy/carrier.acl").read_text())

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        application = web.Application()
        application.router.add_get("/mqtt", self._proxy)
        self._front = web.AppRunner(application, shutdown_timeout=0.1)
        await self._front.setup()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.ca_file, self.folder / "certs/privkey.pem")
        await web.TCPSite(self._front, LOOPBACK, self.websocket_port, ssl_context=context).start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._front.cleanup()
        await self.stop()

    async def _proxy(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(protocols=["mqtt"])
        await socket.prepare(request)
        trusting = ssl.create_default_context(cafile=self.ca_file)
        reader, writer = await asyncio.open_connection(LOOPBACK, self.port, ssl=trusting)

        async def carry_back() -> None:
            while data := await reader.read(65_536):
                await socket.send_bytes(data)

        back = asyncio.create_task(carry_back())
        try:
            async for message in socket:
                writer.write(message.data)
        finally:
            back.cancel()
            writer.close()
        return socket

    def url(self, user: str, *, websockets: bool = False, port: int | None = None) -> str:
        """Return the address with one user's login."""
        scheme, own_port = ("wss", self.websocket_port) if websockets else ("mqtts", self.port)
        return f"{scheme}://{user}:{PASSWORD}@{LOOPBACK}:{port or own_port}"

    def bridge(self, home: str, port: int) -> str:
        """Return the lines that a home adds to its own broker."""
        return (
            (ROOT / "deploy/home-bridge.conf")
            .read_text()
            .replace("my-home", home)
            .replace("broker.example.org:8883", f"{LOOPBACK}:{port}")
            .replace("bridge_capath /etc/ssl/certs", f"bridge_cafile {self.ca_file}")
        )

    def command(self) -> list[str | Path]:
        """Write the configuration, and return the command."""
        configuration = self.folder / "mosquitto.conf"
        configuration.write_text(
            f"user {pwd.getpwuid(os.geteuid()).pw_name}\n"
            + (ROOT / "deploy/carrier-mosquitto.conf")
            .read_text()
            .replace("/etc/mosquitto", str(self.folder))
            .replace("/var/lib/mosquitto", str(self.folder))
            .replace("listener 8883", f"listener {self.port} {LOOPBACK}")
        )
        return ["mosquitto", "-c", configuration]


class SlowNetwork:
    """Passes TCP on to a port with a delay each way, and can drop every connection."""

    def __init__(self, to_port: int, delay_s: float) -> None:
        self.port = free_port()
        self.connections = 0
        self._to_port = to_port
        self._delay_s = delay_s
        self._writers: list[asyncio.StreamWriter] = []

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._join, LOOPBACK, self.port)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        self.cut()
        await self._server.wait_closed()

    def cut(self) -> None:
        """Drop every connection, with whatever is on its way."""
        while self._writers:
            self._writers.pop().transport.abort()

    async def _join(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection(LOOPBACK, self._to_port)
        self.connections += 1
        self._writers += [writer, far_writer]
        await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        def arrive(data: bytes) -> None:
            if not writer.is_closing():
                writer.write(data)

        later = asyncio.get_running_loop().call_later
        with suppress(ConnectionError):
            while data := await reader.read(65_536):
                later(self._delay_s, arrive, data)
        later(self._delay_s, writer.close)


def write_certificate(certificate_file: Path, key_file: Path) -> None:
    """Write a self-signed certificate for the loopback address."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, LOOPBACK)])
    address = x509.IPAddress(ipaddress.ip_address(LOOPBACK))
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    certificate_file.write_bytes(certificate.public_bytes(pem))
    key_file.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
