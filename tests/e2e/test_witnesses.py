"""The home's witnesses, at a door of their own: an expected delivery would delay the alert."""

import asyncio
import re
import time

import pytest

from devstack.processes import until
from devstack.stack import CAMERA
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.ticket import Ticket
from h2auth_core.simulator import render

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def changes_of(stack, **trigger):
    fired = []
    await stack.home.client.subscribe(
        "subscribe_trigger",
        lambda event: fired.append(event["variables"]["trigger"]),
        trigger=trigger,
    )
    return fired


async def test_a_stranger_is_heard_and_a_visitor_gets_in_only_once_it_is_seen(stack):
    client, door = stack.home.client, {"device_id": stack.device_id}
    await stack.set_witnesses(listen_for_drones=True, must_see=CAMERA)
    alerts = await changes_of(stack, trigger="h2auth.unannounced_drone", target=door)
    looks = await changes_of(stack, trigger="state", entity_id="image.front_door_last_snapshot")
    try:
        stranger = render("genuine", seed=0, duration_s=30, live=True).verifier
        stack.doorbell.play(stranger, time.time())
        await until(lambda: alerts, "the alert", 30)
        heard = await client.request("GET", "/api/states/binary_sensor.front_door_drone_heard")
        assert heard["state"] == "on"

        stack.doorbell.show("loudspeaker")
        ticket = Ticket.from_text((await stack.add_delivery("Parcel"))["ticket"], Role.DRONE)
        flight = asyncio.create_task(stack.fly(ticket.to_text(), "genuine"))
        await until(lambda: looks, "the first snapshot")
        stack.doorbell.show("drone")
        drone = await flight
        await stack.ending_of(ticket.delivery_id)
    finally:
        stack.doorbell.show(None)
        await stack.set_witnesses()

    seen = [each["to_state"]["attributes"].get("drone") for each in looks if each["to_state"]]
    assert (seen[0], True in seen) == (False, True)
    assert re.search(r"attempt 1: .*'retry'.*'not_seen'", stack.home.log.read_text())
    assert (drone["released"], stack.box_moves, len(alerts)) == (True, ["UNLOCKED", "LOCKED"], 1)
