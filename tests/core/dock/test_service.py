"""A dock that serves a hub, with a stranger on the same broker."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from h2auth_core.dock.service import DockService, Pairing
from h2auth_core.dock.simulated import simulated_lid
from h2auth_core.errors import DockError, MicrophoneError, MicrophoneFault, TicketError
from h2auth_core.protocol import dock as d
from h2auth_core.protocol.sound import to_pcm
from h2auth_core.visit.dock_client import DockClient, pair_dock
from h2auth_core.visit.ear import Beacon, LocalEar
from h2auth_core.visit.link import calling
from tests.support.virtual_time import now, virtual_time
from tests.support.world import Microphone, Store, World


class Dock:
    def __init__(self, world):
        self.world = world
        self.store = Store()
        self.microphones = []
        self.beacon = None

    async def start(self, **options):
        self.pairing = await Pairing.load(self.store, **options)
        self.lid = simulated_lid(1, Store())
        self.service = DockService(self.pairing, self.world.broker, self.lid, self._ear, None)
        await self.service.start()

    async def pair(self, code=None):
        keys = await pair_dock(self.world.broker, self.pairing.dock_id, code or self.pairing.code)
        self.keys, self.client = keys, DockClient(keys, self.world.broker)

    def _ear(self):
        self.microphones.append(Microphone(self.world))
        return LocalEar(self.microphones[-1], self.beacon)


@asynccontextmanager
async def running(*, paired=True):
    async with World() as world:
        await (dock := Dock(world)).start()
        if paired:
            await dock.pair()
            world.ear = dock.client.ear
        yield world, dock
        await dock.service.stop()


def sent(world, suffix):
    return [(topic, payload) for topic, payload in world.broker.log if topic.endswith(suffix)]


@virtual_time
async def test_a_code_pairs_once_however_it_is_typed_and_the_keys_outlast_a_restart():
    async with running(paired=False) as (world, dock):
        code = dock.pairing.code
        assert json.loads(*world.broker.retained.values()) == {"online": True, "paired": False}
        with pytest.raises(TicketError, match="20 letters"):
            await dock.pair(code[:-1])
        with pytest.raises(DockError):
            await dock.pair(d.new_code())
        await dock.pair(f" {code.lower().replace('-', ' ').replace('o', '0')}\n")
        with pytest.raises(DockError):
            await dock.pair(code)

        await dock.service.stop()
        await dock.start()
        assert (await dock.client.request(d.Describe())).lid == "closed"
        assert code not in dock.store.text
        assert json.loads(*world.broker.retained.values()) == {"online": True, "paired": True}


@virtual_time
async def test_a_reset_dock_keeps_its_id_and_obeys_its_old_hub_no_more():
    async with running() as (_, dock):
        await dock.service.stop()
        await dock.start(reset=True)

        assert (dock.pairing.dock_id, bool(dock.pairing.code)) == (dock.client.dock_id, True)
        with pytest.raises(DockError):
            await dock.client.move_lid(to_open=True)


@pytest.mark.parametrize("request_", [d.MoveLid(True), d.Listen()])
@virtual_time
async def test_the_code_alone_neither_opens_nor_listens(request_):
    async with running(paired=False) as (world, dock):
        keys = d.keys_from_code(dock.pairing.dock_id, dock.pairing.code)[d.HUB]
        with pytest.raises(DockError):
            await DockClient(keys, world.broker).request(request_)

        assert (dock.lid.to_open, dock.microphones) == (False, [])


@virtual_time
async def test_a_visit_is_heard_through_the_dock_whose_microphone_is_open_only_then():
    async with running() as (world, dock):
        await asyncio.sleep(1)
        assert dock.microphones == []
        result = await world.visit(await world.expect())

        assert (result.released, result.attempts) == (True, 1)
        assert [microphone.is_open for microphone in dock.microphones] == [False]
        ((start, end),) = world.recordings
        pcm = to_pcm(world.take.verifier.cut(start - world.scene_start, end - start), end - start)
        overheard = b"".join(payload for _, payload in sent(world, "to-hub"))
        assert len(overheard) > len(pcm)
        assert pcm[1000:1016] not in overheard


@virtual_time
async def test_a_stranger_can_neither_replay_a_command_nor_make_one():
    async with running() as (world, dock):
        await dock.client.move_lid(to_open=True)
        ear = dock.client.ear()
        await ear.open()
        ear.stop()
        await ear.stopped()
        recorded = sent(world, "to-dock")
        await dock.client.move_lid(to_open=False)
        await dock.service.stop()
        await dock.start()

        for topic, payload in recorded:
            world.broker.inject(topic, payload)
            world.broker.inject(topic, b"OPEN")
            await asyncio.sleep(0.1)
        with pytest.raises(DockError):
            await DockClient(d.lasting_keys(dock.client.dock_id)[d.HUB], world.broker).move_lid(
                to_open=True
            )

        assert (dock.lid.to_open, len(dock.microphones)) == (False, 1)


@virtual_time
async def test_a_stranger_cannot_answer_for_the_dock_with_old_sound():
    async with running() as (world, dock):
        await world.visit(await world.expect())
        recorded = sent(world, "to-hub")
        await dock.service.stop()

        def answer(payload):
            for topic, old in recorded:
                world.broker.inject(topic, payload[:17] + old[17:])

        await world.broker.subscribe(dock.keys.topic_to(d.DOCK), answer)
        result = await world.visit(await world.expect())
        await dock.start()

    assert (result.ending.reason, result.attempts) == ("microphone_fault", 0)


@virtual_time
async def test_an_open_that_was_held_up_does_not_undo_a_later_close():
    async with running() as (world, dock):
        async with calling(dock.keys, world.broker, d.DockMachine) as held_up:
            await held_up.ask(d.Describe())
            await dock.client.move_lid(to_open=False)
            assert await held_up.ask(d.MoveLid(True)) is None

        assert not dock.lid.to_open


@virtual_time
async def test_a_hub_that_vanishes_leaves_the_microphone_open_for_minutes_at_most():
    async with running() as (world, dock):
        await (ear := dock.client.ear()).open()
        world.broker.route = lambda topic, payload: []
        opened_at = now()
        while dock.microphones[0].is_open:  # noqa: ASYNC110
            await asyncio.sleep(1)
        await ear.stopped()

        assert now() - opened_at < 360


@virtual_time
async def test_the_docks_microphone_fault_reaches_the_hub():
    async with running() as (world, dock):
        world.microphone_error = MicrophoneError(MicrophoneFault.SILENT, "pure silence")
        await (ear := dock.client.ear()).open()
        with pytest.raises(MicrophoneError) as failure:
            await ear.listen(1, None)
        await ear.stopped()

    assert failure.value.fault == "silent"


@virtual_time
async def test_a_dock_with_a_beacon_refuses_a_drone_that_cannot_hear_it():
    class Mute:
        async def play(self, sound):
            pass

    async with running() as (world, dock):
        dock.beacon, dock.service._range_m = Beacon(Mute(), 10), 10
        result = await world.visit(await world.expect())

    assert (result.ending.outcome, result.ending.reason) == ("retry", "beacon_unheard")
    assert world.opened == 0
