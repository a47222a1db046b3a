"""Sorts the many reasons for a visit's end into the few results that call for different steps."""

from enum import StrEnum
from typing import Any

from homeassistant.core import HomeAssistant

from .const import ATTR_DELIVERY_ID, ATTR_MESSAGE, ATTR_VISIT_ID
from .h2auth_core.protocol.endings import Ending, VisitReason
from .h2auth_core.protocol.roles import Role
from .h2auth_core.visit.events import Event, Trigger
from .words import say


class Result(StrEnum):
    """What came of a visit, for its owner."""

    DELIVERED = "delivered"
    DELIVERED_UNCONFIRMED = "delivered_unconfirmed"
    REHEARSAL_PASSED = "rehearsal_passed"
    COULD_NOT_HEAR = "could_not_hear"
    COULD_NOT_SEE = "could_not_see"
    DID_NOT_MATCH = "did_not_match"
    POSSIBLE_LOUDSPEAKER = "possible_loudspeaker"
    POSSIBLE_ATTACK = "possible_attack"
    REFUSED = "refused"
    BOX_DID_NOT_OPEN = "box_did_not_open"
    BOX_DID_NOT_CLOSE = "box_did_not_close"
    HAND_OVER_FAILED = "hand_over_failed"
    INTERRUPTED = "interrupted"


REASONS = {
    Result.DELIVERED: "delivered",
    Result.DELIVERED_UNCONFIRMED: "delivered_unconfirmed",
    Result.REHEARSAL_PASSED: "rehearsed",
    Result.COULD_NOT_HEAR: (
        "unclear too_short silence wind poor_audio second_drone not_assessed microphone_fault"
        " beacon_unheard noisy foreign_sound"
    ),
    Result.COULD_NOT_SEE: "not_seen no_picture",
    Result.DID_NOT_MATCH: "no_match",
    Result.POSSIBLE_LOUDSPEAKER: "loudspeaker too_loud",
    Result.POSSIBLE_ATTACK: (
        "same_recording wrong_motion wrong_key too_far second_beacon gps_spoofed"
    ),
    Result.REFUSED: (
        "too_early expired cancelled already_used too_many_attempts switched_off declined"
        " not_approved door_busy no_report"
    ),
    Result.BOX_DID_NOT_OPEN: "box_did_not_open no_automation",
    Result.BOX_DID_NOT_CLOSE: "box_did_not_close",
    Result.HAND_OVER_FAILED: "box_fault drone_fault lease_late lease_expired not_released",
    Result.INTERRUPTED: (
        "no_answer timed_out interrupted storage_fault protocol_error other drone_microphone_fault"
    ),
}
_RESULTS = {reason: result for result, reasons in REASONS.items() for reason in reasons.split()}
_DEAF_DRONE = Ending.because(VisitReason.MICROPHONE_FAULT, Role.DRONE)


def describe(hass: HomeAssistant, event: Event) -> dict[str, Any]:
    """Return an event as triggers, entities and the logbook show it."""
    visitor, ending = event.visitor, event.ending
    data: dict[str, Any] = {
        ATTR_DELIVERY_ID: visitor.delivery_id,
        ATTR_VISIT_ID: visitor.visit_id,
        "name": visitor.name,
        "outcome": ending and ending.outcome.value,
        "reason": ending and ending.reason.value,
    }
    if event.trigger is Trigger.CLOSE_BOX:
        data["line_down_s"] = event.line_down_s
    if event.trigger is Trigger.FINISHED and ending:
        key = ending.reason.value
        if ending.reason is VisitReason.DELIVERED and not event.sensed:
            key = "delivered_unconfirmed"
        elif ending == _DEAF_DRONE:
            key = "drone_microphone_fault"
        result = _RESULTS[key]
        data |= {
            "decided_by": ending.by.value,
            "result": result.value,
            "title": say(hass, f"entity.sensor.last_result.state.{result}"),
            ATTR_MESSAGE: say(hass, f"common.reason_{key}"),
        }
    return data
