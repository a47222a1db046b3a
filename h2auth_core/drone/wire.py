"""Bytes to and from a flight controller, under the addresses that MAVProxy's users know.

pymavlink's own connections print to standard output, which holds our results, and run an address
as a program if it looks like one.
"""

import re
import socket
from collections.abc import Callable
from dataclasses import dataclass

from .errors import FlightError

DEFAULT_BAUD = 921_600
"""Fast rotor speeds would fill most of a radio's 57,600."""

_NETWORK = re.compile(r"(udpin|udpout|tcp):([\w.-]+):(\d{1,5})", re.ASCII)
_SERIAL = re.compile(r"(/[^,]+)(?:,(\d{4,7}))?", re.ASCII)
_CONNECT_S = 5.0
_READ_BYTES = 65_535


@dataclass(frozen=True)
class Wire:
    """An open line that never blocks. Reading and writing may raise `OSError`."""

    fileno: int
    read: Callable[[], bytes]
    write: Callable[[bytes], object]
    close: Callable[[], None]


def open_wire(address: str) -> Wire:
    """Open `/dev/PORT[,BAUD]`, `udpin:HOST:PORT`, `udpout:HOST:PORT` or `tcp:HOST:PORT`."""
    try:
        if port := _SERIAL.fullmatch(address):
            return _serial(port[1], int(port[2] or DEFAULT_BAUD))
        if network := _NETWORK.fullmatch(address):
            place = network[2], int(network[3])
            return _tcp(place) if network[1] == "tcp" else _udp(place, network[1] == "udpin")
    except (OSError, OverflowError, ValueError, ImportError) as error:
        raise FlightError(f"cannot open the flight controller at {address}: {error}") from None
    raise FlightError(
        "a flight controller's address is /dev/PORT[,BAUD], udpin:HOST:PORT, udpout:HOST:PORT"
        " or tcp:HOST:PORT"
    )


def _serial(device: str, baud: int) -> Wire:
    import serial  # type: ignore[import-untyped]

    port = serial.Serial(device, baud, timeout=0, write_timeout=0.05, exclusive=True)
    return Wire(port.fileno(), lambda: port.read(_READ_BYTES), port.write, port.close)


def _tcp(place: tuple[str, int]) -> Wire:
    stream = socket.create_connection(place, _CONNECT_S)
    stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    stream.setblocking(False)

    def read() -> bytes:
        if data := stream.recv(_READ_BYTES):
            return data
        raise ConnectionError("the other end closed the connection")

    return Wire(stream.fileno(), read, stream.send, stream.close)


def _udp(place: tuple[str, int], listen: bool) -> Wire:
    place = socket.gethostbyname(place[0]), place[1]
    peer = None if listen else place
    datagrams = socket.socket(type=socket.SOCK_DGRAM)
    datagrams.setblocking(False)
    try:
        if listen:
            datagrams.bind(place)
        else:
            datagrams.sendto(b"", place)
    except (OSError, OverflowError):
        datagrams.close()
        raise

    def read() -> bytes:
        nonlocal peer
        data, sender = datagrams.recvfrom(_READ_BYTES)
        if listen:
            peer = sender
        return data if sender == peer else b""

    def write(data: bytes) -> None:
        if peer:
            datagrams.sendto(data, peer)

    return Wire(datagrams.fileno(), read, write, datagrams.close)
