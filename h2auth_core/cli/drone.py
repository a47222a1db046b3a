"""`h2auth drone`: visits as the drone, the check before them, and the calibration."""

import argparse
import asyncio
import json
import logging
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from ..checks.report import Testimony
from ..drone.agent import Agent, Dial, Visit
from ..drone.hearing import CALIBRATION_PARTS, PART_S, calibrate
from ..drone.preflight import ask_home, check_drone
from ..drone.simulated_body import SimulatedBody
from ..errors import TicketError, TransportError
from ..protocol.broker import Broker
from ..protocol.roles import Role
from ..protocol.ticket import Ticket, read_ticket_file, ticket_text_in
from ..simulator import Take
from ..visit.drone import visit_home
from ..visit.paho_transport import PahoTransport
from .drone_equipment import equipped
from .drone_options import BROKER_VARIABLE, SIMULATED_HAND_OVER_S, add_arguments, vet
from .drone_output import say, tell_check, tell_progress, tell_visit
from .options import read_file

__all__ = ["add_arguments", "run"]

Stops = Sequence[tuple[Ticket, Dial]]


def run(arguments: argparse.Namespace) -> int:
    """Do the job that the options name."""
    logging.basicConfig(format="h2auth: %(message)s")
    vet(arguments)
    stops = [(ticket, _dial(ticket, arguments.broker)) for ticket in _tickets(arguments)]
    try:
        return 0 if asyncio.run(_work(stops, arguments)) else 1
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


async def _work(stops: Stops, arguments: argparse.Namespace) -> bool:
    if arguments.simulated:
        return await (_check(None, stops) if arguments.check else _simulate(stops, arguments))
    # All tickets share the one certificate.
    identity = stops[0][0].identity if stops else None
    async with equipped(arguments, identity.airframe if identity else None) as agent:
        if arguments.calibrate:
            return await _calibrate(agent, arguments)
        return await (_check(agent, stops) if arguments.check else _fly(agent, stops, arguments))


async def _fly(agent: Agent, stops: Stops, arguments: argparse.Namespace) -> bool:
    for ticket, _ in stops:
        agent.admit(ticket)
    if airframe := agent.airframe:
        warns = airframe.testimony is not Testimony.AGREES
        say(f"{'WARNING: ' if warns else ''}{airframe.detail}")
    passed = True
    for ticket, dial in stops:
        if agent.flight:
            say(f"waiting for the drone to hold over the box of delivery {ticket.delivery_id}")
        visit = await agent.visit(ticket, dial, wait_s=arguments.wait, on_state=tell_progress)
        passed &= tell_visit(ticket, visit, calibrated=agent.calibration is not None)
    return passed


async def _simulate(stops: Stops, arguments: argparse.Namespace) -> bool:
    body = SimulatedBody(
        Take.load(arguments.simulated),
        started_at=arguments.scene_start or time.time(),
        hand_over_s=SIMULATED_HAND_OVER_S if arguments.hand_over is None else arguments.hand_over,
        folder=arguments.simulated,
    )
    passed = True
    for ticket, dial in stops:
        async with dial() as transport:
            result = await visit_home(
                ticket, transport, body, wait_s=arguments.wait, on_state=tell_progress
            )
        passed &= tell_visit(ticket, Visit(result), calibrated=True)
    return passed


async def _check(agent: Agent | None, stops: Stops) -> bool:
    ready = True
    for ticket, dial in stops:
        findings = await check_drone(agent, ticket) if agent else {}
        ready &= tell_check(ticket, findings | {"home": await ask_home(ticket, dial)})
    return ready


async def _calibrate(agent: Agent, arguments: argparse.Namespace) -> bool:
    say(f"listening to the hover for {CALIBRATION_PARTS * PART_S:.0f} s")
    rotors = agent.flight.rotors if agent.flight else None
    blades = {} if arguments.blades is None else {"blades": arguments.blades}
    calibration = await calibrate(agent.new_microphone, rotors, **blades)
    calibration.save(arguments.calibrate)
    print(json.dumps(asdict(calibration)))
    return True


def _tickets(arguments: argparse.Namespace) -> list[Ticket]:
    tickets = []
    for name in arguments.tickets:
        if name == "-":
            tickets += Ticket.all_in(ticket_text_in(sys.stdin.buffer), Role.DRONE)
        else:
            tickets.append(read_ticket_file(Path(name), Role.DRONE))
    if arguments.certificate:
        pem = read_file(arguments.certificate)
        return [ticket.with_certificate(pem) for ticket in tickets]
    if any(ticket.needs_certificate for ticket in tickets):
        raise TicketError("the ticket needs the drone's certificate: add --certificate FILE")
    return tickets


def _dial(ticket: Ticket, url: str | None) -> Dial:
    """Settle the broker now, so that a wrong address shows before take-off."""
    if url is None and ticket.broker:
        return partial(PahoTransport.connect, ticket.broker)
    if url is None and (url := os.environ.get(BROKER_VARIABLE)) is None:
        raise TransportError(f"the ticket names no broker: add --broker or set ${BROKER_VARIABLE}")
    return partial(PahoTransport.connect, Broker(url))
