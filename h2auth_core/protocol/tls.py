"""Mutual TLS 1.3 over memory buffers, with each side's key pinned by the other's ticket."""

from contextlib import suppress
from datetime import UTC, datetime

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from OpenSSL import SSL, crypto

from ..errors import PeerError
from .roles import Role
from .ticket import Ticket

_READ_BYTES = 65_536


class HandshakeError(PeerError):
    """One side does not hold the key that the other's ticket names."""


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
    peer_key = Ed25519PublicKey.from_public_bytes(ticket.peer_key)

    def is_peer(_: SSL.Connection, shown: crypto.X509, _error: int, depth: int, _ok: int) -> bool:
        # The key alone counts. The window is the home's to enforce, so no clock is needed here.
        try:
            return depth == 0 and shown.to_cryptography().public_key() == peer_key
        except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion):
            return False

    key = Ed25519PrivateKey.from_private_bytes(ticket.seed)
    context = SSL.Context(SSL.TLS_METHOD)
    context.set_min_proto_version(SSL.TLS1_3_VERSION)
    context.use_certificate(_self_signed(key, ticket))
    context.use_privatekey(key)
    context.set_verify(SSL.VERIFY_PEER | SSL.VERIFY_FAIL_IF_NO_PEER_CERT, is_peer)
    return context


def _self_signed(key: Ed25519PrivateKey, ticket: Ticket) -> x509.Certificate:
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, ticket.role.value)])
    return x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=1,
        not_valid_before=datetime.fromtimestamp(ticket.start, UTC),
        not_valid_after=datetime.fromtimestamp(ticket.end, UTC),
    ).sign(key, None)
