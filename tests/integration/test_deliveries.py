"""Adding and cancelling deliveries, through the flow, the WebSocket commands and the action."""

import textwrap
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers import device_registry as dr
from homeassistant.util import dt as dt_util
from homeassistant.util.file import WriteError
from pytest_homeassistant.common import MockConfigEntry

from custom_components.h2auth.h2auth_core.protocol.roles import Role
from custom_components.h2auth.h2auth_core.protocol.ticket import Ticket, mint_tickets

FAILING_DISK = patch(
    "homeassistant.helpers.storage.Store._async_write_data", side_effect=WriteError
)


def carrier_tickets():
    return mint_tickets(dt_util.utcnow(), dt_util.utcnow() + timedelta(hours=1))


def suggested(step):
    return {
        str(key): (key.description or {}).get("suggested_value")
        for key in step["data_schema"].schema
    }


async def command(client, kind, **fields):
    await client.send_json_auto_id({"type": f"h2auth/{kind}", **fields})
    return await client.receive_json()


async def test_the_flow_shows_the_drones_ticket_for_a_window_in_local_time(home, hass):
    await hass.config.async_set_time_zone("Asia/Tokyo")
    window = {"start": "2090-05-01 09:00:00", "end": "2090-05-01 11:00:00"}
    step = await home.options("new_delivery", {"name": "Tea", **window})

    text = suggested(step)["ticket"]
    ticket = Ticket.from_text(text, Role.DRONE)
    assert ticket.start == datetime(2090, 5, 1, 0, tzinfo=UTC).timestamp()
    assert step["data_schema"].schema["qr_code"].config["data"] == text
    assert home.door.deliveries[ticket.delivery_id].name == "Tea"


async def test_the_suggested_window_is_open_now(home):
    window = suggested(await home.options("new_delivery"))
    step = await home.options(
        "new_delivery", {"name": "Tea", "start": window["start"], "end": window["end"]}
    )
    result = await home.visit(Ticket.from_text(suggested(step)["ticket"], Role.DRONE))

    assert result.ending.reason == "no_automation"


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"start": "2090-05-01 09:00:00", "end": "2090-05-01 08:00:00"}, "end after"),
        ({"start": "2020-05-01 09:00:00", "end": "2020-05-01 10:00:00"}, "already over"),
        ({"start": "2090-05-01 09:00:00", "end": "2090-05-01 10:00:00", "name": " "}, "name"),
    ],
)
async def test_a_bad_delivery_is_refused_with_its_cause_and_the_input_is_kept(home, answers, cause):
    step = await home.options("new_delivery", {"name": "Tea", **answers})

    assert cause in step["description_placeholders"]["cause"]
    assert suggested(step)["end"] == answers["end"]
    assert not home.door.deliveries


async def test_a_carriers_ticket_is_taken_as_pasted_and_at_one_door_only(
    home, hass, hass_ws_client
):
    pair = carrier_tickets()
    pasted = textwrap.fill(pair[Role.HOME].to_text(), 50)
    step = await home.options("paste_ticket", {"name": "Tea", "ticket": pasted})
    assert step["reason"] == "delivery_added"

    other = MockConfigEntry(domain="h2auth", title="Garage", data={"url": "rtsp://garage"})
    other.add_to_hass(hass)
    await hass.config_entries.async_setup(other.entry_id)
    (garage,) = dr.async_entries_for_config_entry(dr.async_get(hass), other.entry_id)
    answer = await command(
        await hass_ws_client(), "add_delivery", device_id=garage.id, name="Tea", ticket=pasted
    )
    assert "already" in answer["error"]["message"]


async def test_the_flow_cancels_a_delivery_for_good(home, hass):
    ticket = await home.expect()
    await home.options("cancel_delivery", {"delivery_id": ticket.delivery_id})
    await hass.config_entries.async_reload(home.entry.entry_id)

    assert (await home.visit(ticket)).ending.reason == "cancelled"
    assert "cancel_delivery" not in await home.menu()


async def test_the_action_cancels_a_known_delivery_only(home):
    ticket = await home.expect()
    await home.act("cancel_delivery", delivery_id=ticket.delivery_id)
    with pytest.raises(ServiceValidationError, match="No door has a delivery"):
        await home.act("cancel_delivery", delivery_id="0")

    assert (await home.visit(ticket)).ending.reason == "cancelled"


async def test_a_write_that_home_assistant_only_logs_is_an_error_here(home):
    ticket = await home.expect()
    with FAILING_DISK, pytest.raises(HomeAssistantError, match="only until the next restart"):
        await home.act("cancel_delivery", delivery_id=ticket.delivery_id)


