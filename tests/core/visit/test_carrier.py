"""A carrier's deliveries: its broker, its certificates, and its question before take-off."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from h2auth_core.errors import MicrophoneError, MicrophoneFault, TicketError
from h2auth_core.protocol.broker import Broker
from h2auth_core.protocol.credentials import Identity
from h2auth_core.protocol.roles import Role
from h2auth_core.visit.events import Trigger
from h2auth_core.visit.inquiry import check_home
from tests.support.virtual_time import virtual_time
from tests.support.world import World, tickets

NOW, DAY = datetime.now(UTC), timedelta(days=1)
BROKERS = {role: Broker(f"mqtts://{role}:secret@carrier.example") for role in Role}


def authority():
    return Identity.issue("Carrier", NOW - 30 * DAY, NOW + 30 * DAY, is_ca=True)


def drone_of(issuer, start=NOW, end=NOW + DAY):
    return Identity.issue("Drone", start, end, issuer=issuer)


CA = authority()
GOOD, STOLEN = drone_of(CA), drone_of(CA)
CARRIER = CA.vouch([STOLEN.certificate], NOW)


@virtual_time
async def test_a_carriers_drone_delivers_with_its_certificate():
    async with World() as world:
        ticket = await world.expect(carrier=CARRIER)
        await world.crash_and_restart()
        with pytest.raises(TicketError, match="needs the drone's certificate"):
            await world.visit(ticket)
        result = await world.visit(ticket.with_certificate(GOOD.to_pem()))

    assert (result.released, world.reasons) == (True, ["delivered"])


@pytest.mark.parametrize(
    "identity",
    [
        drone_of(CA, NOW - 9 * DAY, NOW - timedelta(minutes=1)),
        drone_of(CA, NOW + 3 * DAY, NOW + 9 * DAY),
        STOLEN,
        drone_of(authority()),
        drone_of(None),
        drone_of(GOOD),
    ],
    ids=[
        "expired",
        "not yet valid",
        "revoked",
        "another carrier's",
        "self-made",
        "made by a drone",
    ],
)
@virtual_time
async def test_any_other_certificate_opens_nothing(identity):
    async with World() as world:
        ticket = await world.expect(carrier=CARRIER)
        result = await world.visit(ticket.with_certificate(identity.to_pem()))

    assert (result.ending.reason, world.events, world.microphones) == ("wrong_key", [], [])


@virtual_time
async def test_a_valid_certificate_opens_nothing_without_a_delivery_that_trusts_it():
    async with World() as world:
        trusting, keyed = await world.expect(carrier=CARRIER), await world.expect()
        for_another_home = replace(tickets(carrier=CARRIER)[Role.DRONE], topic=trusting.topic)
        reasons = [
            (await world.visit(ticket.with_certificate(GOOD.to_pem()))).ending.reason
            for ticket in (for_another_home, replace(keyed, seed=None))
        ]

    assert (reasons, world.events) == (["no_answer", "wrong_key"], [])


@virtual_time
async def test_a_later_revocation_is_kept_and_no_forged_or_older_list_undoes_it():
    async with World() as world:
        ticket = await world.expect(carrier=CARRIER)
        newer = CA.vouch([STOLEN.certificate, GOOD.certificate], NOW)
        forged = authority().vouch([STOLEN.certificate] * 5, NOW)
        for payload in (newer.revoked, CARRIER.revoked, forged.revoked, b"", bytes(99_999)):
            world.broker.inject(ticket.revocation_topic, payload)
        await asyncio.sleep(1)
        await world.crash_and_restart()
        revoked = await world.visit(ticket.with_certificate(GOOD.to_pem()))
        other = await world.visit(ticket.with_certificate(drone_of(CA).to_pem()))

    assert (revoked.ending.reason, other.released) == ("wrong_key", True)


@virtual_time
async def test_the_carriers_broker_is_dialled_for_the_window_and_left_after_the_parcel():
    async with World() as world:
        ticket = await world.expect(5000, 9000, brokers=BROKERS)
        await asyncio.sleep(5010)
        world.play("genuine")
        result = await world.visit(ticket, settle_s=5000)

    assert result.released
    assert world.times("dial") == [pytest.approx(5000, abs=0.1)]
    assert 0 < world.times("hang_up")[0] - world.times("line_clear")[0] < 10
    assert (world.broker.log, any(world.broker.receivers.values())) == ([], False)


@virtual_time
async def test_an_unreachable_carrier_is_reported_and_tried_until_the_window_ends():
    async with World() as world:
        world.carrier.connected = False
        await world.expect(0, 1000, brokers=BROKERS)
        await asyncio.sleep(300)
        assert world.door.carrier_faults == ["cannot reach the broker at carrier.example:8883"]
        assert len(world.times("dial")) < 10

        world.carrier.connected = True
        await asyncio.sleep(150)
        assert world.door.carrier_faults == []
        await asyncio.sleep(1000)

    assert world.times("hang_up") == [pytest.approx(1000, abs=3)]


def test_a_ticket_cannot_send_a_login_in_the_clear():
    with pytest.raises(TicketError, match="must use TLS"):
        tickets(brokers={Role.HOME: Broker("mqtt://home:secret@carrier.example")})


@pytest.mark.parametrize(
    ("spoil", "answer"),
    [
        (lambda world: None, (None, True, True)),
        (lambda world: world.listening.remove(Trigger.CLOSE_BOX), (None, True, False)),
        (
            lambda world: setattr(
                world, "microphone_error", MicrophoneError(MicrophoneFault.SILENT, "")
            ),
            (None, False, True),
        ),
        (lambda world: world.door._ledger.switch(enabled=False), ("switched_off", False, True)),
    ],
    ids=["ready", "no automation", "deaf", "off"],
)
@virtual_time
async def test_a_drone_can_ask_before_take_off_at_no_cost(spoil, answer):
    async with World() as world:
        ticket = await world.expect()
        spoil(world)
        check = await check_home(ticket, world.broker)

    assert (check.answered, check.refusal, check.microphone, check.automation) == (True, *answer)
    assert check.ready == (answer == (None, True, True))
    assert (world.events, world.door.deliveries[ticket.delivery_id].attempts) == ([], 0)


@virtual_time
async def test_a_home_that_does_not_know_the_ticket_is_not_ready():
    async with World() as world:
        check = await check_home(tickets()[Role.DRONE], world.broker)

    assert (check.answered, check.refusal, check.ready) == (False, "no_answer", False)
