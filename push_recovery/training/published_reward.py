"""The six reward terms of Yuan et al. (2020), in SI units.

The article gives their form. The constants are from a public Valkyrie environment that appears to
descend from the authors' code. All are divided by ten here, which makes the best reward 1.
"""

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import GRAVITY, Array, length, roll_and_pitch
from push_recovery.training.reward import Score, Step

TOTAL_WEIGHT = 14.0  # of the radial basis functions


def _radial(error: Array, weight: float, alpha: float) -> Array:
    return weight / TOTAL_WEIGHT * np.exp(-alpha * np.square(error))


class PublishedReward:
    """It knows no stance but the CoM's height, so no robot counts as settled."""

    def __init__(self, robot: Robot) -> None:
        """Take the nominal height from the robot."""
        self._height = robot.com_height

    def __call__(self, step: Step) -> Score:
        """Return the sum of the terms."""
        state, flying = step.state, step.feet_down.sum(axis=1) == 0
        # That code takes quaternion components for angles, which halves them.
        tilts = roll_and_pitch(np.stack([state.pelvis.rotation, state.torso.rotation], axis=1)) / 2
        support = (step.feet_down | flying[:, None])[..., None]
        centre = (state.soles.position * support).sum(axis=1) / support.sum(axis=1)
        to_centre = (centre - state.com_position)[:, :2]
        to_capture = to_centre * np.sqrt(GRAVITY / self._height) - state.com_velocity[:, :2]
        uneven = state.sole_wrenches[..., 2] - step.robot.weight / 2
        terms = {
            "pose": _radial(tilts, 1, 4.68).sum(axis=(1, 2)),
            "com_position": _radial(length(to_centre), 2, 19.51)
            + _radial(step.com_height - self._height, 3, 113.84),
            "com_velocity": _radial(length(to_capture), 2, 0.57)
            + _radial(state.com_velocity[:, 2], 1, 3.69),
            "ground_force": _radial(uneven, 1, 2e-5).sum(axis=1),
            "contact": -0.1 * flying - 1.0 * step.fell,
            "power": -0.0005 * np.abs(state.joints.effort * state.joints.velocity).mean(axis=1),
        }
        return Score(np.sum([*terms.values()], axis=0), terms, settled=np.zeros(len(flying)))
