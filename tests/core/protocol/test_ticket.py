import textwrap
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from h2auth_core.errors import TicketError, TransportError
from h2auth_core.protocol.broker import Broker
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.ticket import Ticket, mint_tickets
from tests.support.world import tickets

TICKET = tickets(rotor_telemetry=True)[Role.DRONE]
TEXT = TICKET.to_text()


@pytest.mark.parametrize(
    "pasted",
    [
        TEXT,
        TEXT.lower(),
        f'\ufeff  "{TEXT}"\r\n',
        f"Your H2Auth ticket: `{TEXT}`.",
        textwrap.indent(textwrap.fill(TEXT, 40), "> "),
        "\u00a0\u200b\u00ad".join(textwrap.wrap(TEXT, 7)).replace("-", "\u2013"),
        f"{TEXT}\n{TEXT}",
        f"Hello,\n\nhere it is:\n\n{textwrap.fill(TEXT, 72)}\n\nThanks for using H2Auth!\nBye",
    ],
    ids=["clean", "lower", "quoted", "labelled", "reply", "typeset", "twice", "mail"],
)
def test_a_ticket_reads_the_same_however_it_was_pasted(pasted):
    assert Ticket.from_text(pasted, Role.DRONE) == TICKET


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no ticket"),
        ("hello", "no ticket"),
        ("H2AUTH1-", "cut short"),
        (TEXT[:-9], "cut short"),
        (TEXT[:50] + ("A" if TEXT[50] != "A" else "B") + TEXT[51:], "damaged"),
        (TEXT.replace("H2AUTH1", "H2AUTH2"), "newer version"),
        (TEXT + " " * 40_000, "more than"),
        (tickets()[Role.HOME].to_text(), "the home's ticket"),
        (TEXT + tickets()[Role.DRONE].to_text(), "more than one"),
        (replace(TICKET, seed=b"short").to_text(), "invalid"),
        (replace(TICKET, topic="zigbee2mqtt/front_door").to_text(), "invalid"),
        (replace(TICKET, topic="h2auth/#").to_text(), "invalid"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_ticket_is_refused_with_its_cause_and_never_quoted(text, cause):
    with pytest.raises(TicketError, match=cause) as refusal:
        Ticket.from_text(text, Role.DRONE)
    assert TEXT[10:30] not in str(refusal.value)


def test_each_side_holds_only_its_own_private_key():
    home, drone = (pair := tickets())[Role.HOME], pair[Role.DRONE]

    assert home.frame_key == drone.frame_key != TICKET.frame_key
    assert len({home.seed, home.peer_key, drone.seed, drone.peer_key}) == 4


def test_printing_a_ticket_shows_no_key():
    assert not any(repr(key) in repr(TICKET) for key in (TICKET.seed, TICKET.frame_key))


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        ((2027, 1, 2), (2027, 1, 1), "end after"),
        ((2027, 1, 1), (2027, 3, 1), "31 days"),
        ((9999, 1, 1), (9999, 1, 2), "between"),
    ],
)
def test_an_impossible_window_is_refused(start, end, cause):
    with pytest.raises(TicketError, match=cause):
        mint_tickets(datetime(*start, tzinfo=UTC), datetime(*end, tzinfo=UTC))


@pytest.mark.parametrize("host", ["<img src=x>", "a`b", "*a*", "a b", "{{ 1 }}"])
def test_a_carriers_broker_cannot_have_markup_for_a_name(host):
    with pytest.raises(TransportError, match="has the form"):
        Broker(f"mqtts://{host}")
