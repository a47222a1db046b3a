"""A drone written from docs/protocol.md alone. It shares no code with the library on purpose."""

import base64
import hashlib
import hmac
import os
import queue
import re
import ssl
import struct
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime
from time import monotonic

import cbor2
import paho.mqtt.client as mqtt
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

HEADER = struct.Struct(">B16sHH")
MAX_BODY = 32_000 - HEADER.size - 32
DURATIONS_S = [(1.5, 1.8), (3, 5), (5, 7)]


class VisitEndedError(Exception):
    """The visit ended early. The argument is the reason."""


def read_ticket(text):
    letters = re.sub("[^A-Z0-9]", "", text[:32_768].upper())
    if not (found := re.search("H2AUTH1([A-Z2-7]+)", letters)):
        raise ValueError("not a ticket")
    # Text after the ticket runs on into the Base32, so only the length says where it ends.
    data = base64.b32decode(found[1] + "A" * (-len(found[1]) % 8))
    end = 2 + int.from_bytes(data[:2], "big")
    if data[end : end + 4] != zlib.crc32(data[2:end]).to_bytes(4, "big"):
        raise ValueError("damaged ticket")
    return cbor2.loads(data[2:end])


def seal(key, direction, home_hello, visit_id, sequence, acknowledged, body):
    fields = HEADER.pack(1, visit_id, sequence, acknowledged) + body
    binding = hashlib.sha256(home_hello).digest() if sequence else bytes(32)
    return fields + hmac.digest(key, direction + binding + fields, "sha256")


def encode(kind, **fields):
    body = cbor2.dumps({"type": kind, **fields})
    return len(body).to_bytes(4, "big") + body


def commitment(salt, attempt, pcm):
    return hashlib.sha256(salt + bytes([attempt]) + pcm).digest()


def tls_context(seed):
    key, name = Ed25519PrivateKey.from_private_bytes(seed), x509.Name.from_rfc4514_string("CN=a")
    now = datetime.now(UTC)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now).sign(key, None)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    # The pinned key stands in for a chain. OpenSSL still checks the handshake's signature.
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        file.write(certificate.public_bytes(Encoding.PEM))
        context.load_cert_chain(file.name)
    return context


class Frames:
    """An ordered byte stream to the home, over MQTT."""

    def __init__(self, ticket, host, port):
        self.key, self.topic, self.id = ticket["frame_key"], ticket["topic"], os.urandom(16)
        self.sent, self.got, self.ahead, self.inbox = [], [], {}, queue.SimpleQueue()
        self.acknowledged, self.resend_at = 0, 0
        self.client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        self.client.on_connect = lambda client, *_: client.subscribe(f"{self.topic}/to-drone", 1)
        self.client.on_message = lambda _, __, got: got.retain or self.inbox.put(got.payload)
        self.client.connect(host, port)
        self.client.loop_start()

    def seal(self, direction, *fields):
        return seal(self.key, direction, b"".join(self.got[:1]), self.id, *fields)

    def publish(self, sequence, body=b""):
        frame = self.seal(b"D", sequence, len(self.got), body)
        self.client.publish(f"{self.topic}/to-home", frame, qos=1)

    def write(self, data):
        for start in range(0, len(data), MAX_BODY):
            if self.acknowledged == len(self.sent):
                self.resend_at = monotonic() + 1
            self.sent.append(data[start : start + MAX_BODY])
            self.publish(len(self.sent) - 1, self.sent[-1])

    def poll(self):
        """Resend if it is time, wait a moment for a frame, and return the stream's new bytes."""
        if self.acknowledged < len(self.sent) and monotonic() >= self.resend_at:
            self.publish(self.acknowledged, self.sent[self.acknowledged])
            self.resend_at = monotonic() + 2
        try:
            frame = self.inbox.get(timeout=0.02)
            _, _, sequence, acknowledged = HEADER.unpack_from(frame)
        except (queue.Empty, struct.error):
            return b""
        body, had = frame[HEADER.size : -32], len(self.got)
        # Sealing it again checks the version and the visit id along with the tag.
        if not hmac.compare_digest(frame, self.seal(b"H", sequence, acknowledged, body)):
            return b""
        if self.acknowledged < acknowledged <= len(self.sent):
            self.acknowledged, self.resend_at = acknowledged, monotonic() + 1
        if body:
            if had <= sequence <= had + 15:
                self.ahead[sequence] = body
            while len(self.got) in self.ahead:
                self.got.append(self.ahead.pop(len(self.got)))
            # A duplicate is answered too, since it means that an acknowledgement was lost.
            self.publish(len(self.sent))
        return b"".join(self.got[had:])

    def close(self):
        deadline = monotonic() + 5
        while self.acknowledged < len(self.sent) and monotonic() < deadline:
            self.poll()
        self.client.disconnect()
        self.client.loop_stop()


