"""Checks on single inputs: that they are there, and are numbers that a robot could measure."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.readings import JointReading
from push_recovery.robot.state import JointState

LARGEST_VALUE = 1e6
"""No reading comes near it in SI units, and a larger one could overflow further on."""


class BadInputError(ValueError):
    """An input that must not be acted on. The text names it and its fault."""


def check_finite(source: str, values: Iterable[float]) -> None:
    """Raise `BadInputError` unless a robot could have measured these values."""
    if not math.hypot(*values) < LARGEST_VALUE:
        raise BadInputError(f"{source} has a value that is not finite, or absurdly large")


def driven_joints(
    robot: Robot, joints: Mapping[str, JointReading], need_efforts: bool = False
) -> JointState:
    """Return the driven joints as arrays, or raise `BadInputError`."""
    if missing := [name for name in robot.joint_names if name not in joints]:
        raise BadInputError(f"joint_states has no {', '.join(missing)}")
    table = np.array([joints[name] for name in robot.joint_names])
    valid = np.abs(table) < LARGEST_VALUE
    if not need_efforts:
        valid[:, JointReading._fields.index("effort")] = True
    if not valid.all():
        joint, column = np.argwhere(~valid)[0]
        field, name = JointReading._fields[column], robot.joint_names[joint]
        raise BadInputError(f"joint_states has no finite {field} for {name}")
    return JointState(*table.T)


def measured_angles(robot: Robot, joints: Mapping[str, JointReading]) -> dict[str, float]:
    """Return the finite angles by name, or none unless all the driven joints are among them."""
    angles = {name: each.position for name, each in joints.items()}
    angles = {name: angle for name, angle in angles.items() if abs(angle) < LARGEST_VALUE}
    return angles if angles.keys() >= robot.drives.keys() else {}
