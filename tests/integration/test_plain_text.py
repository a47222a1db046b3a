"""What a drone says, and what a delivery is called, is never run, rendered or obeyed."""

import logging
import re

import cbor2

from custom_components.h2auth.h2auth_core.protocol import messages as m
from custom_components.h2auth.h2auth_core.protocol.machine import Machine
from custom_components.h2auth.h2auth_core.visit.link import calling

HOSTILE = "{{ 6*7 }} ![MARKER](http://host/a) <b>#/+ %s {0}"


async def test_a_drones_own_words_reach_no_trigger_state_notification_or_log(
    home, hass, new_box, caplog
):
    caplog.set_level(logging.DEBUG, "custom_components.h2auth")
    await new_box()
    await home.automate("notify")
    async with calling(await home.expect(), home, Machine, linger=False) as link:
        await link.ask(m.Approaching(60))
        words = {"type": "abort", "reason": f"{HOSTILE}\nERROR forged", "name": HOSTILE}
        body = cbor2.dumps(words)
        link._connection._tls.encrypt(len(body).to_bytes(4) + body)
        link.proceed()
        (finished,) = await home.until(lambda: home.fired("finished"))
    await hass.async_block_till_done()

    assert (finished["reason"], finished["decided_by"]) == ("other", "drone")
    assert len(home.notifications) == 1
    shown = home.triggers, home.notifications, hass.states.async_all(), caplog.text
    assert "MARKER" not in repr(shown)


async def test_a_name_is_neither_a_template_nor_markdown_nor_part_of_a_topic(home, hass, new_box):
    await new_box()
    await home.automate("notify")
    ticket = await home.expect(HOSTILE)
    assert (await home.visit(ticket)).released
    (markdown,) = await home.until(lambda: home.notifications)
    name = markdown.partition(": The drone")[0]

    assert home.fired("finished")[0]["name"] == re.sub(r"\\(.)", r"\1", name) == HOSTILE
    assert not set(re.sub(r"\\.", "", name)) & set("![]()<>*_`#")
    assert re.fullmatch(r"h2auth/\w+/\w+", ticket.topic)
