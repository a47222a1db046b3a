"""One real Home Assistant, Mosquitto and MediaMTX for all tests of a file."""

import pytest_asyncio

from devstack.stack import running_stack


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def shared_stack(tmp_path_factory):
    async with running_stack(tmp_path_factory.mktemp("stack")) as stack:
        yield stack


@pytest_asyncio.fixture(loop_scope="session")
async def stack(shared_stack):
    shared_stack.box_moves.clear()
    shared_stack.finished.clear()
    yield shared_stack
    log = shared_stack.home.log.read_text().splitlines()
    ours = [line for line in log if "h2auth" in line.lower()]
    assert not [line for line in ours if " ERROR " in line or "blocking call" in line]
