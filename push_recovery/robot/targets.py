"""What `joint_targets` may hold: how far a target may aim, and the gains that may go with it."""

from collections.abc import Sequence

import numpy as np

from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array

OVERREACH = 25.0  # rad beyond a range: a drive as soft as 2 N·m/rad has saturated by then


def target_range(robot: Robot) -> tuple[Array, Array]:
    """Return the lowest and the highest targets of the driven joints."""
    (lower, upper), beyond = robot.joint_range, OVERREACH * robot.foreign
    return lower - beyond, upper + beyond


def with_gains(command: JointCommand) -> dict[str, float]:
    """Return the targets by name, then the gains as `JOINT/kp` and `JOINT/kd`.

    One message holds all three, so that no target is ever run with another's gains.
    """
    entries = command.targets
    for gain, values in (("kp", command.kp), ("kd", command.kd)):
        names = (f"{name}/{gain}" for name in command.names)
        entries.update(zip(names, values.tolist(), strict=True))
    return entries


def read_targets(robot: Robot, names: Sequence[str], values: Sequence[float]) -> JointCommand:
    """Return such entries as a command. A gain that they leave out is the robot's.

    Raises:
        ValueError: If a name has no value or comes twice, or a gain is negative or not finite.
    """
    if not len(set(names)) == len(names) == len(values):
        raise ValueError("they need one position for each name, and no name twice")
    entries = dict(zip(names, values, strict=True))
    joints = [name for name in names if not name.endswith(("/kp", "/kd"))]
    own = robot.named_command(joints, np.array([entries[name] for name in joints]))
    if len(joints) == len(names):
        return own
    kp, kd = gains = np.array(
        [
            [entries.get(f"{name}/{gain}", each) for name, each in zip(joints, usual, strict=True)]
            for gain, usual in (("kp", own.kp), ("kd", own.kd))
        ]
    )
    if not (np.isfinite(gains) & (gains >= 0)).all():
        raise ValueError("a gain is negative or not finite")
    return JointCommand(joints, own.position, kp, kd)
