"""The default reward, term by term, against hand calculations."""

import dataclasses

import numpy as np
import pytest

from push_recovery.robot.geometry import GRAVITY, Pose
from push_recovery.robot.state import standing_state
from push_recovery.training.reward import Reward, Step
from push_recovery.training.settings import RewardWeights

from support import twice

E = np.exp(-1)
AT_REST = {"power": 0, "smoothness": 0, "joint_range": 0}  # and every other term is 1


@pytest.fixture
def step(robot):
    """Two robots in a perfect stance. Tests disturb the second."""
    state = twice(standing_state(robot))
    state.torso.rotation[:] = np.eye(3)
    state.com_position[:, :2] = state.soles.position[0].mean(axis=0)[:2]
    actions, no = np.zeros((2, 2, 15)), np.zeros((2, 2), dtype=bool)
    height, down = np.full(2, robot.com_height), np.ones((2, 2), dtype=bool)
    return Step(robot, state, height, down, no[0], *actions, no[1])


def changed_terms(step):
    terms = Reward(step.robot, RewardWeights())(step).terms
    for name, values in terms.items():
        assert values[0] == pytest.approx(AT_REST.get(name, 1))
    return {name: last for name, (first, last) in terms.items() if abs(last - first) > 1e-9}


def test_a_lean(step):
    step.state.torso.rotation[1] = Pose(rpy=(0, np.arcsin(0.15), 0)).rotation
    assert changed_terms(step) == pytest.approx({"pose": (np.exp(-((0.15 / 0.7) ** 2)) + E) / 2})


def test_a_crouch_off_centre(step):
    step.com_height[1] *= 0.96
    step.state.com_position[1, 0] += 0.05 * step.robot.com_height
    expected = (np.exp(-((0.04 / 0.25) ** 2)) + 2 * E) / 3
    assert changed_terms(step) == pytest.approx({"com_position": expected})


def test_speed_fades_all_that_describes_quiet_standing(step):
    step.state.com_velocity[1, 1] = 0.17 * np.sqrt(GRAVITY * step.robot.com_height)
    expected = dict.fromkeys(["ground_force", "contact", "stance", "stillness"], E)
    expected |= {"pose": (1 + E) / 2, "com_position": (1 + 2 * E) / 3}
    assert changed_terms(step) == pytest.approx(expected | {"com_velocity": 2 * np.exp(-0.425) / 3})


def test_misplaced_soles(step):
    step.state.soles.position[1, :, 0] += np.array([0.065, -0.065]) * step.robot.com_height
    expected = dict.fromkeys(["ground_force", "contact", "stillness"], E)
    expected |= dict.fromkeys(["com_position", "com_velocity"], (2 + E) / 3)
    assert changed_terms(step) == pytest.approx(expected | {"stance": (np.exp(-13 / 30) + 1) / 2})


def test_one_foot_unloaded_and_off_the_ground(step):
    step.state.sole_wrenches[1, :, 2] = np.array([0.8, 0.2]) * step.robot.weight
    step.feet_down[1, 1] = False
    assert changed_terms(step) == pytest.approx({"ground_force": E, "contact": 0})


def test_working_joints(step):
    robot, pendulum = step.robot, np.sqrt(step.robot.com_height / GRAVITY)
    step.state.joints.velocity[1], step.state.joints.effort[1] = -0.2 / pendulum, 50
    power = 15 * 50 * 0.2 / (robot.weight * robot.com_height)
    assert changed_terms(step) == pytest.approx({"stillness": E, "power": -power})


def test_a_joint_and_a_target_beyond_the_range(step):
    joint, drive = step.robot.joints[0], step.robot.drives["torsoYaw"]
    step.state.joints.position[1, 0] = joint.upper + 0.1
    step.action[1, 0] = action = (joint.lower - 1) / drive.action_scale
    assert changed_terms(step) == pytest.approx(
        {
            "stance": (1 + np.exp(-(joint.upper + 0.1) / np.sqrt(15) / 0.15)) / 2,
            "smoothness": action / np.sqrt(15),
            "joint_range": -0.15,
        }
    )


def test_the_total_is_the_weighted_mean_and_a_fall_earns_nothing(step):
    step.fell[1] = True
    weights = RewardWeights(**dict.fromkeys(vars(RewardWeights()), 0) | {"alive": 3, "power": 1})
    assert Reward(step.robot, weights)(step).total == pytest.approx([0.75, 0])


def test_moving_feet_earn_nothing_after_a_slight_push(step):
    step.state.soles.velocity[:, 0, 0] = 1.0
    step = dataclasses.replace(step, slight_push=np.array([True, False]))
    after_slight, after_hard = Reward(step.robot, RewardWeights())(step).total
    assert after_slight < 0.05 < 0.5 < after_hard
