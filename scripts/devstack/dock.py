"""A dock as a process of its own, which Home Assistant discovers and pairs with."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from .processes import StackError, child_command, until
from .stack import Stack, Tell, entity_of

LID = "cover.dock_lid"
_MOVES = {"open": "UNLOCKED", "closed": "LOCKED"}


@asynccontextmanager
async def running_dock(stack: Stack, *options: str | Path) -> AsyncIterator[list[dict[str, Any]]]:
    """Run `h2auth dock` in the stack's air, and yield the growing list of the lines it prints."""
    command = child_command(
        *(Path(sys.executable).with_name("h2auth"), "dock", stack.folder / "dock"),
        *("--broker", stack.broker.url, "--simulated", stack.air, "--lid-time", "1", *options),
    )
    dock = await asyncio.create_subprocess_exec(
        *command, stdout=asyncio.subprocess.PIPE, start_new_session=True
    )
    lines: list[dict[str, Any]] = []

    async def follow() -> None:
        assert dock.stdout
        last = "LOCKED"
        async for text in dock.stdout:
            lines.append(line := json.loads(text))
            if (move := _MOVES.get(line.get("lid"), last)) != last:
                stack.box_moves.append(last := move)

    following = asyncio.create_task(follow())
    try:
        await until(lambda: lines, "the dock to start")
        yield lines
    finally:
        if dock.returncode is None:
            dock.terminate()
        await dock.wait()
        await following


async def pair(stack: Stack, lines: list[dict[str, Any]], tell: Tell = lambda _: None) -> None:
    """Answer the discovery with the dock's code, and make its lid the blueprint's box."""
    client, code = stack.home.client, lines[0]["pairing_code"]
    async with asyncio.timeout(60):
        while not (flows := await client.command("config_entries/flow/progress")):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    tell(f"Home Assistant has discovered the dock; pairing with its code, {code}")
    path = f"/api/config/config_entries/flow/{flows[0]['flow_id']}"
    step = await client.request("POST", path, json={"code": code, "name": "Dock"})
    if step["type"] != "create_entry":
        raise StackError(f"the pairing stopped: {step.get('errors') or step}")
    stack.entry_id = step["result"]["entry_id"]
    stack.device_id = (await entity_of(stack, stack.entry_id))["device_id"]
    async with asyncio.timeout(60):
        while (await client.request("GET", f"/api/states/{LID}"))["state"] != "closed":  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    tell("Making an automation from the blueprint")
    await stack.automate(box=LID)
    await stack.watch()
