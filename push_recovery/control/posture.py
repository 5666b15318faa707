"""Whether the joints' angles can be true, and whether the policy can take over from them."""

from collections.abc import Mapping

import numpy as np

from push_recovery.robot.description import SIDES, Robot
from push_recovery.robot.state import RobotState

AT_REST_MARGIN = 0.1  # rad beyond a joint's range: an error of its zero
IN_MOTION_MARGIN = 0.5  # an impact drives a joint into its stop
LEVEL = 0.3  # rad, of a sole under a robot that stands freely
LEANING = 0.7  # under one that was set down on its heels, and leans in its rope
FROM_STANCE = 0.9  # rad


def range_fault(robot: Robot, angles: Mapping[str, float], margin: float) -> str | None:
    """Name a joint that reads more than `margin` beyond its range."""
    for name, angle in angles.items():
        lower, upper = robot.ranges[name]
        if not lower - margin <= angle <= upper + margin:
            return (
                f"{name} reads {angle:.2f} rad, outside its range of {lower:.2f} to {upper:.2f}. "
                "Check its sign, its zero and its unit"
            )
    return None


def stance_fault(robot: Robot, state: RobotState, tilt: float) -> str | None:
    """Say why a robot that stands on its feet is in no pose to start balancing from."""
    for side, level in zip(SIDES, state.soles.rotation[:, 2, 2].tolist(), strict=True):
        if level < np.cos(tilt):
            return (
                f"the feet are loaded, but the {side} sole seems tilted by "
                f"{np.arccos(max(level, -1)):.2f} rad. Check the leg's signs, and the IMU's pose"
            )
    offsets = np.abs(state.joints.position - robot.stance)
    if offsets.max() > FROM_STANCE:
        return (
            f"it stands with {robot.joint_names[offsets.argmax()]} {offsets.max():.2f} rad from "
            "the stance, which is too far to balance from. Lift it, or bring it nearer"
        )
    return None
