"""Deliver one parcel by gripper: deliver.py TICKET CALIBRATION MICROPHONE MAVLINK [BROKER]."""

import asyncio
import sys
from pathlib import Path

from h2auth_core.drone.agent import Agent
from h2auth_core.drone.autopilot import Autopilot
from h2auth_core.drone.calibration import Calibration
from h2auth_core.drone.cargo import Gripper
from h2auth_core.drone.flight import Flight
from h2auth_core.drone.hearing import microphone_at
from h2auth_core.protocol.roles import Role
from h2auth_core.protocol.ticket import read_ticket_file
from h2auth_core.visit.paho_transport import PahoTransport


async def deliver(path: str, calibration: str, sound: str, mavlink: str, broker: str = "") -> bool:
    """Wait for the mission's hold, verify, release, and send the drone on."""
    ticket = read_ticket_file(Path(path), Role.DRONE)
    async with Autopilot.connect(mavlink) as autopilot:
        flight = Flight(autopilot, Gripper(autopilot, delay_s=1.5))
        agent = Agent(microphone_at(sound), Calibration.load(calibration), flight)
        visit = await agent.visit(ticket, lambda: PahoTransport.connect(ticket.broker or broker))
    print(f"{visit.result.ending.reason}; mission resumed: {visit.resumed}")  # noqa: T201
    return visit.result.released


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(deliver(*sys.argv[1:])) else 1)
