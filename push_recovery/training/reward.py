"""What every reward is made from, and the one in use unless a run asks for the published one.

It asks the robot to stay up, come to rest, and end in the stance. The published six terms keep
their names. Whatever describes quiet standing fades out as the robot gains speed or leaves its
stance, so that it never argues against a step.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import (
    GRAVITY,
    Array,
    Mask,
    heading,
    length,
    unrotate,
    yaw_rotation,
)
from push_recovery.robot.state import RobotState, standing_state
from push_recovery.training.settings import RewardWeights


@dataclass(frozen=True)
class Step:
    """Every simulation after one control step. The first axis of each array is the simulation."""

    robot: Robot
    state: RobotState
    com_height: Array
    """Above the ground, in m."""
    feet_down: Mask
    """(simulations, 2): left, right."""
    fell: Mask
    action: Array
    last_action: Array
    slight_push: Mask
    """Whether the episode's push is too small to need a step."""


RewardTerm = Callable[[Step], Array]
"""Gives one value for each simulation."""


@dataclass(frozen=True)
class Score:
    """A step's reward."""

    total: Array
    """At most 1."""
    terms: dict[str, Array]
    settled: Array
    """How nearly each robot rests in its stance, from 0 to 1."""


def bell(error: Array, width: float) -> Array:
    """Return a radial basis function: 1 at no error, and 1/e at `width`."""
    return np.exp(-np.square(error / width))


def rms(values: Array) -> Array:
    """Return the root mean square along the last axis."""
    return length(values) / np.sqrt(values.shape[-1])


class Reward:
    """Scores states against one robot's nominal stance."""

    def __init__(self, robot: Robot, weights: RewardWeights) -> None:
        """Take the robot's own height, pendulum time and stance as the units."""
        standing = standing_state(robot)
        self._weights = vars(weights)
        self._height = standing.com_position[2]
        self._speed = np.sqrt(GRAVITY * self._height)
        self._sole_gap = np.subtract(*standing.soles.position)
        self._total = sum(abs(weight) for weight in self._weights.values()) or 1.0

    def __call__(self, step: Step) -> Score:
        """Return the weighted mean of the terms. It is never negative, so falling never pays."""
        robot, state, joints, soles = step.robot, step.state, step.state.joints, step.state.soles
        speed = length(state.com_velocity) / self._speed
        height = step.com_height / self._height
        off_centre = (state.com_position - soles.position.mean(axis=1))[:, :2] / self._height
        turn = yaw_rotation(heading(state.pelvis.rotation))
        sole_gap = unrotate(turn, soles.position[:, 0] - soles.position[:, 1])
        misplaced = length((sole_gap - self._sole_gap)[:, :2]) / self._height
        off_stance = rms(joints.position - robot.stance)
        tilt = np.hypot(*(length(part.rotation[:, 2, :2]) for part in (state.pelvis, state.torso)))
        imbalance = rms(state.sole_wrenches[..., 2] / robot.weight - 0.5)
        sole_speed = length(soles.velocity).sum(axis=1)
        joint_speed = rms(joints.velocity) * self._height / self._speed
        lower, upper = robot.joint_range
        asked = robot.stance + robot.action_scale * step.action
        beyond_range = np.maximum(0, np.maximum(lower - joints.position, joints.position - upper))
        beyond_range += 0.05 * np.maximum(0, np.maximum(lower - asked, asked - upper))

        calm = bell(speed, 0.17)
        settled = calm * bell(misplaced, 0.13)
        centred = settled * bell(length(off_centre), 0.05)
        terms = {
            "alive": np.ones_like(speed),
            "pose": (bell(tilt, 0.7) + calm * bell(tilt, 0.15)) / 2,
            "com_position": (bell(height - 1, 0.25) + calm * bell(height - 1, 0.04) + centred) / 3,
            "com_velocity": (2 * np.exp(-2.5 * speed) + settled * bell(speed, 0.04)) / 3,
            "ground_force": settled * bell(imbalance, 0.3),
            "contact": settled * bell(sole_speed, 0.3) * step.feet_down.all(axis=1),
            "power": -np.abs(joints.effort * joints.velocity).sum(1) / (robot.weight * self._speed),
            "stance": calm * (np.exp(-misplaced / 0.3) + np.exp(-off_stance / 0.15)) / 2,
            "stillness": settled * np.exp(-joint_speed / 0.2),
            "smoothness": -rms(step.action - step.last_action),
            "joint_range": -beyond_range.sum(axis=1),
        }
        weighted = sum(self._weights[name] * term for name, term in terms.items())
        # A step costs so little beside a fall that no weight on it would keep the feet in place.
        earned = np.where(step.slight_push, np.exp(-sole_speed / 0.3), 1.0) * ~step.fell
        return Score(np.maximum(weighted / self._total, 0.0) * earned, terms, settled)
