"""The client that drones, docks and a home's line to a carrier use, against a real Mosquitto."""

import asyncio
import os
import resource
import signal
import tracemalloc
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.serialization import Encoding

from devstack import LOOPBACK
from devstack.broker import Broker
from devstack.processes import free_port, until
from h2auth_core.errors import TransportError
from h2auth_core.protocol.broker import Broker as Address
from h2auth_core.protocol.credentials import Identity
from h2auth_core.protocol.frames import MAX_FRAME_BYTES
from h2auth_core.visit.paho_session import MAX_UNSENT
from h2auth_core.visit.paho_transport import PahoTransport
from h2auth_core.visit.self_test import try_messaging


@pytest.fixture
async def broker(tmp_path):
    async with Broker(tmp_path / "broker") as broker:
        yield broker


async def test_it_works_in_a_process_with_over_1024_open_files(broker):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as parts:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
        parts.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        for _ in range(1024):
            parts.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        async with PahoTransport.connect(broker.url) as transport:
            assert await try_messaging(transport) > 0


async def test_a_patient_client_waits_for_a_late_broker_and_subscribes_anew_after_a_restart(broker):
    await broker.stop()
    with pytest.raises(TransportError, match="cannot reach"):
        async with PahoTransport.connect(broker.url):
            pass
    heard = []
    async with PahoTransport.connect(broker.url, patient=True) as transport:
        await transport.subscribe("a", heard.append)
        for payload in (b"late", b"restarted"):
            transport.publish("a", b"into the void")
            await broker.start()
            await until(lambda: transport.connected, "the connection")
            transport.publish("a", payload)
            await until(lambda: payload in heard, "the echo")  # noqa: B023
            await broker.stop(signal.SIGKILL)
            await until(lambda: not transport.connected, "the loss")

    assert heard == [b"late", b"restarted"]


async def test_what_a_frozen_broker_does_not_take_is_lost_and_not_hoarded(broker):
    async with PahoTransport.connect(broker.url) as transport:
        os.kill(broker.pid, signal.SIGSTOP)
        tracemalloc.start()
        try:
            for _ in range(5 * MAX_UNSENT):
                transport.publish("a", os.urandom(4000))
            held, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
            os.kill(broker.pid, signal.SIGCONT)
        assert held < 4 * MAX_UNSENT * 4000
        assert await try_messaging(transport) > 0


async def test_megabytes_of_junk_are_taken_in_a_few_payloads_a_turn(broker):
    heard, most = [], 0
    async with PahoTransport.connect(broker.url) as transport:
        await transport.subscribe("a", lambda payload: heard.append(len(payload)))
        async with PahoTransport.connect(broker.url) as sender:
            for _ in range(200):
                sender.publish("a", bytes(MAX_FRAME_BYTES))
            async with asyncio.timeout(30):
                while (before := len(heard)) < 200:
                    await asyncio.sleep(0)
                    most = max(most, len(heard) - before)

    assert (set(heard), most) == ({MAX_FRAME_BYTES}, 1)


async def test_a_server_that_is_no_broker_is_named():
    def babble(_reader, writer):
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n" * 9)
        writer.close()

    async with await asyncio.start_server(babble, "127.0.0.1", 0) as server:
        url = f"mqtt://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        with pytest.raises(TransportError, match="broker"):
            async with PahoTransport.connect(url):
                pass


def new_authority():
    """Return a CA as `openssl req -x509` makes one: it states no key usage."""
    now = datetime.now(UTC)
    return Identity.issue("Carrier", now, now + timedelta(1), is_ca=True)


async def test_a_brokers_own_ca_may_be_a_plain_one_and_no_other_will_do(tmp_path):
    authority, now = new_authority(), datetime.now(UTC)
    server = Identity.issue("localhost", now, now + timedelta(1), issuer=authority)
    (pem := tmp_path / "server.pem").write_bytes(server.to_pem())
    broker, tls_port = Broker(tmp_path / "broker"), free_port()
    broker.more_configuration = f"listener {tls_port} {LOOPBACK}\ncertfile {pem}\nkeyfile {pem}\n"

    def trusting(ca):
        der = ca.certificate.public_bytes(Encoding.DER)
        return PahoTransport.connect(Address(f"mqtts://localhost:{tls_port}", der))

    async with broker:
        async with trusting(authority) as transport:
            assert await try_messaging(transport) > 0
        with pytest.raises(TransportError, match="certificate verify failed"):
            async with trusting(new_authority()):
                pass