class Session:
    """Messages to and from the home, inside TLS."""

    def __init__(self, ticket, frames):
        self.frames, self.plain = frames, b""
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.tls = tls_context(ticket["seed"]).wrap_bio(self.incoming, self.outgoing)
        deadline = monotonic() + 15
        while not self.tls.version():
            if monotonic() > deadline:
                raise VisitEndedError("no_answer")
            self.drive(self.tls.do_handshake)
        peer = x509.load_der_x509_certificate(self.tls.getpeercert(binary_form=True))
        if peer.public_key() != Ed25519PublicKey.from_public_bytes(ticket["peer_key"]):
            raise VisitEndedError("wrong_key")

    def drive(self, operation):
        self.incoming.write(self.frames.poll())
        try:
            with suppress(ssl.SSLWantReadError):
                operation()
        except ssl.SSLError as error:
            raise VisitEndedError("wrong_key") from error
        finally:
            self.frames.write(self.outgoing.read())

    def read(self):
        while data := self.tls.read(65_536):
            self.plain += data

    def send(self, kind, **fields):
        self.tls.write(encode(kind, **fields))
        self.frames.write(self.outgoing.read())

    def end(self, kind, reason):
        self.send(kind, reason=reason)
        raise VisitEndedError(reason)

    def expect(self, deadline, *kinds):
        while len(self.plain) < (end := 4 + int.from_bytes(self.plain[:4], "big")):
            if end > 200_004:
                self.end("abort", "protocol_error")
            if monotonic() > deadline:
                self.end("abort", "timed_out")
            self.drive(self.read)
        message, self.plain = cbor2.loads(self.plain[4:end]), self.plain[end:]
        if message["type"] not in (*kinds, "abort"):
            self.end("abort", "protocol_error")
        if message["type"] in ("abort", "reject"):
            raise VisitEndedError(message["reason"])
        return message

    def during(self, callback, *arguments):
        """Run a slow callback while frames are still acknowledged and sent again."""
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(callback, *arguments)
            while not work.done():
                self.drive(self.read)
        return work.result()


def inquire(text, host, port):
    """Return the home's `readiness`."""
    ticket = read_ticket(text)
    with closing(Frames(ticket, host, port)) as frames:
        session = Session(ticket, frames)
        session.send("inquiry")
        return session.expect(monotonic() + 25, "readiness")


def visit(text, host, port, record, judge, release, *, wait_s=60, hand_over_s=10):
    """Make one visit and return the reason for which it ended."""
    ticket = read_ticket(text)
    with closing(Frames(ticket, host, port)) as frames:
        try:
            session = Session(ticket, frames)
            deadline = authenticate(session, ticket["rehearsal"], record, judge, wait_s)
            if ticket["rehearsal"]:
                return "rehearsed"
            return hand_over(session, deadline, release, hand_over_s)
        except VisitEndedError as ending:
            return ending.args[0]


def authenticate(session, rehearsal, record, judge, wait_s):
    """Take steps 1 to 7, and return the deadline that steps 7 to 10 share."""
    session.send("approaching", wait_s=wait_s)
    for attempt, (own_s, home_s) in enumerate(DURATIONS_S):
        session.expect(monotonic() + (25 if attempt else wait_s), "ready")
        session.send("record")
        deadline = monotonic() + home_s + 25
        pcm, report = session.during(record, own_s)
        digest = session.expect(deadline, "commit")["digest"]
        session.send("offer", pcm=pcm, report=report)
        deadline, answers = monotonic() + 25, ["reveal", "retry", "reject"]
        answer = session.expect(deadline, *answers, *["findings"] * rehearsal)
        if answer["type"] == "findings":
            answer = session.expect(deadline, *answers)
        if answer["type"] == "retry":
            reason = answer["reason"]
            continue
        deadline, heard = monotonic() + 30, answer["pcm"]
        if len(heard) != home_s * 16_000 or commitment(answer["salt"], attempt, heard) != digest:
            session.end("abort", "protocol_error")
        if session.during(judge, pcm, heard):
            session.send("accept")
            return deadline
        session.send("retry", reason=(reason := "unclear"))
    raise VisitEndedError(reason)


def hand_over(session, deadline, release, hand_over_s):
    session.expect(deadline, "box_open")
    lease_s = hand_over_s + 10
    lease_end = monotonic() + lease_s
    session.send("lease_request", duration_s=lease_s)
    session.expect(min(deadline, lease_end), "lease")
    if fits := monotonic() + hand_over_s <= lease_end:
        session.during(release)
        session.send("released")
    session.send("line_clear")
    return "delivered" if fits else "not_released"
