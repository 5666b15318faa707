"""`LowState` and `LowCmd`: the maker's C structures, their CRC, and the bytes that DDS carries.

The fields are those of unitree_ros2's `unitree_hg`. Building rclpy's objects for 35 motors would
take twice as long as all the rest of a state's handling, so messages stay NumPy records.
"""

import zlib
from typing import Any

import numpy as np

from push_recovery.control.checks import BadInputError

Message = Any
"""A NumPy record of `LOW_STATE.dtype` or `LOW_CMD.dtype`."""

MOTOR_SLOTS = 35
ENABLED = 1  # a motor's `mode`
PITCH_ROLL = 0  # `mode_pr`: ankles and waist go by their joints' angles, and not their motors'
CDR_HEADER = b"\x00\x01\x00\x00"  # little-endian, with no options
_BITS_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _structure(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


IMU_STATE = _structure(
    quaternion="4f4", gyroscope="3f4", accelerometer="3f4", rpy="3f4", temperature="i2"
)
MOTOR_STATE = _structure(
    mode="u1", q="f4", dq="f4", ddq="f4", tau_est="f4", temperature="2i2", vol="f4", sensor="2u4",
    motorstate="u4", reserve="4u4",
)  # fmt: skip
MOTOR_CMD = _structure(mode="u1", q="f4", dq="f4", tau="f4", kp="f4", kd="f4", reserve="u4")


def crc(structure: bytes) -> int:
    """Return the maker's CRC of a C structure, which covers all but its last word.

    It is CRC-32 with each word's highest bit first and no final inversion: zlib's, in a mirror.
    """
    mirrored = np.frombuffer(structure, "<u4")[:-1].byteswap().tobytes().translate(_BITS_REVERSED)
    remainder = zlib.crc32(mirrored) ^ 0xFFFFFFFF
    return int.from_bytes(remainder.to_bytes(4, "little").translate(_BITS_REVERSED), "big")


class Layout:
    """Converts one type of message between its C structure and CDR."""

    def __init__(self, topic: str, dtype: np.dtype, motors: str) -> None:
        """`motors` names the array of motors."""
        self.topic, self.dtype = topic, dtype
        # C aligns that array as a whole, and CDR only its fields. So on the wire the first motor's
        # `mode` comes two bytes earlier, and all that follows it four.
        self._motors = dtype.fields[motors][1]  # type: ignore[index]
        self._data_bits = _data_bits(dtype)

    def blank(self) -> Message:
        """Return a message of zeros, to fill in."""
        return np.zeros(1, self.dtype)[0]

    def encode(self, message: Message) -> bytes:
        """Set the message's CRC, and return it as CDR."""
        message["crc"] = crc(message.tobytes())
        data, at = message.tobytes(), self._motors
        return b"".join((CDR_HEADER, data[: at - 2], data[at : at + 2], data[at + 4 :]))

    def decode(self, wire: bytes) -> Message:
        """Return the message, or raise `BadInputError`. `intact` checks its CRC."""
        if len(wire) != self.dtype.itemsize or wire[:2] != CDR_HEADER[:2]:
            raise BadInputError(f"{self.topic} is not unitree_hg's message in little-endian CDR")
        body, at = wire[len(CDR_HEADER) :], self._motors
        data = b"".join((body[: at - 2], b"\0\0", body[at - 2 : at], b"\0\0", body[at:]))
        # The CRC counts padding as zero, and a sender may leave anything there.
        return (np.frombuffer(data, np.uint8) & self._data_bits).view(self.dtype)[0]


def intact(message: Message) -> bool:
    """Return whether a message's CRC is right."""
    return crc(message.tobytes()) == message["crc"]


def checked_command(wire: bytes, mode_machine: int) -> Message:
    """Return the `LowCmd` in these bytes, or say in a `ValueError` why this variant ignores it."""
    command = LOW_CMD.decode(wire)
    if not intact(command):
        raise ValueError("its CRC is wrong")
    if command["mode_machine"] != mode_machine:
        raise ValueError(f"its mode_machine is {command['mode_machine']}, and not {mode_machine}")
    if command["mode_pr"] != PITCH_ROLL:
        raise ValueError("its mode_pr addresses the ankles by motor, and not by joint")
    return command


def with_echo(wire: bytes, tick: int) -> bytes:
    """Return a `LowCmd` that names the state that it answers, for a simulator that waits for it.

    The protocol has no field for that, so it takes a reserved one. No real robot is sent this.
    """
    command = LOW_CMD.decode(wire)
    command["reserve"][-1] = tick
    return LOW_CMD.encode(command)


def echo_in(command: Message) -> int:
    """Return the tick that `with_echo` wrote."""
    return command["reserve"][-1]


def _data_bits(dtype: np.dtype) -> np.ndarray:
    """Return a byte for each of the type's: 0xFF in its fields, and zero in its padding."""
    if dtype.subdtype:
        return np.tile(_data_bits(dtype.base), dtype.shape)
    bits = np.full(dtype.itemsize, 0 if dtype.fields else 0xFF, np.uint8)
    for field, offset, *_ in (dtype.fields or {}).values():
        bits[offset : offset + field.itemsize] = _data_bits(field)
    return bits


LOW_STATE = Layout(
    "lowstate",
    _structure(
        version="2u4",
        mode_pr="u1",
        mode_machine="u1",
        tick="u4",
        imu_state=IMU_STATE,
        motor_state=(MOTOR_STATE, MOTOR_SLOTS),
        wireless_remote="40u1",
        reserve="4u4",
        crc="u4",
    ),
    motors="motor_state",
)
LOW_CMD = Layout(
    "lowcmd",
    _structure(
        mode_pr="u1",
        mode_machine="u1",
        motor_cmd=(MOTOR_CMD, MOTOR_SLOTS),
        reserve="4u4",
        crc="u4",
    ),
    motors="motor_cmd",
)
