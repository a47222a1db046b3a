"""The repairs of one door. Each goes away by itself once its cause has."""

import logging
from enum import StrEnum

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN

_LOGGER = logging.getLogger(__name__)


class Issue(StrEnum):
    """What can stand between a drone and the box."""

    MICROPHONE = "microphone"
    MESSAGING = "messaging"
    CAMERA = "camera"
    CARRIER = "carrier"
    NO_AUTOMATION = "no_automation"
    BOX_NOT_CLOSED = "box_not_closed"
    STORAGE = "storage"
    RESTORED = "restored"


class Issues:
    """Raises and clears repairs, and logs each change once."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self._hass = hass
        self._entry = entry

    def has(self, issue: Issue) -> bool:
        """Tell whether a repair is open."""
        found = ir.async_get(self._hass).async_get_issue(DOMAIN, self._id(issue))
        return found is not None and found.active

    def set(self, issue: Issue, **placeholders: str) -> None:
        """Open a repair, or update its text."""
        if not self.has(issue):
            _LOGGER.warning(
                "%s needs attention: %s",
                self._entry.title,
                " ".join([issue, *placeholders.values()]),
            )
        ir.async_create_issue(
            self._hass,
            DOMAIN,
            self._id(issue),
            is_fixable=False,
            # The others are found anew after a restart.
            is_persistent=issue is Issue.RESTORED,
            severity=ir.IssueSeverity.ERROR,
            translation_key=issue.value,
            translation_placeholders={"door": self._entry.title, **placeholders},
        )

    def clear(self, issue: Issue) -> None:
        """Close a repair, if it is open."""
        if self.has(issue):
            _LOGGER.info("%s has recovered: %s", self._entry.title, issue)
        ir.async_delete_issue(self._hass, DOMAIN, self._id(issue))

    def _id(self, issue: Issue) -> str:
        return f"{issue}_{self._entry.entry_id}"
