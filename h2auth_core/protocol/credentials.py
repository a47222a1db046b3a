"""Carrier certificates: the second kind of credential. The home trusts a CA for one delivery."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from OpenSSL import crypto

from ..errors import TicketError

MAX_CA_BYTES = 2000
MAX_REVOCATION_BYTES = 8000
"""About 200 certificates that are revoked and have yet to expire."""
_CLOCK_SKEW = timedelta(days=1)
_AIRFRAME = "h2auth:airframe:"
"""An airframe's number follows this, in a URI among the subject's alternative names."""


@dataclass(frozen=True)
class Identity:
    """An Ed25519 key and its certificate."""

    certificate: x509.Certificate
    key: Ed25519PrivateKey = field(repr=False)

    @classmethod
    def from_pem(cls, pem: bytes) -> "Identity":
        """Read a certificate and its key from one file."""
        try:
            certificate = x509.load_pem_x509_certificate(pem)
            key = serialization.load_pem_private_key(pem, None)
            if isinstance(key, Ed25519PrivateKey) and key.public_key() == certificate.public_key():
                return cls(certificate, key)
        except (ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion):
            pass
        raise TicketError(
            "the file must hold a certificate and its unencrypted Ed25519 key, as PEM"
        )

    @classmethod
    def issue(
        cls,
        name: str,
        start: datetime,
        end: datetime,
        *,
        key: Ed25519PrivateKey | None = None,
        issuer: "Identity | None" = None,
        is_ca: bool = False,
        airframe: str | None = None,
    ) -> "Identity":
        """Make a certificate, which signs itself if it has no issuer."""
        key = key or Ed25519PrivateKey.generate()
        subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        builder = x509.CertificateBuilder(
            issuer_name=issuer.certificate.subject if issuer else subject,
            subject_name=subject,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=start - _CLOCK_SKEW,
            not_valid_after=end,
        ).add_extension(x509.BasicConstraints(is_ca, 0 if is_ca else None), critical=True)
        if airframe:
            names = [x509.UniformResourceIdentifier(_AIRFRAME + airframe)]
            builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
        return cls(builder.sign(issuer.key if issuer else key, None), key)

    @property
    def airframe(self) -> str | None:
        """The number of the airframe that the certificate was issued to, if it names one."""
        try:
            names = self.certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName)
        except x509.ExtensionNotFound:
            return None
        except (ValueError, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
            raise TicketError("the certificate's extensions cannot be read") from None
        uris = names.value.get_values_for_type(x509.UniformResourceIdentifier)
        return next(
            (uri.removeprefix(_AIRFRAME) for uri in uris if uri.startswith(_AIRFRAME)), None
        )

    def to_pem(self) -> bytes:
        """Return the certificate and the key, for one file."""
        pem = serialization.Encoding.PEM
        return self.certificate.public_bytes(pem) + self.key.private_bytes(
            pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )

    def vouch(self, revoked: list[x509.Certificate], until: datetime) -> "Carrier":
        """Sign, as a CA, the list of all that it has ever revoked."""
        now = datetime.now(UTC)
        builder = x509.CertificateRevocationListBuilder(
            self.certificate.subject, now - _CLOCK_SKEW, max(until, now) + _CLOCK_SKEW
        ).add_extension(x509.CRLNumber(len(revoked)), critical=False)
        for certificate in revoked:
            if certificate.not_valid_after_utc > now - _CLOCK_SKEW:
                entry = x509.RevokedCertificateBuilder(certificate.serial_number, now)
                builder = builder.add_revoked_certificate(entry.build())
        der = serialization.Encoding.DER
        return Carrier(
            self.certificate.public_bytes(der), builder.sign(self.key, None).public_bytes(der)
        )


@dataclass(frozen=True)
class Carrier:
    """What a home knows of a carrier's drones: their CA and its revocation list, as DER."""

    ca: bytes = field(repr=False)
    revoked: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.ca) > MAX_CA_BYTES:
            raise TicketError(f"the carrier's CA certificate has more than {MAX_CA_BYTES} bytes")
        if self._number(self.revoked) is None:
            raise TicketError("the carrier's list of revoked certificates is invalid or too long")

    def updated(self, revoked: bytes) -> "Carrier | None":
        """Return the carrier with another list, if the same CA signed that later."""
        newer = (self._number(revoked) or 0) > (self._number(self.revoked) or 0)
        return Carrier(self.ca, revoked) if newer else None

    def _number(self, revoked: bytes) -> int | None:
        if len(revoked) > MAX_REVOCATION_BYTES:
            return None
        try:
            key = x509.load_der_x509_certificate(self.ca).public_key()
            listed = x509.load_der_x509_crl(revoked)
            # TLS will hand both to OpenSSL, which refuses some that pass here.
            crypto.load_certificate(crypto.FILETYPE_ASN1, self.ca)
            crypto.X509Store().add_crl(listed)
            if isinstance(key, Ed25519PublicKey) and listed.is_signature_valid(key):
                return listed.extensions.get_extension_for_class(x509.CRLNumber).value.crl_number
        except (
            ValueError,
            UnsupportedAlgorithm,
            x509.InvalidVersion,
            crypto.Error,
            x509.ExtensionNotFound,
            x509.DuplicateExtension,
        ):
            pass
        return None
