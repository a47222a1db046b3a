import json
import re

import pytest

from h2auth_core.cli.drone_output import tell_visit
from h2auth_core.protocol.machine import State
from tests.support.sortie import Sortie
from tests.support.virtual_time import virtual_time


@pytest.mark.parametrize(("calibrated", "level"), [(False, "not calibrated"), (True, "passed")])
@virtual_time
async def test_a_rehearsal_with_a_microphone_alone_reports_each_part(calibrated, level, capsys):
    async with Sortie() as sortie:
        agent, ticket = sortie.agent, await sortie.world.expect(rehearsal=True)
        agent.flight, agent.calibration = None, agent.calibration if calibrated else None
        assert tell_visit(ticket, await sortie.visit(ticket), calibrated=calibrated)

    output, told = capsys.readouterr()
    result = json.loads(output)
    assert (result["outcome"], result["resumed"], result["messaging"]) == ("rehearsed", None, True)
    assert ("level" in result["margins"], result["scores"]["level"] is not None) == (
        calibrated,
    ) * 2
    assert re.match(r"Messaging: works\nSound match: passed with .*\nLoudspeaker check: ", told)
    assert f"dBFS\nLevel check: {level}" in told


@virtual_time
async def test_a_delivery_whose_drone_stays_at_the_door_has_not_gone_well(capsys):
    async with Sortie() as sortie:
        ticket = await sortie.world.expect()
        sortie.when(State.RELEASED, mode="pilot")
        assert not tell_visit(ticket, await sortie.visit(ticket), calibrated=True)

    result = json.loads(capsys.readouterr().out)
    assert (result["reason"], result["released"], result["resumed"]) == ("delivered", True, False)
