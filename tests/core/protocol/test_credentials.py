from datetime import UTC, datetime, timedelta

import pytest

from h2auth_core.errors import TicketError
from h2auth_core.protocol.credentials import Carrier, Identity

NOW, DAY = datetime.now(UTC), timedelta(days=1)


def test_a_certificate_keeps_its_airframe_in_its_file():
    issued = (Identity.issue("one", NOW, NOW + DAY, airframe=each) for each in ("00c8-ff9c", None))

    assert [Identity.from_pem(each.to_pem()).airframe for each in issued] == ["00c8-ff9c", None]


def test_a_ca_that_openssl_cannot_load_is_refused_with_the_ticket():
    carrier = Identity.issue("Carrier", NOW, NOW + DAY, is_ca=True).vouch([], NOW)

    with pytest.raises(TicketError, match="invalid"):
        Carrier(carrier.ca.replace(b"Carrier", b"Carr\xff\xfer"), carrier.revoked)


def test_a_ca_too_large_for_a_stored_ticket_is_refused():
    large = Identity.issue("Carrier", NOW, NOW + DAY, is_ca=True, airframe="0" * 2000)

    with pytest.raises(TicketError, match="more than 2000 bytes"):
        large.vouch([], NOW)
