"""Triggers, actions and the status sensor, during visits."""

import pytest
from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError, Unauthorized


async def test_an_automation_walks_a_visit_through_its_triggers_and_actions(home):
    await home.listen("open_box", "close_box")
    ticket = await home.expect("Tea {{ 1 + 1 }}")
    visit = home.visit(ticket)

    (opening,) = await home.until(lambda: home.fired("open_box"))
    visitor = {key: opening[key] for key in ("delivery_id", "visit_id", "name")}
    assert (visitor["delivery_id"], visitor["name"]) == (ticket.delivery_id, "Tea {{ 1 + 1 }}")
    assert home.state().state == "opening"
    assert home.state().attributes.items() >= visitor.items()
    await home.act("confirm_open", visit_id=opening["visit_id"])
    assert (await visit).released
    await home.until(lambda: home.fired("close_box"))
    assert home.state().state == "closing"
    await home.act("confirm_closed", visit_id=opening["visit_id"])
    await home.until(lambda: home.fired("finished"))

    assert [(data["platform"], data["outcome"], data["reason"]) for data in home.triggers] == [
        ("h2auth.approaching", None, None),
        ("h2auth.open_box", "accepted", "verified"),
        ("h2auth.close_box", "accepted", "delivered"),
        ("h2auth.finished", "accepted", "delivered"),
    ]
    assert all(data.items() >= visitor.items() for data in home.triggers)
    assert home.state().state == "idle"
    with pytest.raises(ServiceValidationError, match="This visit is over"):
        await home.act("confirm_open", visit_id=opening["visit_id"])


@pytest.mark.parametrize(("answer", "reason"), [("approve", "no_match"), ("decline", "declined")])
async def test_an_owner_who_is_asked_cannot_approve_an_impostor_in(home, hass, answer, reason):
    await home.options("settings", {"ask_first": True})
    await home.listen("open_box")
    home.air.scene = "impostor"
    visit = home.visit(await home.expect())

    (approaching,) = await home.until(lambda: home.fired("approaching"))
    assert home.state().state == "awaiting_approval"
    with pytest.raises(ServiceValidationError, match="not waiting for that"):
        await home.act("confirm_open", visit_id=approaching["visit_id"])
    await home.act(answer, visit_id=approaching["visit_id"])

    assert (await visit).ending.reason == reason
    assert not home.fired("open_box")


async def test_actions_are_refused_to_users_who_are_no_administrators(
    home, hass, hass_read_only_user
):
    context = Context(user_id=hass_read_only_user.id)
    with pytest.raises(Unauthorized):
        await hass.services.async_call("h2auth", "approve", {"visit_id": "1"}, True, context)


async def test_retained_frames_get_no_answer(home):
    await home.listen("open_box")
    home.as_retained = True
    visit = home.visit(ticket := await home.expect())
    await home.until(lambda: home.receivers)
    answers = []
    home.receivers[f"{ticket.topic}/to-drone"] = answers.append
    await home.hass.async_block_till_done(wait_background_tasks=True)
    assert answers == []

    home.as_retained = False
    await home.until(lambda: answers)
    visit.cancel()


async def test_an_automation_keeps_listening_across_a_reload_of_the_door(home, hass):
    await home.listen("open_box", "close_box")
    visit = home.visit(await home.expect())
    (opening,) = await home.until(lambda: home.fired("open_box"))
    await hass.config_entries.async_reload(home.entry.entry_id)

    assert not (await visit).released
    closing = await home.until(lambda: home.fired("close_box"))
    assert [data["visit_id"] for data in closing] == [opening["visit_id"]]
    assert len(home.fired("open_box")) == 1


@pytest.mark.parametrize(
    ("target", "heard"),
    [
        ({"entity_id": "sensor.front_door_status"}, True),
        ({"area_id": "porch"}, True),
        ({"area_id": "garage"}, False),
        ({"device_id": "another door"}, False),
        ({}, False),
    ],
)
async def test_a_trigger_hears_only_the_doors_that_it_targets(
    home, area_registry, device_registry, target, heard
):
    device_registry.async_update_device(
        home.device_id, area_id=area_registry.async_create("Porch").id
    )
    await home.listen("open_box", target=target or {"entity_id": []})
    home.air.scene = "dominant-sound"

    assert (await home.deliver())["reason"] == ("too_loud" if heard else "no_automation")
