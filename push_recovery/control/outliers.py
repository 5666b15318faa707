"""Telling one wild sample from real motion. A change that lasts for a second sample is believed."""

import math
from collections.abc import Mapping

import numpy as np

from push_recovery.control.checks import BadInputError, unfilled
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, length
from push_recovery.robot.readings import ImuReading

LARGEST_ANGLE = 2 * math.pi
ANGLE_JUMP = 0.12  # rad, beyond what the joints' speeds explain
QUIET_SPEED = 1.0  # rad/s, of the fastest joint
STILL_ANGLE = 0.02  # rad
SPEED_JUMP = 5.0  # rad/s, of a joint that was quiet and has not moved
# What an IMU may jump by: so much at rest, and so much more for each rad/s of the fastest joint.
ACCELERATION_JUMP = 12.0, 25.0  # m/s²
RATE_JUMP = 1.5, 2.0  # rad/s
ROTATION_JUMP = 0.08, 0.03  # rad


class JointFilter:
    """Follows the joints' angles by name, and refuses a sample that no motion explains."""

    def __init__(self, robot: Robot, period: float) -> None:
        """Expect a sample every `period` seconds."""
        self._robot, self._period = robot, period
        self.angles: dict[str, float] = {}
        """The last believed angle of every joint that has had one."""
        self._fastest = 0.0
        self._suspect: Mapping[str, float] = {}
        self._unseen = 0  # periods since the last believed sample

    def update(self, measured: Mapping[str, float], speeds: Array | None = None) -> None:
        """Believe these angles, or raise `BadInputError`. `speeds` are the driven joints'."""
        robot, self._unseen = self._robot, self._unseen + 1
        driven = {name: measured.get(name, math.nan) for name in robot.joint_names}
        for name, angle in driven.items():
            if not math.isfinite(angle):
                raise BadInputError(f"joint_states has no finite position for {name}")
            if abs(angle) > LARGEST_ANGLE:
                raise BadInputError(f"{name} reads {angle:.4g} rad. Is it in degrees?")
        if unfilled(driven, self.angles):
            raise BadInputError("every angle in joint_states is exactly zero")
        locked = {
            n: measured[n] for n in robot.locked if abs(measured.get(n, math.nan)) < LARGEST_ANGLE
        }
        angles, suspect, self._suspect = driven | locked, self._suspect, {}

        moved = _largest_change(angles, self.angles)
        fastest = moved / self._period / self._unseen
        reported = 0.0 if speeds is None else float(np.abs(speeds).max())
        allowed = ANGLE_JUMP + self._period * self._unseen * max(reported, 2 * self._fastest)
        jumped = moved > allowed
        spiked = reported > SPEED_JUMP and self._fastest < QUIET_SPEED and moved < STILL_ANGLE
        if self.angles and (jumped or spiked):
            confirmed = suspect and _largest_change(angles, suspect) < max(allowed, moved / 2)
            if not confirmed:
                self._suspect = angles
                raise BadInputError("joint_states has jumped")
        self.angles |= angles
        self._fastest, self._unseen = max(fastest * (not jumped), reported), 0


def _largest_change(angles: Mapping[str, float], before: Mapping[str, float]) -> float:
    return max(abs(angle - before.get(name, angle)) for name, angle in angles.items())


class ImuFilter:
    """Puts the last reading in the place of one that jumps while the joints feel nothing."""

    def __init__(self) -> None:
        """Believe the first reading."""
        self._last: ImuReading | None = None
        self._replaced = False

    def __call__(self, imu: ImuReading, joint_speed: float) -> ImuReading:
        """Return the reading to use. `joint_speed` is the fastest joint's about then, in rad/s."""
        last = self._last
        if last and not self._replaced:
            jumps = (
                (length(imu.acceleration - last.acceleration), ACCELERATION_JUMP),
                (length(imu.angular_velocity - last.angular_velocity), RATE_JUMP),
                (np.abs(imu.rotation - last.rotation).max(), ROTATION_JUMP),
            )
            if any(jump > base + gain * joint_speed for jump, (base, gain) in jumps):
                self._replaced = True
                return last
        self._last, self._replaced = imu, False
        return imu
