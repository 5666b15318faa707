"""Checks on single inputs: that they are there, and are numbers that a robot could measure."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.readings import ImuReading, JointReading
from push_recovery.robot.state import JointState, RobotState

LARGEST_VALUE = 1e6
"""No reading comes near it in SI units, and a larger one could overflow further on."""
NEAR_ZERO = 0.05  # rad


class BadInputError(ValueError):
    """An input that is missing or must not be acted on. The text names it and its fault."""

    def __init__(self, cause: str, age: float = 0.0) -> None:
        """`age` is that of the input's last good value, in s, if it is known."""
        super().__init__(cause)
        self.age = age


@dataclass(frozen=True)
class Complaint:
    """Something wrong with the sensors. Any complaint refuses `enable`."""

    cause: str
    fatal: bool = False
    """Whether it also stops a robot that is running."""


def check_finite(source: str, values: Iterable[float]) -> None:
    """Raise `BadInputError` unless a robot could have measured these values."""
    if not math.hypot(*values) < LARGEST_VALUE:
        raise BadInputError(f"{source} has a value that is not finite, or absurdly large")


def check_imu(imu: ImuReading) -> None:
    """Raise `BadInputError` unless the values are finite, and the orientation is a rotation."""
    check_finite(
        "the IMU",
        np.concatenate([imu.rotation.flat, imu.angular_velocity, imu.acceleration]).tolist(),
    )
    if np.abs(imu.rotation @ imu.rotation.T - np.eye(3)).max() > 0.05:
        raise BadInputError("the IMU's orientation is not a rotation")


def check_state(state: RobotState) -> None:
    """Raise `BadInputError` unless all that a policy may read of a state is finite."""
    frames = (
        values
        for frame in (state.pelvis, state.torso, state.soles)
        for values in vars(frame).values()
    )
    joints = state.joints.position, state.joints.velocity
    parts = [*frames, *joints, state.com_position, state.com_velocity, state.sole_wrenches]
    if not np.abs(np.concatenate(parts, axis=None)).max() < LARGEST_VALUE:
        raise BadInputError("the state has a value that is not finite, or absurdly large")


def driven_joints(
    robot: Robot, joints: Mapping[str, JointReading], need_efforts: bool = False
) -> JointState:
    """Return the driven joints as arrays, or raise `BadInputError`. Bad efforts become NaN."""
    if missing := [name for name in robot.joint_names if name not in joints]:
        raise BadInputError(f"joint_states has no {', '.join(missing)}")
    position, velocity, effort = table = np.array([joints[name] for name in robot.joint_names]).T
    valid = np.abs(table) < LARGEST_VALUE
    needed = valid if need_efforts else valid[:2]
    if not needed.all():
        field, joint = np.argwhere(~needed)[0]
        name = robot.joint_names[joint]
        raise BadInputError(f"joint_states has no finite {JointReading._fields[field]} for {name}")
    return JointState(position, velocity, np.where(valid[2], effort, np.nan))


def unfilled(angles: Mapping[str, float], before: Mapping[str, float]) -> bool:
    """Return whether several angles have all become exactly zero, as in a message left unfilled."""
    if len(angles) < 2 or any(angles.values()):
        return False
    return any(abs(before.get(name, 0.0)) > NEAR_ZERO for name in angles)


def angles_of(joints: Mapping[str, JointReading]) -> dict[str, float]:
    """Return the angles by name."""
    return {name: joint.position for name, joint in joints.items()}
