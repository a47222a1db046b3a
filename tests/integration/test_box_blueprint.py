"""The blueprint that moves the box, with boxes that misbehave. Its times are shortened."""

import asyncio
from unittest.mock import patch

import pytest
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError

LID, BEAM = "binary_sensor.lid", "binary_sensor.beam"
CORE = "custom_components.h2auth.h2auth_core.visit"


@pytest.fixture(autouse=True)
def short_times():
    with patch(f"{CORE}.closing.REPEAT_S", 2.5), patch(f"{CORE}.box_test.STAYS_OPEN_S", 0):
        yield


async def idle(home):
    await home.until(lambda: home.state().state == "idle")


@pytest.mark.parametrize(
    ("domain", "options", "commands", "result"),
    [
        ("lock", {}, ["unlock", "lock"], "delivered"),
        ("cover", {}, ["open_cover", "close_cover"], "delivered"),
        ("switch", {}, ["turn_on", "turn_off"], "delivered_unconfirmed"),
        ("switch", {"pulse": True}, ["turn_on", "turn_off", "turn_off"], "delivered_unconfirmed"),
        ("button", {}, ["press"], "delivered_unconfirmed"),
        (
            "lock",
            {"attributes": {"assumed_state": True}},
            ["unlock", "lock"],
            "delivered_unconfirmed",
        ),
    ],
)
async def test_each_kind_of_box_works_with_every_optional_input_empty(
    home, new_box, domain, options, commands, result
):
    box = await new_box(domain, **options)
    finished = await home.deliver()

    assert home.drone.released
    assert (box.commands, finished["result"]) == (commands, result)
    assert home.state("sensor.front_door_last_result").state == result


@pytest.mark.parametrize("domain", ["lock", "cover", "switch", "button"])
async def test_with_every_input_filled_the_drone_waits_for_the_lid_itself(
    home, hass, new_box, domain
):
    for sensor in (LID, BEAM):
        hass.states.async_set(sensor, "off")
    inputs = {"pulse": True, "travel_time": 5, "line_time": 5}
    box = await new_box(domain, lid_sensor=LID, obstruction_sensor=BEAM, **inputs)
    visit = home.visit(await home.expect())
    await home.until(lambda: box.commands)
    await asyncio.sleep(0.3)
    assert home.state().state == "opening"

    hass.states.async_set(LID, "on")
    assert (await visit).released
    await home.until(lambda: home.state().state == "closing")
    hass.states.async_set(LID, "off")
    await idle(home)

    assert home.fired("finished")[-1]["result"] == "delivered"


async def test_no_flap_reload_or_run_actions_opens_the_box(home, hass, new_box):
    box = await new_box()
    await home.deliver()
    box.commands.clear()
    await home.expect()

    for entity_id in (box.entity_id, "event.front_door_visit", "sensor.front_door_status"):
        before = hass.states.get(entity_id)
        hass.states.async_set(entity_id, "unavailable")
        hass.states.async_set(entity_id, before.state, before.attributes)
    await hass.config_entries.async_reload(home.entry.entry_id)
    await home.automate("notify")
    await hass.services.async_call("automation", "trigger", {"entity_id": "all"}, blocking=True)
    await hass.async_block_till_done()

    assert (box.commands, home.notifications) == ([], [])


async def test_a_reload_of_the_automation_with_the_box_open_still_closes_it(home, hass, new_box):
    box = await new_box()
    home.air.may_release.clear()
    visit = home.visit(await home.expect())
    await home.until(lambda: home.state().state == "open")
    await hass.services.async_call("automation", "turn_off", {"entity_id": "all"}, blocking=True)
    home.air.may_release.set()
    await visit
    assert box.state == "unlocked"

    await hass.services.async_call("automation", "turn_on", {"entity_id": "all"}, blocking=True)
    await idle(home)
    assert box.state == "locked"


@pytest.mark.parametrize(
    ("domain", "entity_id", "bad", "good", "closed"),
    [
        ("lock", LID, "on", "off", "locked"),
        ("lock", LID, "unavailable", "off", "locked"),
        ("lock", "lock.box", "unavailable", "unlocked", "locked"),
        ("cover", BEAM, "on", "off", "closed"),
    ],
    ids=["lid open", "lid sensor gone", "lock gone", "line in the way"],
)
async def test_what_prevents_a_close_raises_an_alert_and_the_close_follows_it(
    home, hass, new_box, domain, entity_id, bad, good, closed
):
    hass.states.async_set(LID, "on")
    sensors = {LID: {"lid_sensor": LID}, BEAM: {"obstruction_sensor": BEAM}}.get(entity_id, {})
    box = await new_box(domain, travel_time=1, **sensors)
    home.air.may_release.clear()
    visit = home.visit(await home.expect())
    await home.until(lambda: home.state().state == "open")
    hass.states.async_set(entity_id, bad)
    home.air.may_release.set()
    await visit

    (finished,) = await home.until(lambda: home.fired("finished"))
    assert (finished["result"], list(home.repairs)) == ("box_did_not_close", ["box_not_closed"])
    assert len(box.commands) == 1
    hass.states.async_set(entity_id, good)
    await idle(home)
    assert (box.state, home.repairs) == (closed, {})


