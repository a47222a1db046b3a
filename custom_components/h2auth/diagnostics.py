"""Diagnostics from an allow-list: no address, login, key, id or name is ever read into them."""

import time
from collections import Counter
from dataclasses import asdict
from typing import Any

from homeassistant.const import CONF_PASSWORD, CONF_URL
from homeassistant.core import HomeAssistant

from .const import (
    CONF_ASK_FIRST,
    CONF_CAMERA,
    CONF_DOCK_KEYS,
    CONF_KEEP_RECORDINGS,
    CONF_LISTEN,
    CONF_MUST_SEE,
    CONF_SOUND_CARD,
)
from .h2auth_core.visit.events import Trigger
from .issues import Issue
from .runtime import H2AuthConfigEntry


async def async_get_config_entry_diagnostics(
    _hass: HomeAssistant, entry: H2AuthConfigEntry
) -> dict[str, Any]:
    """Return what helps to find a fault."""
    runtime = entry.runtime_data
    door, health, journal = runtime.door, runtime.health, runtime.journal
    return {
        "microphone": {
            "kind": next(
                key
                for key in (CONF_CAMERA, CONF_URL, CONF_SOUND_CARD, CONF_DOCK_KEYS)
                if key in entry.data
            ),
            "has_password": CONF_PASSWORD in entry.data,
            "works": health.microphone_works,
            "fault": health.microphone_fault,
            "hearing": health.hearing and asdict(health.hearing),
        },
        "messaging": {"works": health.messaging_works, "round_trip_s": health.round_trip_s},
        "settings": {
            key: bool(entry.options.get(key))
            for key in (CONF_ASK_FIRST, CONF_KEEP_RECORDINGS, CONF_LISTEN, CONF_MUST_SEE)
        },
        "enabled": door.enabled,
        "status": door.status,
        "automations_listen": [trigger for trigger in Trigger if runtime.listens(trigger)],
        "repairs": [issue for issue in Issue if runtime.issues.has(issue)],
        "deliveries": Counter(each.state(time.time()).value for each in door.deliveries.values()),
        "last_visit": journal.last_visit
        and {key: journal.last_visit[key] for key in ("outcome", "reason", "decided_by")},
        "last_attempt": journal.verdict
        and {name: asdict(check) for name, check in journal.verdict.checks.items()},
    }
