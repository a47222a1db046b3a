"""Reloads, restarts, a late broker and a restored backup, in a real Home Assistant."""

import asyncio
import json
import secrets
import tarfile
from pathlib import Path

import pytest

from devstack.processes import StackError, until
from h2auth_core.protocol.connection import Connection
from h2auth_core.protocol.machine import Machine
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.ticket import Ticket
from h2auth_core.visit.inquiry import check_home
from tests.support.http_audio import http_audio

pytestmark = pytest.mark.asyncio(loop_scope="session")

SWITCH = "switch.front_door_accept_deliveries"
MARKER = "hunter2marker"


async def expect(stack):
    return Ticket.from_text((await stack.add_delivery("Parcel"))["ticket"], Role.DRONE)


async def recording(stack, ticket):
    """Start a visit, and return its flight once the door records."""
    progress = []
    flight = asyncio.create_task(stack.fly(ticket.to_text(), "genuine", tell=progress.append))
    await until(lambda: "recording" in progress, "the recording")
    return flight


async def reload(stack, entry_id):
    await stack.home.client.act("homeassistant.reload_config_entry", entry_id=entry_id)


async def repairs(stack):
    issues = (await stack.home.client.command("repairs/list_issues"))["issues"]
    return [each["translation_key"] for each in issues if each["domain"] == "h2auth"]


def microphone_leftovers(stack):
    process = Path(f"/proc/{stack.home.pid}")
    threads = [name for each in process.glob("task/*/comm") if "H2Auth" in (name := read(each))]
    own = {each.readlink().name for each in process.glob("fd/*") if each.exists()}
    rows = [line.split() for line in read(process / "net/tcp").splitlines()]
    to_camera = [row for row in rows if row[2].endswith(f":{stack.doorbell.port:04X}")]
    return threads, [row for row in to_camera if f"socket:[{row[9]}]" in own]


def read(path):
    try:
        return path.read_text()
    except OSError:  # The thread has just ended.
        return ""


async def test_twenty_reloads_in_mid_recording_leave_no_thread_or_socket(stack):
    _, idle_sockets = microphone_leftovers(stack)
    flight = await recording(stack, await expect(stack))
    threads, sockets = microphone_leftovers(stack)
    assert (len(threads), len(sockets)) == (1, len(idle_sockets) + 1)
    for _ in range(20):
        await reload(stack, stack.entry_id)
    threads, sockets = microphone_leftovers(stack)

    assert (threads, stack.box_moves) == ([], [])
    assert len(sockets) <= len(idle_sockets)
    assert (await flight)["reason"] == "interrupted"


async def test_a_door_that_was_reloaded_after_mqtt_answers_once_and_not_twice(stack):
    ticket, hellos = await expect(stack), []
    (mqtt,) = await stack.home.client.command("config_entries/get", domain="mqtt")
    await reload(stack, mqtt["entry_id"])
    await reload(stack, stack.entry_id)
    assert (await check_home(ticket, stack.bystander)).answered

    visit_id = secrets.token_bytes(16)
    (first,) = Connection(ticket, visit_id, Machine(ticket, 0)).payloads(0)
    await stack.bystander.subscribe(ticket.topic_to(Role.DRONE), hellos.append)
    stack.bystander.publish(ticket.topic_to(Role.HOME), first)
    await until(lambda: len(hellos) > 1, "the hello to be repeated")

    assert len({each for each in hellos if visit_id in each}) == 1


async def test_a_visit_outlives_a_restart_of_the_camera(stack):
    flight = await recording(stack, ticket := await expect(stack))
    await stack.doorbell.stop()
    await stack.doorbell.start()

    assert (await flight)["released"]
    assert (await stack.ending_of(ticket.delivery_id))["reason"] == "delivered"


async def test_a_password_anywhere_in_an_address_is_in_nothing_that_a_failure_leaves(stack):
    client = stack.home.client

    async def add(server, *answers):
        url = server.url.replace("//", f"//owner:{MARKER}@") + f"/{MARKER}?pwd={MARKER}"
        return await client.flow("h2auth", {"next_step_id": "stream"}, {"url": url}, *answers)

    faults = {"invalid_auth": {"login": "a:b"}, "cannot_connect": {"body": b"<html>"}}
    for fault, options in (faults | {"stalled": {"ends_after_s": 0.2}}).items():
        with http_audio(**options) as server:
            assert (await add(server))["errors"] == {"base": fault}
    with http_audio() as server:
        entry_id = (await add(server, {"name": "Garage"}))["result"]["entry_id"]
    with pytest.raises(StackError, match="The test failed"):
        await client.act("button.press", entity_id="button.garage_test_microphone_and_messaging")
    shown = [
        await client.request("GET", f"/api/diagnostics/config_entry/{entry_id}"),
        await client.command("repairs/list_issues"),
        await client.command("persistent_notification/get"),
        await client.command("get_states"),
    ]
    assert await repairs(stack) == ["microphone"]
    await client.request("DELETE", f"/api/config/config_entries/entry/{entry_id}")

    assert MARKER not in json.dumps(shown)
    files = [path for path in stack.home.folder.rglob("*") if path.is_file()]
    holders = {path.name for path in files if MARKER.encode() in path.read_bytes()}
    assert holders <= {"core.config_entries"}


def restore_our_files(folder):
    (backup,) = folder.glob("backups/*.tar")
    with (
        tarfile.open(backup) as outer,
        tarfile.open(fileobj=outer.extractfile("homeassistant.tar.gz")) as inner,
    ):
        for member in inner:
            if member.name.startswith("data/.storage/h2auth."):
                path = folder / member.name.removeprefix("data/")
                path.write_bytes(inner.extractfile(member).read())


async def test_a_restored_home_with_a_late_broker_and_a_retained_visit_opens_nothing(stack):
    used, cancelled, frames = await expect(stack), await expect(stack), []
    await stack.home.client.act("h2auth.cancel_delivery", delivery_id=cancelled.delivery_id)
    await stack.home.client.act("backup.create")
    await stack.bystander.subscribe(to_home := used.topic_to(Role.HOME), frames.append)
    assert (await stack.fly(used.to_text(), "genuine"))["released"]
    await stack.ending_of(used.delivery_id)
    await stack.home.stop()
    for frame in reversed(recorded := list(frames)):
        stack.bystander.retain(to_home, frame)
    await until(lambda: len(frames) == 2 * len(recorded), "the broker to retain the visit")
    await stack.broker.stop()
    restore_our_files(stack.home.folder)

    await stack.home.start()
    await stack.watch()
    await stack.broker.start()
    async with asyncio.timeout(90):
        while not (answer := await check_home(used, stack.bystander)).answered:
            pass
    assert (answer.refusal, await repairs(stack)) == ("switched_off", ["restored"])

    await stack.home.client.act("switch.turn_on", entity_id=SWITCH)
    for frame in recorded * 2:
        stack.bystander.publish(to_home, frame)
    assert (await check_home(cancelled, stack.bystander)).refusal == "cancelled"
    ticket = await expect(stack)
    assert (await stack.fly(ticket.to_text(), "genuine"))["released"]
    await stack.ending_of(ticket.delivery_id)

    attempts = {each["delivery_id"]: each["attempts"] for each in await stack.deliveries()}
    assert (attempts[used.delivery_id], stack.finished, await repairs(stack)) == (0, [], [])
    assert stack.box_moves == ["UNLOCKED", "LOCKED"] * 2
