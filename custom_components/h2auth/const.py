"""Names that several parts of the integration share."""

from typing import Final

DOMAIN: Final = "h2auth"

CONF_ASK_FIRST: Final = "ask_first"
CONF_CAMERA: Final = "camera"

ATTR_DELIVERY_ID: Final = "delivery_id"
ATTR_END: Final = "end"
ATTR_ROTOR_TELEMETRY: Final = "rotor_telemetry"
ATTR_START: Final = "start"
ATTR_TICKET: Final = "ticket"
ATTR_VISIT_ID: Final = "visit_id"
