"""Refusing a robot file that is well formed, but cannot be what its author meant."""

from pathlib import Path

import numpy as np

from push_recovery.errors import UserError
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import length
from push_recovery.robot.state import standing_state

LONGEST_SOLE = 1.0  # of the leg's length


def check_robot(robot: Robot, path: Path) -> None:
    """Raise a `UserError` that names `path` and the first fault."""
    for check in (_soles, _stance, _shins, _action_scales):
        if fault := check(robot):
            raise UserError(f"{path}: {fault}")


def _soles(robot: Robot) -> str | None:
    position, _ = robot.link_placements(robot.stance)
    leg_length = length(position[robot.foot_indices[0]])
    size = max(*robot.foot_boxes[0].size, *np.abs(robot.sole_offsets[0]))
    if size > LONGEST_SOLE * leg_length:
        return f"the sole measures {size:g} m, on a leg of {leg_length:.2f} m. Give it in metres"
    return None


def _shins(robot: Robot) -> str | None:
    for shin, foot in zip(robot.shins, robot.feet, strict=True):
        if shin not in robot.chain(foot):
            return f"`shins`: '{shin}' is not on the leg of '{foot}'. List the left one first"
    return None


def _action_scales(robot: Robot) -> str | None:
    for joint, scale in zip(robot.joints, robot.action_scale, strict=True):
        if scale > max(joint.upper - joint.lower, 1.0):
            return f"the action_scale of '{joint.name}' is {scale:g}. Give it in radians"
    return None


def _stance(robot: Robot) -> str | None:
    state = standing_state(robot)
    soles = state.soles
    if np.abs(soles.rotation[:, 2, 2] - 1).max() > 1e-3 or np.ptp(soles.position[:, 2]) > 0.005:
        return "in the stance the soles are not flat on one floor; mend `stance`"
    if soles.position[0, 1] <= soles.position[1, 1]:
        return "`feet` must list the left foot first"
    if length(state.torso.rotation[2, :2]) > 0.1:
        return "in the stance the torso leans more than 0.1 rad; mend `stance`"
    return None