async def test_an_owner_can_end_the_alert_of_a_broken_sensor(home, hass, new_box):
    hass.states.async_set(LID, "on")
    await new_box(lid_sensor=LID, travel_time=1)
    assert "box_is_closed" not in await home.menu()
    await home.deliver()
    await home.options("box_is_closed")

    assert (home.state().state, home.repairs) == ("idle", {})


@pytest.mark.parametrize(("domain", "alerts"), [("cover", True), ("lock", False)])
async def test_only_a_powered_lid_gives_a_late_line_more_time(home, new_box, domain, alerts):
    box = await new_box(domain, line_time=2)
    home.air.may_release.clear()
    with patch(f"{CORE}.drone.LEASE_MARGIN_S", 0.5):
        finished = await home.deliver()

    assert finished["reason"] == ("box_did_not_close" if alerts else "lease_expired")
    assert len(box.commands) == (1 if alerts else 2)
    await idle(home)
    assert box.state in {"closed", "locked"}


async def test_a_slow_lock_is_waited_for(home, new_box):
    box = await new_box(travel_time=2)
    box.delay_s = 1
    visit = home.visit(await home.expect())
    await home.until(lambda: home.state().state == "open" or visit.done())

    assert box.state == "unlocked"
    assert (await visit).released


@pytest.mark.parametrize("fault", ["ignores", "jams", "acts after the deadline"])
async def test_a_lock_that_fails_keeps_the_parcel_aloft_is_relocked_and_reported(
    home, new_box, fault
):
    box = await new_box(travel_time=1)
    await home.automate("notify")
    box.delay_s = 1.5 if fault == "acts after the deadline" else None
    visit = home.visit(await home.expect())
    await home.until(lambda: box.commands)
    box.delay_s = 0
    if fault == "jams":
        box.set("jammed")
    result = await visit
    await idle(home)
    await asyncio.sleep(0.6)

    assert (result.released, box.state, box.commands[-1]) == (False, "locked", "lock")
    assert home.fired("finished")[-1]["result"] == "box_did_not_open"
    assert "did not report that it was open" in home.notifications[0]


async def test_a_missing_phone_does_not_stop_the_close(home, new_box, caplog):
    box = await new_box()
    await home.automate("notify", phone=home.device_id)
    await home.deliver()

    assert "notify.mobile_app_front_door" in caplog.text
    assert (box.state, home.state().state) == ("locked", "idle")


async def try_box(home):
    data = {"device_id": home.device_id}
    return await home.hass.services.async_call(
        "h2auth", "test_box", data, True, return_response=True
    )


@pytest.mark.parametrize(("domain", "sensed"), [("lock", True), ("switch", False)])
async def test_the_action_tries_the_box_and_is_no_visit(home, new_box, domain, sensed):
    box = await new_box(domain)

    assert await try_box(home) == {"sensed": sensed}
    assert (len(box.commands), home.state().state, home.triggers) == (2, "idle", [])
    assert home.state("sensor.front_door_last_result").state == "unknown"


async def test_the_action_says_why_the_box_failed(home, new_box):
    with pytest.raises(ServiceValidationError, match="No automation opens"):
        await try_box(home)
    box = await new_box(travel_time=1)
    box.delay_s = None
    with pytest.raises(HomeAssistantError, match="did not report that it was open"):
        await try_box(home)


@pytest.mark.parametrize(("delay_s", "reason"), [(0, "box_works"), (None, "refused")])
async def test_the_flow_tries_the_box_after_a_warning(home, hass, new_box, delay_s, reason):
    box = await new_box(travel_time=1)
    box.delay_s = delay_s
    step = await home.options("test_box")
    assert box.commands == []

    flow = hass.config_entries.options
    assert (await flow.async_configure(step["flow_id"], {}))["type"] == "progress"
    await hass.async_block_till_done()
    assert (await flow.async_configure(step["flow_id"]))["reason"] == reason
