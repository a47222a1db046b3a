"""Mutual TLS 1.3 over memory buffers, with the peer's key or CA taken from the ticket."""

from contextlib import suppress
from datetime import UTC, datetime

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from OpenSSL import SSL, crypto

from ..errors import PeerError, TicketError
from .credentials import Identity
from .roles import Role
from .ticket import Ticket

_READ_BYTES = 65_536


class HandshakeError(PeerError):
    """One side does not hold a key that the other's ticket trusts."""


class TlsChannel:
    """One side of a TLS connection. The drone is the client."""

    def __init__(self, ticket: Ticket) -> None:
        self.established = False
        """Whether the peer has proved that it holds its key."""
        self._peer_spoke = False
        self._connection = SSL.Connection(_context(ticket), None)
        if ticket.role is Role.DRONE:
            self._connection.set_connect_state()
            self._shake_hands()
        else:
            self._connection.set_accept_state()

    def decrypt(self, data: bytes) -> bytes:
        """Take in bytes from the peer, and return the plain text that they complete."""
        self._connection.bio_write(data)
        plain = b""
        try:
            self._shake_hands()
            with suppress(SSL.WantReadError):
                while self.established:
                    plain += self._connection.recv(_READ_BYTES)
                    self._peer_spoke = True
        except SSL.Error as error:
            # A TLS 1.3 client learns that it was refused only after its own handshake is done.
            kind = PeerError if self._peer_spoke else HandshakeError
            raise kind(f"TLS failed: {error}") from None
        return plain

    def encrypt(self, plain: bytes) -> None:
        """Queue plain text for the peer."""
        self._connection.sendall(plain)

    def outgoing(self) -> bytes:
        """Return the bytes that are waiting to go to the peer."""
        data = b""
        with suppress(SSL.WantReadError):
            while True:
                data += self._connection.bio_read(_READ_BYTES)
        return data

    def _shake_hands(self) -> None:
        if not self.established:
            with suppress(SSL.WantReadError):
                self._connection.do_handshake()
                self.established = True


def _context(ticket: Ticket) -> SSL.Context:
    """Make a context for one connection only, so that no session can ever be resumed."""
    context = SSL.Context(SSL.TLS_METHOD)
    context.set_min_proto_version(SSL.TLS1_3_VERSION)
    context.set_options(SSL.OP_NO_TICKET)
    identity = _identity(ticket)
    context.use_certificate(identity.certificate)
    context.use_privatekey(identity.key)
    demand = SSL.VERIFY_PEER | SSL.VERIFY_FAIL_IF_NO_PEER_CERT
    if ticket.carrier:
        # OpenSSL checks the chain, the list and all their dates, against the system's clock.
        store = context.get_cert_store()
        assert store
        store.add_cert(
            crypto.X509.from_cryptography(x509.load_der_x509_certificate(ticket.carrier.ca))
        )
        store.add_crl(x509.load_der_x509_crl(ticket.carrier.revoked))
        store.set_flags(crypto.X509StoreFlags.CRL_CHECK)
        context.set_verify(demand)
    else:
        context.set_verify(
            demand,
            lambda _, shown, _error, depth, _ok: depth == 0 and _has_key(shown, ticket.peer_key),
        )
    return context


def _identity(ticket: Ticket) -> Identity:
    if ticket.identity:
        return ticket.identity
    if ticket.seed is None:
        raise TicketError("this ticket needs the drone's certificate from its carrier")
    start, end = (datetime.fromtimestamp(unix_s, UTC) for unix_s in (ticket.start, ticket.end))
    key = Ed25519PrivateKey.from_private_bytes(ticket.seed)
    return Identity.issue(ticket.role.value, start, end, key=key)


def _has_key(shown: crypto.X509, key: bytes | None) -> bool:
    """Compare the key alone. The window is the home's to enforce, so a drone needs no clock."""
    try:
        public_key = shown.to_cryptography().public_key()
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion):
        return False
    return isinstance(public_key, Ed25519PublicKey) and public_key.public_bytes_raw() == key
