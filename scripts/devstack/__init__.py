"""A real Home Assistant, broker and RTSP doorbell on loopback, for the demo and the tests."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LOOPBACK = "127.0.0.1"
