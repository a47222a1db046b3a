"""A multicopter behind MAVLink on loopback, written from the specification and both sources.

It is no real autopilot: it follows its setpoints exactly, and its winch is a line of arithmetic.
"""

import asyncio
import math
import socket
import struct
from contextlib import suppress

from pymavlink.dialects.v20 import ardupilotmega as mav
from pymavlink.generator.mavcrc import x25crc

from .virtual_time import now

SYSTEM = 7
LAT, LON, HEIGHT_M = 473_977_420, 85_455_940, 5.0
HOLD = 2
MODES = {
    "ardupilot": {"mission": 3, "guided": 4, "pilot": 5},
    "px4": {"mission": 4 << 16 | 4 << 24, "guided": 6 << 16, "pilot": 3 << 16},
}
ESC_STATUS = 291
TICK_S = 0.02


def esc_status(rpm, index=0, component=1):
    """Frame the message by hand, from the offsets in MAVLink's C library."""
    payload = bytearray(57)
    struct.pack_into("<Q", payload, 0, 123_456)
    struct.pack_into("<4i", payload, 8, *rpm)
    payload[56] = index
    payload = payload.rstrip(b"\0")
    body = bytes([len(payload), 0, 0, 0, SYSTEM, component]) + ESC_STATUS.to_bytes(3, "little")
    return b"\xfd" + body + payload + x25crc(body + payload + b"\x0a").crc.to_bytes(2, "little")


