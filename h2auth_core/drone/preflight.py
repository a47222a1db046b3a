"""What can be found out on the ground, before a flight is wasted."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass

from ..checks.beacon import MIN_RATE_HZ as BEACON_RATE_HZ
from ..checks.report import Testimony
from ..errors import H2AuthError
from ..protocol.ticket import Ticket
from ..visit.ear import LocalEar
from ..visit.inquiry import check_home
from ..visit.self_test import try_microphone
from .agent import Agent, Dial

_TELEMETRY_S = 2.0


@dataclass(frozen=True)
class Finding:
    """One part's state, in a line for the operator."""

    ok: bool
    detail: str


async def check_drone(agent: Agent, ticket: Ticket) -> dict[str, Finding]:
    """Try each part of the drone that a ticket's visit needs. Nothing is moved."""
    findings = {
        "setup": await _finding(_setup(agent, ticket)),
        "microphone": await _finding(_microphone(agent, ticket)),
    }
    if agent.flight:
        findings["flight_controller"] = await _finding(agent.flight.check())
    if agent.rotors:
        findings["rotor_speeds"] = await _finding(_rotor_speeds(agent, ticket))
    if agent.lookout:
        findings["camera"] = await _finding(agent.lookout.check())
    if airframe := agent.airframe:
        findings["airframe"] = Finding(airframe.testimony is Testimony.AGREES, airframe.detail)
    return findings


async def ask_home(ticket: Ticket, dial: Dial) -> Finding:
    """Ask whether the delivery is armed, the door hears, and an automation listens."""
    return await _finding(_home(ticket, dial))


async def _finding(trial: Awaitable[str]) -> Finding:
    try:
        return Finding(True, await trial)
    except H2AuthError as error:
        return Finding(False, str(error))


async def _setup(agent: Agent, ticket: Ticket) -> str:
    agent.admit(ticket)
    if ticket.rotor_telemetry and agent.flight and not agent.flight.may_nudge:
        raise H2AuthError("the ticket promises rotor speeds that change, but no nudge is allowed")
    if not (calibration := agent.calibration):
        return "not calibrated, which will do for a rehearsal"
    speed = f" and {calibration.blade_pass_hz:.0f} Hz" if calibration.blade_pass_hz else ""
    return f"calibrated at {calibration.level_db:.1f} dBFS{speed}"


async def _microphone(agent: Agent, ticket: Ticket) -> str:
    heard = await try_microphone(LocalEar(agent.new_microphone()))
    if ticket.beacon_range_m and heard.rate_hz < BEACON_RATE_HZ:
        raise H2AuthError(f"the beacon needs {BEACON_RATE_HZ} Hz, and this has {heard.rate_hz}")
    return f"{heard.level_db:.1f} dBFS at {heard.rate_hz} Hz"


async def _rotor_speeds(agent: Agent, ticket: Ticket) -> str:
    assert agent.rotors
    await agent.rotors.start()
    start = asyncio.get_running_loop().time()
    await asyncio.sleep(_TELEMETRY_S)
    trace = agent.rotors.trace(start, _TELEMETRY_S)
    if ticket.rotor_telemetry and trace.shortfall:
        raise H2AuthError(trace.shortfall)
    return f"{trace.measured_hz:.0f} readings a second"


async def _home(ticket: Ticket, dial: Dial) -> str:
    async with dial() as transport:
        home = await check_home(ticket, transport)
    if home.ready:
        return "armed, hearing, and with an automation listening"
    if not home.answered:
        raise H2AuthError(f"no answer from the home ({home.refusal})")
    obstacles = {
        f"it would refuse the visit ({home.refusal})": home.refusal,
        "its microphone does not work": not home.microphone,
        "no automation would open its box": not home.automation,
    }
    raise H2AuthError(", and ".join(text for text, present in obstacles.items() if present))
