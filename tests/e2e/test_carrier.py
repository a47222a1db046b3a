"""A carrier's broker from the files in deploy/, which the home dials or bridges to."""

import asyncio
import ssl

import pytest
import pytest_asyncio

from devstack.carrier import CarrierBroker, SlowNetwork
from devstack.fleet import run_fleet
from devstack.processes import until
from h2auth_core.cli import main
from h2auth_core.errors import TransportError
from h2auth_core.protocol.broker import Broker
from h2auth_core.protocol.roles import Role
from h2auth_core.visit.paho_transport import PahoTransport
from h2auth_core.witnesses.airframe import Number
from tests.support.autopilot import Peer
from tests.support.witnessed import fly_with_camera

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest_asyncio.fixture(loop_scope="session")
async def carrier(tmp_path):
    async with CarrierBroker(
        tmp_path / "carrier", ["elm-7", "oak-9", "drone-1", "dispatcher"]
    ) as broker:
        yield broker


def login(carrier, user):
    ca = ssl.PEM_cert_to_DER_cert(carrier.ca_file.read_text())
    return PahoTransport.connect(Broker(carrier.url(user), ca))


async def h2auth(*words):
    assert await asyncio.to_thread(main, [str(word) for word in words]) == 0


async def sell(stack, carrier, folder, *options):
    """Make tickets as a carrier would, give the home its own, and return the drone's."""
    await h2auth(
        *("ticket", "new", folder, "--home", "elm-7", "--drone-broker", carrier.url("drone-1")),
        *("--broker-ca", carrier.ca_file, *options),
    )
    added = await stack.home.client.command(
        "h2auth/add_delivery",
        device_id=stack.device_id,
        name="Tea",
        ticket=(folder / "home.txt").read_text(),
    )
    return added["delivery_id"], (folder / "drone.txt").read_text()


async def test_a_broker_that_cannot_be_verified_or_refuses_the_login_is_not_used(carrier):
    for websockets in (False, True):
        with pytest.raises(TransportError, match="certificate verify failed"):
            async with PahoTransport.connect(carrier.url("elm-7", websockets=websockets)):
                pass
    with pytest.raises(TransportError, match="refused the connection"):
        async with login(carrier, "stranger"):
            pass


async def test_the_acl_keeps_each_home_and_drone_to_its_own_topics(carrier):
    topics = [f"h2auth/elm-7/1/{end}" for end in ("to-home", "to-drone", "revoked")]
    heard = set()
    async with (
        login(carrier, "elm-7") as elm,
        login(carrier, "oak-9") as oak,
        login(carrier, "drone-1") as drone,
        login(carrier, "dispatcher") as dispatcher,
    ):
        clients = {"elm": elm, "oak": oak, "drone": drone, "dispatcher": dispatcher}
        for name, client in clients.items():
            for topic in topics:
                await client.subscribe(
                    topic,
                    lambda sender, name=name, end=topic[15:]: heard.add(
                        (sender.decode(), end, name)
                    ),
                )
        for name, client in clients.items():
            for topic in topics:
                client.publish(topic, name.encode())
        await until(lambda: len(heard) >= 4, "the messages that are allowed")
        await asyncio.sleep(0.5)

    assert heard == {
        ("drone", "to-home", "elm"),
        ("elm", "to-drone", "drone"),
        ("dispatcher", "revoked", "elm"),
        ("dispatcher", "revoked", "dispatcher"),
    }


