"""The zip in a real Home Assistant, and `h2auth drone` as a process of its own."""

import asyncio
import json
import random
import re
import signal
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from devstack import ROOT
from devstack.demo import visit
from devstack.doorbell import PASSWORD, USERNAME, Doorbell
from devstack.processes import until
from devstack.stack import BOX
from h2auth_core.audio.source import Source
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.sound import pcm_bytes
from h2auth_core.protocol.ticket import Ticket
from h2auth_core.simulator import render

pytestmark = pytest.mark.asyncio(loop_scope="session")

MANUAL = (ROOT / "docs/boxes.md").read_text()
OPENED_AND_CLOSED = ["UNLOCKED", "LOCKED"]


async def expect(stack, **fields):
    return Ticket.from_text((await stack.add_delivery("Parcel", **fields))["ticket"], Role.DRONE)


async def overhear(stack, topic):
    payloads = []
    await stack.bystander.subscribe(topic, payloads.append)
    return payloads


async def test_a_genuine_drone_is_accepted_by_both_and_the_blueprint_opens_and_closes(stack):
    told = []
    row = await visit(stack, "genuine", 0, told.append)

    assert (row.outcome, row.box_opened, row.box_closed) == ("accepted", True, True)
    assert told[-3:-1] == ["  drone: accepted (delivered)", "  home: accepted (delivered)"]
    assert stack.box_moves == OPENED_AND_CLOSED


async def test_a_recorded_drone_passes_a_doorbell_that_suppresses_noise_and_its_impostor_does_not(
    stack, tmp_path, monkeypatch
):
    path = "evaluate-only/drone/flight.wav"
    (tmp_path / path).parent.mkdir(parents=True)
    with (tmp_path / path).open("wb") as file:
        render("genuine", seed=3, duration_s=55, live=True).drone.encode(file)
    (tmp_path / "audio.csv").write_text(f"path,label,group\n{path},drone,flight")
    monkeypatch.setattr(stack, "corpus", tmp_path)

    rows = [await visit(stack, scene, 0, print) for scene in ("genuine", "impostor")]

    assert [(row.outcome == "accepted", row.box_opened) for row in rows] == [
        (True,) * 2,
        (False,) * 2,
    ]


async def test_an_impostor_with_the_key_leaves_the_box_shut_and_hears_no_porch(stack):
    ticket = await expect(stack)
    sent = await overhear(stack, ticket.topic_to(Role.DRONE))
    drone = await stack.fly(ticket.to_text(), "impostor")
    home = await stack.ending_of(ticket.delivery_id)

    assert (home["outcome"], home["reason"]) == ("rejected", "no_match")
    assert (drone["released"], stack.box_moves) == (False, [])
    assert 0 < sum(map(len, sent)) < pcm_bytes(0.25)


async def test_a_drone_relayed_through_a_loudspeaker_leaves_the_box_shut(stack):
    told = []
    row = await visit(stack, "relay", 0, told.append)

    assert (row.outcome, row.reason, stack.box_moves) == ("rejected", "loudspeaker", [])
    assert "come out of a loudspeaker" in told[-1]


async def test_junk_ends_no_visit_and_afterwards_neither_a_replay_nor_the_drone_gets_in(stack):
    ticket = await expect(stack)
    to_home = ticket.topic_to(Role.HOME)
    recorded = await overhear(stack, to_home)
    rng, junk = random.Random(0), set()

    async def litter():
        for _ in range(3000):
            for role in Role:
                # A real frame's start, where there is one, gets the junk as far as the tag check.
                start = recorded[0][: rng.randrange(30)] if recorded else b""
                junk.add(payload := start + rng.randbytes(rng.choice([0, 1, 60, 2000])))
                stack.bystander.publish(ticket.topic_to(role), payload)
                recorded[:] = [each for each in recorded if each not in junk]
            await asyncio.sleep(0.02)

    littering = asyncio.create_task(litter())
    drone = await stack.fly(ticket.to_text(), "genuine", seed=1)
    littering.cancel()
    assert drone["released"]
    assert (await stack.ending_of(ticket.delivery_id))["reason"] == "delivered"

    frames = [each for each in recorded if each not in junk]
    assert len(frames) > 5
    for payload in frames:
        stack.bystander.publish(to_home, payload)
    again = await stack.fly(ticket.to_text(), "genuine", seed=1)
    assert (again["reason"], again["released"]) == ("already_used", False)
    await stack.ending_of(ticket.delivery_id)
    assert (stack.box_moves, stack.finished) == (OPENED_AND_CLOSED, [])


@pytest.mark.parametrize("reason", ["wrong_key", "cancelled", "expired"])
async def test_a_drone_at_the_door_without_a_valid_delivery_opens_nothing(stack, reason):
    lasts = timedelta(seconds=2 if reason == "expired" else 600)
    ticket = await expect(stack, end=(datetime.now(UTC) + lasts).isoformat())
    if reason == "wrong_key":
        ticket = replace(ticket, seed=bytes(32))
    elif reason == "cancelled":
        await stack.home.client.act("h2auth.cancel_delivery", delivery_id=ticket.delivery_id)
    else:
        await asyncio.sleep(ticket.end - time.time())
    drone = await stack.fly(ticket.to_text(), "genuine")

    assert (drone["outcome"], drone["reason"], drone["attempts"]) == ("rejected", reason, 0)
    assert stack.box_moves == []


