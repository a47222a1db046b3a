"""Kills a process that stores deliveries, again and again, and reads what each one left.

Run as `python -m tests.support.killing dock|home FOLDER`. It forks, so it is a program of its own.
"""

import asyncio
import os
import random
import signal
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

KILLS = 40
kind, folder = sys.argv[1], Path(sys.argv[2])

if kind == "dock":
    from h2auth_core.dock.files import FileStore
    from h2auth_core.protocol.delivery import Delivery
    from h2auth_core.protocol.ticket import mint_tickets
    from h2auth_core.visit.ledger import Ledger

    def new_store():
        return FileStore(folder / "deliveries.json")
else:
    from homeassistant.core import HomeAssistant

    from custom_components.h2auth.h2auth_core.protocol.delivery import Delivery
    from custom_components.h2auth.h2auth_core.protocol.ticket import mint_tickets
    from custom_components.h2auth.h2auth_core.visit.ledger import Ledger
    from custom_components.h2auth.store import DoorStore

    def new_store():
        return DoorStore(HomeAssistant(str(folder)), "door")


async def loaded():
    await (ledger := Ledger(new_store(), lambda: None)).load()
    return ledger


async def write_until_killed(pipe):
    ledger, now = await loaded(), datetime.now(UTC)
    while True:
        ticket = mint_tickets(now, now + timedelta(hours=1))["home"]
        ledger.put(Delivery("Parcel", ticket, used=True))
        await ledger.commit()
        os.write(pipe, f"{ticket.delivery_id}\n".encode())


confirmed, rng = set(), random.Random(0)
for _ in range(KILLS):
    reading, writing = os.pipe()
    if (writer := os.fork()) == 0:
        asyncio.run(write_until_killed(writing))
    os.close(writing)
    with os.fdopen(reading) as told:
        first = told.readline()
        time.sleep(rng.uniform(0, 0.005))
        os.kill(writer, signal.SIGKILL)
        assert os.waitpid(writer, 0)[1] == signal.SIGKILL
        confirmed.update((first + told.read()).split())
    assert confirmed <= asyncio.run(loaded()).deliveries.keys()
assert len(confirmed) >= KILLS
