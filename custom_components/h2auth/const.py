"""Names that several parts of the integration share."""

from typing import Final

DOMAIN: Final = "h2auth"

CONF_ASK_FIRST: Final = "ask_first"
CONF_CAMERA: Final = "camera"
CONF_DOCK_KEYS: Final = "dock_keys"
CONF_KEEP_RECORDINGS: Final = "keep_recordings"
CONF_LISTEN: Final = "listen_for_drones"
CONF_MUST_SEE: Final = "must_see"
CONF_SAMPLE_RATE: Final = "sample_rate"
CONF_SOUND_CARD: Final = "sound_card"

ATTR_DELIVERY_ID: Final = "delivery_id"
ATTR_DISTANCE: Final = "distance_m"
ATTR_END: Final = "end"
ATTR_MESSAGE: Final = "message"
ATTR_PROBABILITY: Final = "probability"
ATTR_REHEARSAL: Final = "rehearsal"
ATTR_ROTOR_TELEMETRY: Final = "rotor_telemetry"
ATTR_SENSED: Final = "sensed"
ATTR_START: Final = "start"
ATTR_TICKET: Final = "ticket"
ATTR_VISIT_ID: Final = "visit_id"

TRIGGER_UNANNOUNCED: Final = "unannounced_drone"
"""The one trigger that belongs to no visit."""

NEXT_STEPS: Final = {"blueprints": "/config/blueprint/dashboard"}
"""The links in the text that follows a new door."""

EVENT_VISIT_FINISHED: Final = "h2auth_visit_finished"
"""For the logbook. Automations use the triggers."""