class Peer:
    """Starts in the air, at its hold. Tests change its attributes as things happen."""

    def __init__(self, firmware="ardupilot"):
        self.px4, self.modes = firmware == "px4", MODES[firmware]
        self.kind, self.mode, self.armed = mav.MAV_TYPE_QUADROTOR, "mission", True
        self.mission = [
            mav.MAV_CMD_NAV_WAYPOINT,
            mav.MAV_CMD_NAV_TAKEOFF,
            mav.MAV_CMD_NAV_LOITER_UNLIM,
            mav.MAV_CMD_NAV_RETURN_TO_LAUNCH,
        ]
        self.seq, self.place, self.hold_height_m = HOLD, (LAT, LON), HEIGHT_M
        self.north_m, self.height_m, self.speed_m_s = 0.0, HEIGHT_M, 0.0
        self.lured_m = 0.0
        """How far east of its GPS position the aircraft really is."""
        self.roll, self.pitch, self.yaw = 0.0, 0.0, 0.5
        self.ground_level_m, self.accuracy_m = None, 1.0
        """With a level, above the place of take-off, there is a rangefinder."""
        self.parameters = {"GUID_TIMEOUT": 0.5, "MIS_RESTART": 0}
        self.gyro_bias, self.accel_bias = (0.021, -0.013, 0.004), (0.15, -0.31, 0.42)
        self.calibrate()
        self.rpm = lambda: [6000] * 4
        self.max_rate_hz = math.inf
        self.connected = True
        self.loses = lambda message: False
        """Decides for each message, in either direction."""
        self.results = {}
        """Commands that are answered with this result, and not carried out."""
        self.commands, self.setpoints, self.mode_changes = [], [], []
        self.gripper_opened_at, self.gripper_s = None, 1.0
        self.line_m, self.deepest_m, self.ground_m, self.winch_m_s = 0.0, 0.0, 4.8, 1.0
        self.winch_target_m, self.winch_healthy, self.senses_tension = None, True, True
        self.has_parcel, self.hook_opens = True, True
        self._streams = {
            mav.MAVLINK_MSG_ID_HEARTBEAT: self._heartbeat,
            mav.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: self._global_position,
            mav.MAVLINK_MSG_ID_LOCAL_POSITION_NED: self._local_position,
            mav.MAVLINK_MSG_ID_MISSION_CURRENT: self._mission_current,
            mav.MAVLINK_MSG_ID_ATTITUDE: self._attitude,
            mav.MAVLINK_MSG_ID_DISTANCE_SENSOR: self._distance,
            mav.MAVLINK_MSG_ID_GPS_RAW_INT: self._fix,
            mav.MAVLINK_MSG_ID_SCALED_IMU: self._imu,
        } | (
            {ESC_STATUS: self._rotors}
            if self.px4
            else {
                mav.MAVLINK_MSG_ID_ESC_TELEMETRY_1_TO_4: self._rotors,
                mav.MAVLINK_MSG_ID_WINCH_STATUS: self._winch_status,
            }
        )
        self._codec = mav.MAVLink(self, SYSTEM, 1)
        self._codec.robust_parsing = True
        self._socket = self._client = None
        self._listing = self._gripping = False
        self.restart()

    def calibrate(self):
        """Store the present biases. The board is mounted a quarter turn to the right."""
        px4 = "CAL_GYRO0_{}OFF", "CAL_ACC0_{}OFF", "CAL_ACC0_{}SCALE"
        forms = px4 if self.px4 else ("INS_GYROFFS_{}", "INS_ACCOFFS_{}", "INS_ACCSCAL_{}")
        self._offsets = *self.gyro_bias, *self.accel_bias
        names = [form.format(axis) for form in forms for axis in "XYZ"]
        self.parameters |= dict(zip(names, (*self._offsets, 1.0, 1.0, 1.0), strict=True))
        self.parameters["SENS_BOARD_ROT" if self.px4 else "AHRS_ORIENTATION"] = 2

    def restart(self):
        self._booted_at = now()
        self._intervals_s, self._due = {mav.MAVLINK_MSG_ID_HEARTBEAT: 1.0}, {}

    async def __aenter__(self):
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self.address = f"udpout:127.0.0.1:{self._socket.getsockname()[1]}"
        asyncio.get_running_loop().add_reader(self._socket, self._read)
        self._running = asyncio.create_task(self.run())
        return self

    async def __aexit__(self, *_):
        self._running.cancel()
        asyncio.get_running_loop().remove_reader(self._socket)
        self._socket.close()

    def sent(self, command):
        """Return the (time, message) of each copy of a command that arrived."""
        return [(at, message) for at, message in self.commands if message.command == command]

    async def run(self):
        last = now()
        while True:
            await asyncio.sleep(TICK_S)
            self._wind(now() - last)
            last = now()
            for message_id, interval_s in list(self._intervals_s.items()):
                if last >= (due := self._due.get(message_id, 0)):
                    self._due[message_id] = max(due, last - TICK_S) + interval_s
                    self._streams[message_id]()

    def write(self, frame):
        if self.connected and self._client:
            self._socket.sendto(frame, self._client)

    def send(self, message):
        if not self.loses(message):
            self._codec.send(message)

    def feed(self, data):
        for message in self._codec.parse_buffer(data) or ():
            ours = getattr(message, "target_system", None) == SYSTEM
            if ours and self.connected and not self.loses(message):
                getattr(self, f"_on_{message.get_type().lower()}")(message)

    def _read(self):
        with suppress(BlockingIOError):
            data, self._client = self._socket.recvfrom(2048)
            self.feed(data)

    def _heartbeat(self):
        autopilot = mav.MAV_AUTOPILOT_PX4 if self.px4 else mav.MAV_AUTOPILOT_ARDUPILOTMEGA
        flags = 1 | (mav.MAV_MODE_FLAG_SAFETY_ARMED if self.armed else 0)
        mode = self.modes[self.mode]
        self.send(self._codec.heartbeat_encode(self.kind, autopilot, flags, mode, 4))

    def _global_position(self):
        lat, height_mm = LAT + round(self.north_m / 0.0111195), round(self.height_m * 1000)
        place = lat, LON, 400_000 + height_mm, height_mm
        velocity = round(self.speed_m_s * 100), 0, 0
        self.send(self._codec.global_position_int_encode(self._boot_ms, *place, *velocity, 0))

    @property
    def _boot_ms(self):
        return round((now() - self._booted_at) * 1000)

    def _attitude(self):
        yaw = math.remainder(self.yaw, math.tau)
        self.send(self._codec.attitude_encode(self._boot_ms, self.roll, self.pitch, yaw, 0, 0, 0))

    def _distance(self):
        if self.ground_level_m is not None:
            slant = math.cos(self.roll) * math.cos(self.pitch)
            range_cm = round(100 * (self.height_m - self.ground_level_m) / slant)
            down = mav.MAV_SENSOR_ROTATION_PITCH_270
            self.send(self._codec.distance_sensor_encode(0, 10, 4000, range_cm, 0, 0, down, 0))

    def _fix(self):
        accuracy_mm = round(self.accuracy_m * 1000)
        self.send(self._codec.gps_raw_int_encode(0, 3, LAT, LON, *[0] * 5, 12, h_acc=accuracy_mm))

    def _imu(self):
        biases = *self.gyro_bias, *self.accel_bias
        p, q, r, x, y, z = (bias - off for bias, off in zip(biases, self._offsets, strict=True))
        force_mg = (int(each / 0.00980665) for each in (-y, x, z - 9.80665))
        rates = (int(each * 1000) for each in (-q, p, r))
        self.send(self._codec.scaled_imu_encode(self._boot_ms, *force_mg, *rates, 0, 0, 0))

    def _local_position(self):
        place = 120 + self.north_m, -30, -self.height_m
        self.send(self._codec.local_position_ned_encode(0, *place, 0, 0, 0))

    def _mission_current(self):
        self.send(self._codec.mission_current_encode(self.seq))

    def _rotors(self):
        speeds = [round(rpm) for rpm in self.rpm()]
        for first in range(0, len(speeds), 4):
            rpm = (*speeds[first : first + 4], 0, 0, 0)[:4]
            if self.px4:
                self.write(esc_status(rpm, first))
            else:
                encode = getattr(self._codec, f"esc_telemetry_{first + 1}_to_{first + 4}_encode")
                self.send(encode(*[[0] * 4] * 4, rpm, [0] * 4))

    def _winch_status(self):
        flags = mav.MAV_WINCH_STATUS_HEALTHY if self.winch_healthy else 0
        flags |= mav.MAV_WINCH_STATUS_FULLY_RETRACTED if self.line_m < 0.01 else 0
        hanging = self.has_parcel and self.line_m < self.ground_m
        tension = (1.1 if hanging else 0.1) if self.senses_tension else math.nan
        self.send(self._codec.winch_status_encode(0, self.line_m, 0, tension, 12, 1, 20, flags))

    def _wind(self, elapsed_s):
        if self.winch_target_m is not None:
            # ArduPilot's position control, with its default gain of 1.
            rate = max(-self.winch_m_s, min(self.winch_target_m - self.line_m, self.winch_m_s))
            self.line_m += rate * min(elapsed_s, 1)
        self.deepest_m = max(self.deepest_m, self.line_m)
        if self.line_m >= self.ground_m and self.hook_opens:
            self.has_parcel = False

    def _on_mission_request_list(self, message):
        self._listing = True
        self.send(self._codec.mission_count_encode(*_sender(message), len(self.mission)))

    def _on_mission_request_int(self, message):
        if self._listing:
            seq, frame = message.seq, mav.MAV_FRAME_GLOBAL_RELATIVE_ALT
            item = seq, frame, self.mission[seq], 0, 1, 0, 0, 0, 0, *self.place, self.hold_height_m
            self.send(self._codec.mission_item_int_encode(*_sender(message), *item))

    def _on_mission_ack(self, message):
        self._listing = False

    def _on_mission_set_current(self, message):
        self.seq = message.seq
        self._mission_current()

    def _on_param_request_read(self, message):
        if (value := self.parameters.get(message.param_id)) is not None:
            kind = mav.MAV_PARAM_TYPE_INT32 if type(value) is int else mav.MAV_PARAM_TYPE_REAL32
            if self.px4 and type(value) is int:
                (value,) = struct.unpack("<f", struct.pack("<i", value))
            self.send(self._codec.param_value_encode(message.param_id.encode(), value, kind, 1, 0))

    def _on_set_position_target_local_ned(self, message):
        self.setpoints.append((now(), message))
        if self.mode == "guided":
            self.height_m = -message.z

    def _on_command_long(self, message):
        self.commands.append((now(), message))
        handler = {
            mav.MAV_CMD_SET_MESSAGE_INTERVAL: self._set_interval,
            mav.MAV_CMD_DO_SET_MODE: self._set_mode,
            mav.MAV_CMD_DO_GRIPPER: self._gripper,
            # As in PX4 before it learnt the command.
            mav.MAV_CMD_DO_SET_MISSION_CURRENT: None if self.px4 else self._set_current,
            mav.MAV_CMD_DO_WINCH: None if self.px4 else self._winch,
        }.get(message.command)
        if (result := self.results.get(message.command)) is None:
            result = handler(message) if handler else mav.MAV_RESULT_UNSUPPORTED
        self._acknowledge(message, result or mav.MAV_RESULT_ACCEPTED)

    def _acknowledge(self, message, result):
        self.send(self._codec.command_ack_encode(message.command, result, 0, 0, *_sender(message)))

    def _set_interval(self, message):
        if message.param1 not in self._streams:
            return mav.MAV_RESULT_DENIED
        self._intervals_s[int(message.param1)] = max(message.param2 / 1e6, 1 / self.max_rate_hz)
        return None

    def _set_mode(self, message):
        main, sub = int(message.param2), int(message.param3)
        names = {number: name for name, number in self.modes.items()}
        mode = names[main << 16 | sub << 24 if self.px4 else main]
        streaming = self.setpoints and now() - self.setpoints[-1][0] < 0.5
        if self.px4 and mode == "guided" and not streaming:
            return mav.MAV_RESULT_TEMPORARILY_REJECTED
        self.mode = mode
        self.mode_changes.append((now(), mode))
        return None

    def _set_current(self, message):
        self.seq = int(message.param1)

    def _gripper(self, message):
        assert message.param2 == mav.GRIPPER_ACTION_RELEASE
        if self._gripping:
            return mav.MAV_RESULT_TEMPORARILY_REJECTED
        if not self.gripper_opened_at:
            self.gripper_opened_at, self.has_parcel = now(), False
            if self.px4:
                self._gripping = True
                asyncio.get_running_loop().call_later(self.gripper_s, self._gripped, message)
                return mav.MAV_RESULT_IN_PROGRESS
        return None

    def _gripped(self, message):
        self._gripping = False
        self._acknowledge(message, mav.MAV_RESULT_ACCEPTED)

    def _winch(self, message):
        if message.param2 == mav.WINCH_RELATIVE_LENGTH_CONTROL:
            self.winch_target_m = self.line_m + message.param3
        else:
            assert (message.param2, message.param4) == (mav.WINCH_RATE_CONTROL, 0)
            self.winch_target_m = None


def _sender(message):
    return message.get_srcSystem(), message.get_srcComponent()
