"""A drone that knows only docs/protocol.md, against the page's vectors and a real home."""

import ast
import asyncio
import json
import re
import time
from pathlib import Path

import numpy as np
import pytest

from devstack import LOOPBACK, ROOT
from h2auth_core import Recording, judge
from h2auth_core.simulator import render
from tests.support import plain_drone

PAGE = (ROOT / "docs/protocol.md").read_text()
VECTORS = json.loads(re.search(r"## Test vectors.*?```json(.*?)```", PAGE, re.DOTALL)[1])
RATE_HZ = 8000


class Airframe:
    """The drone's microphone, judge and winch, in a scene that starts to play at the doorbell."""

    def __init__(self, stack, take, doubts=0):
        self.stack, self.take = stack, take
        self.doubts = doubts  # How many verdicts to withhold, which forces retries.
        self.durations_s, self.box_at_release = [], []
        self.start = time.time()
        stack.doorbell.play(take.verifier, self.start)

    def record(self, duration_s):
        start_s = time.time() - self.start
        time.sleep(duration_s)
        self.durations_s.append(duration_s)
        samples = self.take.drone.cut(start_s, duration_s).resampled(RATE_HZ).samples
        report = self.take.report(start_s, duration_s)
        speeds = report.rotor_speeds
        return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes(), {
            "level_db": float(report.level_db),
            "expected_level_db": float(report.expected_level_db),
            "rotor_speeds": {
                "rate_hz": speeds.rate_hz,
                "blade_pass_hz": [rotor.astype("<f4").tobytes() for rotor in speeds.blade_pass_hz],
            },
        }

    def judge(self, *pcms):
        self.doubts -= 1
        pair = (Recording(np.frombuffer(pcm, "<i2") / 32768, RATE_HZ) for pcm in pcms)
        return self.doubts < 0 and judge(*pair).accepted

    def release(self):
        self.box_at_release.append(list(self.stack.box_moves))

    async def visit(self, ticket):
        broker, callbacks = self.stack.broker, (self.record, self.judge, self.release)
        return await asyncio.to_thread(plain_drone.visit, ticket, LOOPBACK, broker.port, *callbacks)


def lose_some_frames(monkeypatch):
    """Lose the first copy of two frames each way, and return the list of those lost so far."""
    lost, init, publish = [], plain_drone.Frames.__init__, plain_drone.Frames.publish

    def loses(name):
        if first := name not in lost:
            lost.append(name)
        return first

    def lossy_publish(frames, sequence, body=b""):
        # A full frame has more behind it, which then arrives out of order.
        name = "hello" if sequence == 0 else "offer" if len(body) == plain_drone.MAX_BODY else None
        if not (name and loses(f"drone's {name}")):
            publish(frames, sequence, body)

    def lossy_init(frames, *arguments):
        init(frames, *arguments)
        deliver = frames.client.on_message

        def on_message(client, data, message):
            name = (
                "hello" if not frames.got else "reveal" if len(message.payload) == 32_000 else None
            )
            if not (name and loses(f"home's {name}")):
                deliver(client, data, message)

        frames.client.on_message = on_message

    monkeypatch.setattr(plain_drone.Frames, "__init__", lossy_init)
    monkeypatch.setattr(plain_drone.Frames, "publish", lossy_publish)
    return lost


async def inquire(stack, ticket):
    return await asyncio.to_thread(plain_drone.inquire, ticket, LOOPBACK, stack.broker.port)


@pytest.fixture(scope="module")
def take():
    return render("genuine", seed=0, duration_s=45, live=True)


@pytest.mark.parametrize("dress", [str, lambda text: f"Ticket: {text.lower()}\nSee you at 10."])
def test_it_reads_the_ticket_of_the_page(dress):
    ticket = plain_drone.read_ticket(dress(VECTORS["ticket"]))

    assert (ticket["role"], ticket["delivery_id"]) == ("drone", "0123456789abcdef")
    assert (ticket["start"], ticket["end"]) == (1_800_000_000, 1_800_003_600)
    for key in ("seed", "peer_key", "frame_key"):
        assert ticket[key].hex() == VECTORS[key]


@pytest.mark.parametrize(
    ("name", "direction", "fields"),
    [
        ("drone_frame_0", b"D", (0, 0, b"hello")),
        ("home_frame_0", b"H", (0, 1, b"welcome")),
        ("drone_acknowledgement", b"D", (1, 1, b"")),
    ],
)
def test_it_makes_the_frames_of_the_page(name, direction, fields):
    key, visit_id = bytes.fromhex(VECTORS["frame_key"]), bytes.fromhex(VECTORS["visit_id"])

    assert plain_drone.seal(key, direction, b"welcome", visit_id, *fields).hex() == VECTORS[name]


def test_it_makes_the_message_and_the_digest_of_the_page():
    pcm = np.array([1, -1], "<i2").tobytes()

    assert plain_drone.encode("approaching", wait_s=60).hex() == VECTORS["approaching"]
    assert plain_drone.commitment(b"\x04" * 32, 1, pcm).hex() == VECTORS["digest"]


def test_it_imports_nothing_of_ours():
    imported = set()
    for node in ast.walk(ast.parse(Path(plain_drone.__file__).read_text())):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add("." if node.level else node.module)
    # A relative import, which leaves an empty name, or one from `tests` could bring the rest in.
    ours = {"h2auth_core", "devstack", "custom_components", "scripts", "tests", ""}

    assert "ssl" in imported
    assert not ours & {name.partition(".")[0] for name in imported}


@pytest.mark.asyncio(loop_scope="session")
async def test_it_finds_the_delivery_armed_delivers_and_is_refused_a_second_time(stack, take):
    delivery = await stack.add_delivery("Parcel", rotor_telemetry=True)
    ticket = delivery["ticket"]
    delivery_id = plain_drone.read_ticket(ticket)["delivery_id"]
    readiness = await inquire(stack, ticket)
    assert (readiness["microphone"], readiness["automation"]) == (True, True)
    assert "refusal" not in readiness

    airframe = Airframe(stack, take)
    assert await airframe.visit(ticket) == "delivered"
    assert (await stack.ending_of(delivery_id))["result"] == "delivered"
    assert stack.box_moves == ["UNLOCKED", "LOCKED"]

    assert (await inquire(stack, ticket))["refusal"] == "already_used"
    assert await airframe.visit(ticket) == "already_used"
    assert airframe.box_at_release == [["UNLOCKED"]]
    assert stack.box_moves == ["UNLOCKED", "LOCKED"]


@pytest.mark.asyncio(loop_scope="session")
async def test_it_passes_a_rehearsal_at_the_third_attempt_despite_lost_frames(
    stack, take, monkeypatch
):
    ticket = (await stack.add_delivery("Rehearsal", rehearsal=True))["ticket"]
    lost = lose_some_frames(monkeypatch)
    airframe = Airframe(stack, take, doubts=2)

    assert await airframe.visit(ticket) == "rehearsed"
    assert airframe.durations_s == [1.5, 3, 5]
    assert lost == ["drone's hello", "home's hello", "drone's offer", "home's reveal"]
    assert (airframe.box_at_release, stack.box_moves) == ([], [])