async def test_a_door_can_be_an_rtsp_address_with_an_awkward_password(stack):
    client, login = stack.home.client, {"username": USERNAME, "password": PASSWORD}
    form = {"url": stack.doorbell.url, **login}
    refused = await client.flow("h2auth", {"next_step_id": "stream"}, form | {"password": "no"})
    added = await client.flow("h2auth", {"next_step_id": "stream"}, form, {"name": "Garage"})
    await client.request(
        "DELETE", f"/api/config/config_entries/entry/{added['result']['entry_id']}"
    )

    assert refused["errors"] == {"base": "invalid_auth"}
    assert added["result"]["state"] == "loaded"


async def test_a_third_party_dock_that_is_an_mqtt_cover_is_the_box(stack):
    """The dock announces itself as the manual describes, and its lid takes a second to move."""
    commands, loop = [], asyncio.get_running_loop()

    def move(command):
        commands.append(command)
        moving, done = (b"opening", b"open") if command == b"OPEN" else (b"closing", b"closed")
        stack.bystander.publish("dock/lid/state", moving)
        loop.call_later(1, stack.bystander.publish, "dock/lid/state", done)

    await stack.bystander.subscribe("dock/lid/set", move)
    topic, announcement = re.search(
        r"`(homeassistant/cover/.*?)`.*?```json(.*?)```", MANUAL, re.DOTALL
    ).groups()
    stack.bystander.publish(topic, announcement.encode())
    await stack.automate(box="cover.dock_lid")
    try:
        ticket = await expect(stack)
        assert (await stack.fly(ticket.to_text(), "genuine"))["released"]
        assert (await stack.ending_of(ticket.delivery_id))["result"] == "delivered"
    finally:
        await stack.automate(box=BOX)
    assert (commands, stack.box_moves) == ([b"OPEN", b"CLOSE"], [])


async def test_a_rehearsal_through_a_real_microphone_reports_each_part_and_opens_nothing(stack):
    """The drone's microphone is a second RTSP server, which hears the drone's side of the scene."""
    ticket = await expect(stack, rehearsal=True)
    (stack.folder / "rehearsal.txt").write_text(ticket.to_text())
    take = render("genuine", seed=0, duration_s=30, live=True)
    async with Doorbell(stack.folder / "laptop") as laptop:
        stack.doorbell.play(take.verifier, start := time.time())
        laptop.play(take.drone, start)
        microphone = Source.stream(laptop.url, username=USERNAME, password=PASSWORD).address
        drone = await asyncio.create_subprocess_exec(
            *("h2auth", "drone", stack.folder / "rehearsal.txt"),
            *("--broker", stack.broker.url, "--microphone", microphone),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        output, told = await drone.communicate()

    assert (drone.returncode, json.loads(output)["outcome"]) == (0, "rehearsed")
    assert re.search(
        r"Messaging: works\nSound match: passed with .*\nLoudspeaker check: ", told.decode()
    )
    assert (stack.box_moves, stack.finished) == ([], [])


async def test_a_visit_outlives_a_restart_of_the_broker(stack):
    ticket, progress = await expect(stack), []
    flight = asyncio.create_task(stack.fly(ticket.to_text(), "genuine", tell=progress.append))
    await until(lambda: "recording" in progress, "the recording")
    await stack.broker.stop()
    await stack.broker.start()

    assert (await flight)["released"]
    assert (await stack.ending_of(ticket.delivery_id))["reason"] == "delivered"


async def test_after_a_crash_with_the_box_open_it_is_closed_once_the_lease_is_over(stack):
    ticket, progress, hand_over_s = await expect(stack), [], 15
    flight = asyncio.create_task(
        stack.fly(
            ticket.to_text(), "genuine", "--hand-over", str(hand_over_s), tell=progress.append
        )
    )
    await until(lambda: any("releasing" in line for line in progress), "the lease")
    leased_at = time.monotonic()
    await stack.home.stop(signal.SIGKILL)
    await stack.home.start()
    await stack.watch()
    await until(lambda: stack.box_moves == OPENED_AND_CLOSED, "the box to close", 90)

    assert time.monotonic() - leased_at > hand_over_s
    assert (await flight)["released"]
    assert (await stack.fly(ticket.to_text(), "genuine"))["reason"] == "already_used"


async def test_no_ticket_or_password_is_in_a_log_a_trace_or_the_recorder(stack):
    ticket = await expect(stack)
    await stack.fly(ticket.to_text(), "genuine")
    await stack.ending_of(ticket.delivery_id)
    await stack.home.stop()
    files = {
        str(path.relative_to(stack.home.folder)): path.read_bytes()
        for path in stack.home.folder.rglob("*")
        if path.is_file()
    }
    await stack.home.start()
    await stack.watch()

    def holders(secret):
        return {name for name, content in files.items() if secret in content}

    assert {"home-assistant_v2.db", ".storage/trace.saved_traces"} <= holders(
        ticket.delivery_id.encode()
    )
    assert holders(b"H2AUTH1-A") == {f".storage/h2auth.{stack.entry_id}"}
    assert holders(ticket.to_text().encode()) == holders(ticket.seed) == set()
    assert holders(b"x%0Xy") | holders(b"x%250Xy") == {".storage/core.config_entries"}
