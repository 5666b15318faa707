"""Limits on what a recovery asks of the hardware: joint speed, landing force and turning.

A cost in the reward is nothing beside a fall, so it hardly tames a policy. Passing a limit counts
as a chance of having fallen instead (constraints as terminations; Chane-Sane et al. 2024). Only the
value is cut: the episode goes on, and the push curriculum sees real falls alone.
"""

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import GRAVITY, Array, Mask

# Each limit at no push, and its growth with the push's size in units of √(g·h).
SPEED_LIMIT = (0.17, 0.45)  # of each joint's own
FORCE_LIMIT = (1.35, 1.5)  # in weights
TURN_LIMIT = (0.08, 0.4)  # rad, and it grows with the square
STEPPING_SPEED = 2.0  # rad per pendulum time. A step needs it, however slow the motors are.

# How far past each limit counts in full.
SPEED_WIDTH, FORCE_WIDTH, TURN_WIDTH = 0.5, 3.0, 0.3
HAZARD = 0.3  # of a step that passes one limit in full, at a gentleness of 1

STRICT_UP_TO, LIFTED_FROM = 0.65, 0.9  # of the curriculum's level: staying up comes first


def strictness(difficulty: Array) -> Array:
    """Return how far the limits hold, from 0 to 1, after pushes of these shares of the level."""
    return np.clip((LIFTED_FROM - difficulty) / (LIFTED_FROM - STRICT_UP_TO), 0.0, 1.0)


class LoadLimits:
    """Watches each simulation from one control step to the next."""

    def __init__(self, robot: Robot, count: int, control_rate: int) -> None:
        """Start with `count` robots at rest."""
        self._rate = control_rate
        self._max_speed = np.array([each.max_speed for each in robot.actuators])
        self._stepping = np.minimum(STEPPING_SPEED / robot.pendulum_time / self._max_speed, 1.0)
        self._climb, self._yaw = np.zeros((2, count))
        self.turn = np.zeros(count)
        """The change of heading since the push, in rad."""

    def hazard(
        self, size: Array, pushed: Mask, joint_speeds: Array, climb: Array, yaw: Array
    ) -> Array:
        """Return the chance that this step counts as a fall, where the limits hold in full.

        Args:
            size: Of each push, as if on the pelvis, in units of √(g·h).
            pushed: Whether it has begun.
            joint_speeds: The highest in this step, in rad/s, (simulations, joints).
            climb: The CoM's upward speed, in m/s.
            yaw: The heading, in rad.
        """
        speed_limit = np.maximum(SPEED_LIMIT[0] + SPEED_LIMIT[1] * size[:, None], self._stepping)
        too_fast = (joint_speeds / self._max_speed - speed_limit).max(axis=1)

        # The change of momentum gives the mean force exactly, where a sensor would miss the spikes.
        force = 1 + (climb - self._climb) * self._rate / GRAVITY
        too_hard = force - (FORCE_LIMIT[0] + FORCE_LIMIT[1] * size)

        # The actor cannot see its heading, so only turning further counts, and not staying turned.
        turn = pushed * (self.turn + (yaw - self._yaw + np.pi) % (2 * np.pi) - np.pi)
        turn_limit = np.maximum(TURN_LIMIT[0] + TURN_LIMIT[1] * size**2, np.abs(self.turn))
        too_far = np.abs(turn) - turn_limit

        self._climb, self._yaw, self.turn = np.nan_to_num([climb, yaw, turn])
        excess = [too_fast / SPEED_WIDTH, too_hard / FORCE_WIDTH, too_far / TURN_WIDTH]
        return HAZARD * pushed * np.clip(excess, 0.0, 1.0).sum(axis=0)
