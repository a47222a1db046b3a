import pytest
from pymavlink.dialects.v20 import ardupilotmega as mav

from h2auth_core.drone.preflight import ask_home, check_drone
from h2auth_core.errors import MicrophoneError, MicrophoneFault
from h2auth_core.protocol.roles import Role
from tests.support.sortie import Sortie
from tests.support.virtual_time import virtual_time
from tests.support.world import tickets

HOLD, HOME, PLACE = (
    mav.MAV_CMD_NAV_LOITER_UNLIM,
    mav.MAV_CMD_NAV_RETURN_TO_LAUNCH,
    mav.MAV_CMD_NAV_PAYLOAD_PLACE,
)
SILENCE = MicrophoneError(MicrophoneFault.SILENT, "pure silence")


async def complaints(sortie, ticket=None, **options):
    sortie.peer.armed = False
    ticket = ticket or await sortie.world.expect(rotor_telemetry=True, **options)
    findings = await check_drone(sortie.agent, ticket)
    findings["home"] = await ask_home(ticket, sortie.dial)
    return " ".join(f"{part}: {it.detail}" for part, it in findings.items() if not it.ok)


@pytest.mark.parametrize(("firmware", "winch"), [("px4", None), ("ardupilot", "hook")])
@virtual_time
async def test_a_fit_drone_on_the_ground_passes_and_nothing_moves(firmware, winch):
    async with Sortie(firmware, winch=winch, nudge=True) as sortie:
        sortie.peer.rpm = lambda: [0] * 4
        assert await complaints(sortie) == ""

    asked = {message.command for _, message in sortie.peer.commands}
    assert (asked, sortie.world.events) == ({mav.MAV_CMD_SET_MESSAGE_INTERVAL}, [])


@pytest.mark.parametrize(
    ("part", "change", "complaint"),
    [
        ("peer", {"mission": [HOME]}, "flight_controller: the mission has no NAV_LOITER_UNLIM"),
        ("peer", {"mission": [HOLD]}, "nothing to resume"),
        ("peer", {"mission": [HOLD, PLACE, HOME]}, "would release unverified"),
        ("peer", {"place": (0, 0)}, "has no coordinates"),
        ("peer", {"hold_height_m": 0}, "has no height"),
        ("peer", {"parameters": {"GUID_TIMEOUT": 3}}, "GUID_TIMEOUT"),
        ("peer", {"parameters": {"GUID_TIMEOUT": 0.2, "MIS_RESTART": 1}}, "MIS_RESTART"),
        ("peer", {"winch_healthy": False}, "not healthy"),
        ("peer", {"max_rate_hz": 4}, "rotor_speeds: rotor speeds came"),
        ("peer", {"connected": False}, "flight_controller: the flight controller did not confirm"),
        ("agent", {"calibration": None}, "setup: a delivery needs a calibration"),
        ("flight", {"may_nudge": False}, "no nudge is allowed"),
        ("sortie", {"microphone_error": SILENCE}, "microphone: pure silence"),
        ("world", {"microphone_error": SILENCE}, "home: its microphone does not work"),
        ("world", {"listening": set()}, "home: no automation"),
    ],
)
@virtual_time
async def test_each_obstacle_is_named(part, change, complaint):
    async with Sortie(winch="hook", nudge=True) as sortie:
        parts = vars(sortie) | {"sortie": sortie, "flight": sortie.agent.flight}
        vars(parts[part]).update(change)
        assert complaint in await complaints(sortie)


@virtual_time
async def test_a_microphone_too_narrow_for_the_tickets_beacon_is_named():
    async with Sortie(nudge=True) as sortie:
        assert "the beacon needs 44100 Hz" in await complaints(
            sortie, tickets(beacon_range_m=10)[Role.DRONE]
        )


@virtual_time
async def test_a_home_that_was_never_given_its_ticket_does_not_answer():
    async with Sortie() as sortie:
        assert "home: no answer" in await complaints(sortie, tickets()[Role.DRONE])