async def test_the_command_returns_the_ticket_once_and_the_list_holds_none(home, hass_ws_client):
    client = await hass_ws_client()
    end = (dt_util.utcnow() + timedelta(hours=1)).replace(microsecond=0).isoformat()
    added = await command(client, "add_delivery", device_id=home.device_id, name="Tea", end=end)
    listed = await command(client, "list_deliveries", device_id=home.device_id)

    ticket = Ticket.from_text(added["result"].pop("ticket"), Role.DRONE)
    assert listed["result"] == [added["result"]]
    assert added["result"].items() >= {"delivery_id": ticket.delivery_id, "end": end}.items()
    assert added["result"]["state"] == "armed"


@pytest.mark.parametrize("kind", ["add_delivery", "list_deliveries"])
async def test_the_commands_are_for_administrators(
    home, hass_ws_client, hass_read_only_access_token, kind
):
    client = await hass_ws_client(access_token=hass_read_only_access_token)
    answer = await command(client, kind, device_id=home.device_id)

    assert answer["error"]["code"] == "unauthorized"


@pytest.mark.parametrize(
    "mistake",
    [
        lambda text: {"ticket": [text]},
        lambda text: {"tikcet": text},
        lambda text: {"ticket": text, "name": None},
        lambda text: {"ticket": text[:-5]},
        lambda text: {"ticket": text, "device_id": "unknown"},
        lambda text: {"end": text},
    ],
)
async def test_a_mistaken_command_logs_no_ticket(home, hass_ws_client, caplog, mistake):
    caplog.set_level("INFO")
    text = carrier_tickets()[Role.HOME].to_text()
    fields = {"device_id": home.device_id, "name": "Tea"} | mistake(text)
    answer = await command(await hass_ws_client(), "add_delivery", **fields)

    assert not answer["success"]
    assert text[100:120] not in caplog.text


async def test_a_failed_hand_over_is_repeated_with_new_keys(home, new_box):
    box = await new_box(travel_time=1)
    await home.deliver(name="Arrived")
    assert "repeat_delivery" not in await home.menu()
    box.delay_s = None
    failed = await home.deliver(name="Tea")

    choice = await home.options("repeat_delivery")
    (option,) = choice["data_schema"].schema["delivery_id"].config["options"]
    form = suggested(await home.options("repeat_delivery", {"delivery_id": option["value"]}))
    step = await home.options("repeat_delivery", {"delivery_id": option["value"]}, form)
    ticket = Ticket.from_text(suggested(step)["ticket"], Role.DRONE)
    box.delay_s = 0

    assert (option["value"], form["name"]) == (failed["delivery_id"], "Tea")
    assert ticket.delivery_id != failed["delivery_id"]
    assert (await home.visit(ticket)).released
    closing = await home.hass.config_entries.options.async_configure(step["flow_id"], {})
    assert closing["reason"] == "delivery_added"


async def test_a_damaged_ticket_is_refused_and_stays_in_the_form(home):
    cut = carrier_tickets()[Role.HOME].to_text()[:-20]
    step = await home.options("paste_ticket", {"name": "Tea", "ticket": cut})

    assert "cut short" in step["description_placeholders"]["cause"]
    assert suggested(step)["ticket"] == cut


async def test_the_flow_stops_when_the_door_does(home, hass):
    step = await home.options("paste_ticket")
    await hass.config_entries.async_unload(home.entry.entry_id)
    flow = hass.config_entries.options

    answer = {"name": "Tea", "ticket": "x"}
    assert (await flow.async_configure(step["flow_id"], answer))["reason"] == "not_loaded"
    assert (await flow.async_init(home.entry.entry_id))["reason"] == "not_loaded"


async def test_the_flow_says_so_when_the_disk_refuses(home):
    ticket = await home.expect()
    with FAILING_DISK:
        rehearsal = await home.options("rehearsal", {})
        cancelling = await home.options("cancel_delivery", {"delivery_id": ticket.delivery_id})

    assert (rehearsal["errors"], cancelling["reason"]) == ({"base": "refused"}, "refused")
    assert "did not reach the disk" in cancelling["description_placeholders"]["cause"]


async def test_a_pasted_rehearsal_ticket_is_not_passed_off_as_a_parcel(home):
    now = dt_util.utcnow()
    text = mint_tickets(now, now + timedelta(hours=1), rehearsal=True)[Role.HOME].to_text()

    step = await home.options("paste_ticket", {"name": "Tea", "ticket": text})
    assert step["reason"] == "rehearsal_pasted"
