"""A log of a PX4 board at rest, written from the description of the ULog format."""

import struct

import numpy as np


def _message(kind, body):
    return struct.pack("<Hc", len(body), kind) + body


def write_ulog(path, gyro_bias, *, seconds=7, **parameters):
    """Write a log whose calibration is a little off the true `gyro_bias`."""
    settings = {"SENS_BOARD_ROT": 0, "CAL_GYRO0_ID": 11, "CAL_GYRO_PRIME": 11}
    for axis, bias in zip("XYZ", gyro_bias, strict=True):
        settings[f"CAL_GYRO0_{axis}OFF"] = bias - 0.003
        settings |= {f"CAL_ACC0_{axis}OFF": 0.1, f"CAL_ACC0_{axis}SCALE": 1.0}
    form = b"sensor_combined:uint64_t timestamp;float[3] gyro_rad;float[3] accelerometer_m_s2;"
    parts = [b"ULog\x01\x12\x35\x00" + bytes(8), _message(b"F", form)]
    for name, value in (settings | parameters).items():
        kind, code = ("int32_t", "<i") if isinstance(value, int) else ("float", "<f")
        key = f"{kind} {name}".encode()
        parts.append(_message(b"P", bytes([len(key)]) + key + struct.pack(code, value)))
    parts.append(_message(b"A", struct.pack("<BH", 0, 0) + b"sensor_combined"))
    rows = np.random.default_rng(0).normal([0.003] * 3 + [0, 0, -9.8], 0.002, (50 * seconds, 6))
    parts += [
        _message(b"D", struct.pack("<HQ6f", 0, 20_000 * index, *row))
        for index, row in enumerate(rows)
    ]
    path.write_bytes(b"".join(parts))
    return path