async def test_the_home_dials_out_over_websockets_and_heeds_a_late_revocation(
    stack, carrier, tmp_path
):
    await h2auth("ca", "new", ca := tmp_path / "ca", "Carrier")
    for name in ("stolen", "good"):
        await h2auth("ca", "issue", ca, name, tmp_path / f"{name}.pem")
    home_broker = carrier.url("elm-7", websockets=True)
    delivery_id, ticket = await sell(
        stack, carrier, tmp_path / "tea", "--home-broker", home_broker, "--ca", ca
    )
    await h2auth(
        *("ca", "revoke", ca, "stolen", "--tell", tmp_path / "tea/drone.txt"),
        *("--broker", carrier.url("dispatcher")),
    )

    stolen = await stack.fly(ticket, "genuine", "--certificate", str(tmp_path / "stolen.pem"))
    assert (stolen["reason"], stack.box_moves) == ("wrong_key", [])
    assert (await stack.fly(ticket, "genuine", "--certificate", str(tmp_path / "good.pem")))[
        "released"
    ]
    assert (await stack.ending_of(delivery_id))["reason"] == "delivered"
    await until(lambda: carrier.log.read_text().count(" disconnected") >= 4, "everyone to hang up")


async def test_a_lured_drone_keeps_its_parcel_and_a_moved_key_is_told_to_the_home(
    stack, monkeypatch, tmp_path
):
    ca, pem = tmp_path / "ca", tmp_path / "drone.pem"
    await h2auth("ca", "new", ca, "Carrier")
    await h2auth("ca", "issue", ca, "one", pem, "--airframe", Number(bytes(12)))
    await h2auth("ticket", "new", tmp_path, "--home", "elm-7", "--ca", ca)
    ticket = (tmp_path / "home.txt").read_text()
    added = await stack.home.client.command(
        "h2auth/add_delivery", device_id=stack.device_id, name="Tea", ticket=ticket
    )

    flight = stack, monkeypatch, tmp_path
    result, told = await fly_with_camera(
        *flight, peer := Peer(), "--certificate", pem, lured_m=1.25
    )
    ending = await stack.ending_of(added["delivery_id"])
    assert (result["reason"], ending["reason"]) == ("gps_spoofed",) * 2, told
    assert (ending["ground_track"], ending["airframe"]) == ("disagrees",) * 2
    assert (peer.has_parcel, stack.box_moves) == (True, [])
    assert "WARNING: this is not the enrolled airframe" in told

    await h2auth("ca", "issue", ca, "two", pem := tmp_path / "plain.pem")
    result, told = await fly_with_camera(*flight, peer := Peer(), "--certificate", pem, lured_m=0)
    ending = await stack.ending_of(added["delivery_id"])
    assert (result["reason"], ending["reason"]) == ("delivered",) * 2, told
    assert (peer.has_parcel, stack.box_moves) == (False, ["UNLOCKED", "LOCKED"])


async def test_a_delivery_crosses_two_brokers_with_delay_and_a_disconnect(stack, carrier, tmp_path):
    async with SlowNetwork(carrier.port, delay_s=0.15) as network:
        await stack.broker.stop()
        stack.broker.more_configuration = carrier.bridge("elm-7", network.port)
        await stack.broker.start()
        messaging = "/api/states/binary_sensor.front_door_messaging"
        await asyncio.sleep(1)
        while (await stack.home.client.request("GET", messaging))["state"] == "on":  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        delivery_id, ticket = await sell(stack, carrier, tmp_path / "tea")

        def cut_once(progress):
            if progress == "recording" and network.connections == 1:
                asyncio.get_running_loop().call_later(1, network.cut)

        assert (await stack.fly(ticket, "genuine", tell=cut_once))["released"]
        assert (await stack.ending_of(delivery_id))["reason"] == "delivered"
        assert network.connections == 2

    assert stack.box_moves == ["UNLOCKED", "LOCKED"]


async def test_homes_that_share_a_broker_get_their_own_parcels_in_few_bytes(tmp_path):
    visits = await run_fleet(tmp_path, homes=12, spread_s=2)

    for each in visits:
        assert each.drone.released
        assert [event.visitor.delivery_id for event in each.home] == [each.delivery_id]
    quick = [each for each in visits if each.drone.attempts == 1]
    assert 20_000 < max(each.sent_bytes[role] for each in quick for role in Role) < 100_000
