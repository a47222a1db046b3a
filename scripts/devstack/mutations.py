"""Damages bytes, or one part of a decoded CBOR item, so that the damage gets past the framing."""

import math
from random import Random
from typing import Any

import cbor2

_ODD_VALUES: list[Any] = [
    *(None, True, False, cbor2.undefined, cbor2.CBORSimpleValue(99)),
    *(0, 1, -1, 2**31, 2**63, 2**64 - 1, -(2**64), 10**400),
    *(0.5, -0.0, 1e-320, 1e308, math.nan, math.inf, -math.inf),
    *("", "home", "drone", "\0", "{{ 1 }}", "#", "\u202e", "x" * 5000, "mqtts://[", "wss://a:b"),
    *(b"", b"\0", bytes(3), bytes(32), b"\xff" * 32, bytes(4004)),
    *([], [[]], [b""], [None] * 99, {}, {1: 2}, {(1,): []}, {"type": "abort"}),
    *(cbor2.CBORTag(tag, "a") for tag in (0, 2, 28, 35, 258, 55799)),
]
# The heads of CBOR's indefinite lengths, longest lengths and tags, and of DER's long lengths.
_ODD_BYTES = bytes.fromhex("00 01 1b 3b 5b 5f 7b 7f 80 84 9b 9f bb bf c2 d8 f9 fb ff")


def damaged_bytes(data: bytes, rng: Random) -> bytes:
    """Return the bytes with a few flipped, replaced, dropped, repeated or put in."""
    result = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 4, 16])):
        at, count = rng.randrange(len(result) + 1), rng.choice([1, 1, 2, 4, 40])
        match rng.randrange(6):
            case 0 if at < len(result):
                result[at] ^= 1 << rng.randrange(8)
            case 1:
                result[at : at + 1] = [rng.choice(_ODD_BYTES)]
            case 2:
                del result[at : at + count]
            case 3:
                result[at:at] = result[at : at + count] * rng.choice([1, 50])
            case 4:
                result[at : at + rng.randrange(count + 1)] = rng.randbytes(count)
            case _:
                del result[at:]
    return bytes(result)


def damaged_cbor(data: bytes, rng: Random) -> bytes:
    """Return an encoded item with damage to its bytes, or else to its structure."""
    if rng.random() < 0.3:
        return damaged_bytes(data, rng)
    item = cbor2.loads(data)
    for _ in range(rng.choice([1, 1, 2, 3])):
        item = _damaged_item(item, rng)
    return cbor2.dumps(item)


def _damaged_item(item: Any, rng: Random) -> Any:
    if item and isinstance(item, dict) and rng.random() < 0.95:
        key = rng.choice(list(item))
        if rng.random() < 0.15:
            return {name: value for name, value in item.items() if name != key}
        return item | {key: _damaged_item(item[key], rng)}
    if item and isinstance(item, list) and rng.random() < 0.7:
        at = rng.randrange(len(item))
        return [*item[:at], _damaged_item(item[at], rng), *item[at + rng.randrange(2) :]]
    if isinstance(item, bytes) and rng.random() < 0.7:
        return damaged_bytes(item, rng)
    if isinstance(item, str) and rng.random() < 0.5:
        return damaged_bytes(item.encode(), rng).decode(errors="replace")
    return rng.choice(_ODD_VALUES)
