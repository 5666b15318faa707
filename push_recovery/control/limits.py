"""The check that every policy's command passes on its way to the drives."""

import numpy as np

from push_recovery.control.checks import LARGEST_VALUE, BadInputError
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.description import Robot
from push_recovery.robot.targets import OVERREACH, target_range


def limited(robot: Robot, command: JointCommand) -> JointCommand:
    """Return a command for the driven joints, in their order, then for any locked ones that it has.

    Its targets are clipped to what the robot allows, and names that it lacks are dropped.

    Raises:
        BadInputError: If a driven joint is left out, or a value cannot be sent to a drive.
    """
    names = command.names
    if not len(names) == len(command.position) == len(command.kp) == len(command.kd):
        raise BadInputError("the command needs one target, kp and kd for each name")
    table = np.array([command.position, command.kp, command.kd], dtype=float)
    if names == robot.joint_names:
        lower, upper = target_range(robot)
    else:
        places = {name: place for place, name in enumerate(names)}
        if missing := [name for name in robot.joint_names if name not in places]:
            raise BadInputError(f"the command leaves out {', '.join(missing)}")
        names = [name for name in robot.pose if name in places]
        table = table[:, [places[name] for name in names]]
        lower, upper = np.array([robot.ranges[name] for name in names]).T
        lower, upper = lower - OVERREACH * robot.foreign, upper + OVERREACH * robot.foreign
    if not np.abs(table).max() < LARGEST_VALUE:
        raise BadInputError("a target or a gain is not finite")
    if table[1:].min() < 0:
        raise BadInputError("a gain is negative")
    return JointCommand(names, np.minimum(np.maximum(table[0], lower), upper), *table[1:])
