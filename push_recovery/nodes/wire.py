"""Odometry and wrenches as the bytes that ROS sends, which are little-endian CDR.

Seven such messages pass in each control period. Building and taking apart rclpy's objects for them
costs more than the observation and the actor together, and these functions a tenth of that.
"""

import struct
from collections.abc import Sequence
from typing import Any

from rclpy.serialization import serialize_message

from push_recovery.control.checks import BadInputError
from push_recovery.robot.readings import SECOND

LITTLE_ENDIAN_CDR = b"\x00\x01"
PREAMBLE = 4  # bytes. Alignment counts from its end.
STAMP, LENGTH = struct.Struct("<iI"), struct.Struct("<I")
ODOMETRY = struct.Struct("<7d288x6d288x")
"""Position, quaternion as x, y, z, w, velocity and angular velocity. Covariances are skipped."""
WRENCH = struct.Struct("<6d")


class Template:
    """A message of which only the stamp and the numbers change."""

    def __init__(self, message: Any, body: struct.Struct, names: int) -> None:
        """`message` has its `names` frames filled in, and `body` is what follows them."""
        self._bytes, self._body = bytearray(serialize_message(message)), body
        self._start = _after_names(self._bytes, names)

    def filled(self, stamp: int, values: Sequence[float]) -> bytes:
        """Return the message with this stamp, in ns, and these numbers."""
        STAMP.pack_into(self._bytes, PREAMBLE, *divmod(stamp, SECOND))
        self._body.pack_into(self._bytes, self._start, *values)
        return bytes(self._bytes)


def read_stamp(message: bytes) -> int:
    """Return the stamp of any message that starts with a header, in ns."""
    seconds, nanoseconds = STAMP.unpack_from(message, PREAMBLE)
    return seconds * SECOND + nanoseconds


def read_frame_id(message: bytes) -> str:
    """Return its frame_id."""
    start = PREAMBLE + STAMP.size + LENGTH.size
    (length,) = LENGTH.unpack_from(message, start - LENGTH.size)
    return message[start : start + length - 1].decode(errors="replace")


def read_body(topic: str, message: bytes, body: struct.Struct, names: int) -> tuple[float, ...]:
    """Return the numbers that follow a message's `names` frames."""
    if not message.startswith(LITTLE_ENDIAN_CDR):
        raise BadInputError(f"{topic} is not encoded as little-endian CDR")
    return body.unpack_from(message, _after_names(message, names))


def _after_names(message: bytes | bytearray, names: int) -> int:
    offset = STAMP.size
    for _ in range(names):
        offset += -offset % LENGTH.size
        offset += LENGTH.size + LENGTH.unpack_from(message, PREAMBLE + offset)[0]
    return PREAMBLE + offset + -offset % 8
