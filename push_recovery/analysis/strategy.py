"""The four strategies of Yuan et al. (2020), each named for the one thing that it changes.

The article gives no thresholds, so these are our own.
"""

import numpy as np
from scipy.integrate import trapezoid
from scipy.spatial import ConvexHull

from push_recovery.analysis.trajectory import Trajectory
from push_recovery.evaluation.judge import STEP_LENGTH
from push_recovery.evaluation.results import Strategy
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import GRAVITY, Array, length, rotate
from push_recovery.robot.state import standing_links, standing_state

TOE_TILT = 0.05  # rad
TOE_HEIGHT = 0.005  # of the CoM's height
HIP_SHARE = 0.3
"""Of the angular impulse from the centre of pressure. A rigid sway reaches about half of it."""


def classify(motion: Trajectory, mass: float, direction: Array) -> Strategy:
    """Return the most drastic strategy in a recovery from a push along `direction` (x, y)."""
    if length((motion.sole_position - motion.sole_position[0])[..., :2]).max() > STEP_LENGTH:
        return "step"
    on_edge = ((motion.sole_tilt > TOE_TILT) & motion.feet_down).any(axis=1)
    lift = np.abs(motion.com_position[:, 2] / motion.com_position[0, 2] - 1)
    if (on_edge & (lift > TOE_HEIGHT)).any():
        return "toe"
    braking = motion.until_stop(direction)
    shift = np.nan_to_num(braking.pressure_centre - motion.com_position[0])[:, :2] @ direction
    by_pressure = mass * GRAVITY * trapezoid(shift, braking.seconds)
    by_momentum = length(braking.angular_momentum[:, :2]).max()
    return "hip" if by_momentum > HIP_SHARE * by_pressure else "ankle"


def no_step_limits(robot: Robot, directions: Array) -> Array:
    """Return the impulses, along directions (n, 2), that put the capture point at the soles' edge.

    Beyond them a linear pendulum cannot stop by its centre of pressure alone.
    """
    com, feet = standing_state(robot).com_position, standing_links(robot)[robot.foot_indices]
    corners = np.stack([box.corners for box in robot.foot_boxes], axis=1)
    outline = (feet.position + rotate(feet.rotation, corners) - com)[..., :2].reshape(-1, 2)
    edges = ConvexHull(outline).equations  # inside, normal · point + offset < 0
    reach = 1 / (directions @ edges[:, :2].T / -edges[:, 2]).max(axis=1)
    return robot.mass * reach / robot.pendulum_time
