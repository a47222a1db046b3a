"""The visit protocol, with no I/O and no clock: bytes and times go in, bytes and messages out.

From the bottom up: `frames` authenticates MQTT payloads, `stream` puts them in order, `tls`
encrypts, `vocabulary` parses, and `machine` keeps a visit in order. `connection` stacks them.
"""
