"""Translated sentences for notifications, repairs, the logbook and attributes."""

from collections.abc import Mapping
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.translation import async_get_cached_translations

from .const import CONF_CAMERA, DOMAIN
from .h2auth_core.errors import MicrophoneError, MicrophoneFault
from .h2auth_core.visit.self_test import Hearing

_CODECS = {"pcm_mulaw": "G.711 µ-law", "pcm_alaw": "G.711 A-law", "opus": "Opus"}


def say(hass: HomeAssistant, key: str, /, **placeholders: object) -> str:
    """Return a text of `translations`, such as `common.rehearsal_title`, in the home's language."""
    texts = async_get_cached_translations(hass, hass.config.language, key.partition(".")[0], DOMAIN)
    # Just after a change of language its texts may be missing, and no visit may fail on that.
    return texts.get(f"component.{DOMAIN}.{key}", key).format(**placeholders)


def fault_key(hass: HomeAssistant, settings: Mapping[str, Any], error: MicrophoneError) -> str:
    """Return the flow error that tells how to mend a microphone."""
    camera = er.async_get(hass).async_get(settings.get(CONF_CAMERA, ""))
    mute = error.fault in {MicrophoneFault.SILENT, MicrophoneFault.NO_AUDIO}
    return "silent_reolink" if mute and camera and camera.platform == "reolink" else error.fault


def advice_for(hass: HomeAssistant, settings: Mapping[str, Any], error: MicrophoneError) -> str:
    """Return what is wrong with a microphone, and what to try."""
    return say(hass, f"config.error.{fault_key(hass, settings, error)}", cause=error)


def hearing_placeholders(hearing: Hearing) -> dict[str, str]:
    """Return a working microphone's figures as people write them."""
    codec = "PCM" if hearing.codec.startswith("pcm_") else hearing.codec.upper()
    return {
        "codec": _CODECS.get(hearing.codec, codec),
        "rate": f"{hearing.rate_hz / 1000:g}",
        "level": f"{hearing.level_db:.0f}",
    }
