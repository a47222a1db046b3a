"""Turns the library's errors into Home Assistant's translated ones."""

from collections.abc import Iterator
from contextlib import contextmanager

from homeassistant.exceptions import HomeAssistantError, ServiceValidationError

from .const import DOMAIN
from .h2auth_core.errors import (
    DeliveryError,
    DockError,
    DoorError,
    StaleVisitError,
    StorageError,
    TransportError,
)


def invalid(key: str) -> ServiceValidationError:
    """Return the error for a request that cannot be right just now."""
    return ServiceValidationError(translation_domain=DOMAIN, translation_key=key)


def failed(key: str, **placeholders: str) -> HomeAssistantError:
    """Return the error for a request that was tried, and did not work."""
    return HomeAssistantError(
        translation_domain=DOMAIN, translation_key=key, translation_placeholders=placeholders
    )


@contextmanager
def translated_errors() -> Iterator[None]:
    """Wrap a call to a door."""
    try:
        yield
    except StaleVisitError as error:
        raise invalid("unexpected_answer") from error
    except DeliveryError as error:
        raise invalid("unknown_delivery") from error
    except DoorError as error:
        raise invalid(str(error)) from error
    except (DockError, TransportError) as error:
        raise failed("dock_silent") from error
    except StorageError as error:
        raise failed("not_stored", cause=str(error)) from error
