"""Velocity commands, the guard and the relay, with physics and the estimator in the loop."""

import dataclasses

import numpy as np
import pytest

from push_recovery import ClosedLoop, Controller, Model, UserError
from push_recovery.control.controller import Mode
from push_recovery.control.support import Support
from push_recovery.control.trigger import FallDetector
from push_recovery.evaluation.scenarios import scenario_named
from push_recovery.robot.geometry import Pose
from push_recovery.robot.state import JointState, standing_state

from policies import POSE, stiff_command, stiff_g1

HARDWARE = scenario_named("hardware")
ELBOW, KNEE = "left_elbow_joint", "left_knee_joint"


@pytest.fixture(scope="module")
def stiff(tmp_path_factory):
    return stiff_g1(tmp_path_factory.mktemp("stiff"))


@pytest.fixture(scope="module")
def g1():
    return Model("g1")


def on_hardware(model, **driving):
    return ClosedLoop(model, "mujoco", HARDWARE.perturbation, HARDWARE.sensors, **driving)


def run(loop, seconds, each=lambda: None):
    for _ in range(round(50 * seconds)):
        each()
        loop.cycle()


def knee_kp(loop):
    command = loop.controller.command
    return command.kp[command.names.index(KNEE)]


def test_a_velocity_command_is_clipped_reaches_past_a_range_and_expires(stiff):
    loop = on_hardware(stiff)
    run(loop, 1, lambda: loop.steer(7.0))
    assert loop.controller.command.targets[ELBOW] == pytest.approx(0.6 + 2 * 1.0)
    assert stiff.robot.ranges[ELBOW][1] < 2.6
    run(loop, 0.44)
    assert loop.controller.command.targets[ELBOW] == pytest.approx(2.6)
    run(loop, 0.08)
    assert loop.controller.command.targets[ELBOW] == pytest.approx(0.6)
    run(loop, 0.1, lambda: (loop.steer(1.0), loop.steer(np.nan)))
    assert loop.controller.command.targets[ELBOW] == pytest.approx(0.6)
    assert loop.controller.mode is Mode.ACTIVE


@pytest.mark.parametrize("simulator", ["mujoco", "gazebo"])
def test_a_wrist_with_much_damping_keeps_it_and_does_not_shake(stiff, simulator):
    plant = ClosedLoop(stiff, simulator).plant
    wrist = stiff.robot.joint_names.index("left_wrist_roll_joint")
    plant.simulator.step(stiff.robot.command(stiff.robot.stance + np.eye(29)[wrist]), 250)
    # With kp 40 and kd 10, the time constant is 0.25 s.
    assert plant.simulator.joints().position[wrist] == pytest.approx(1 - np.exp(-1), abs=0.03)
    assert np.abs(plant.simulator.joints().velocity).max() < 2


@pytest.mark.parametrize("direction", [20, 110, 200])
def test_the_guard_saves_a_robot_that_falls_alone(stiff, g1, direction):
    alone, guarded = on_hardware(stiff), on_hardware(stiff, guard=g1, hand_back=False)
    for loop in (alone, guarded):
        run(loop, 1)
        assert (loop.driver.guarding, knee_kp(loop)) == (False, 600)
        loop.push(50, direction)
        run(loop, 0.12)
    assert "the guard drives, since the robot was pushed" in guarded.controller.cause
    assert knee_kp(guarded) == g1.robot.drives[KNEE].kp
    assert guarded.driver.hand_back() == "the robot is not at rest yet"
    run(alone, 2)
    run(guarded, 4)
    assert (alone.plant.fallen, guarded.plant.fallen) == (True, False)
    assert guarded.controller.command.targets[ELBOW] == pytest.approx(POSE[ELBOW], abs=0.15)
    assert guarded.driver.guarding
    assert guarded.driver.hand_back() is None
    guarded.cycle()
    assert knee_kp(guarded) == 600


def test_it_hands_back_by_itself_once_the_robot_is_at_rest(g1):
    loop = on_hardware(g1, guard=g1)
    run(loop, 1)
    loop.push(50, 70)
    run(loop, 0.5)
    assert loop.driver.guarding
    run(loop, 4)
    assert (loop.driver.guarding, loop.driver.guard.takeovers, loop.plant.fallen) == (
        False,
        1,
        False,
    )


def test_a_slow_push_is_seen_by_the_capture_point_and_a_nudge_not_at_all(stiff, g1):
    loop = on_hardware(stiff, guard=g1, hand_back=False)
    run(loop, 1)
    loop.push(4, 0)
    run(loop, 1)
    assert not loop.driver.guarding
    loop.push(25, 180, seconds=1.0)
    run(loop, 4)
    assert "losing its balance" in loop.controller.cause
    assert not loop.plant.fallen


def test_the_detector_measures_the_velocity_that_the_feet_cannot_explain(g1):
    robot, state = g1.robot, standing_state(g1.robot)
    over_soles = np.r_[state.soles.position[:, :2].mean(axis=0), robot.com_height]

    def level(acceleration, periods):
        detector = FallDetector(robot, 0.02)
        for step in range(6):
            velocity = np.array([acceleration * 0.02 * periods * step, 0, 0])
            moving = dataclasses.replace(state, com_position=over_soles, com_velocity=velocity)
            detector.update(moving, periods)
        return detector.levels[0] * 0.11 * robot.pendulum_speed

    by_ankles = 9.81 * 0.085 / robot.com_height  # with the centre of pressure at the heel
    assert level(0.99 * by_ankles, periods=1) == level(0.99 * by_ankles, periods=5) == 0
    assert level(by_ankles + 2, periods=1) == pytest.approx(2 * 0.1, rel=0.01)


def test_a_policy_that_fails_is_caught_and_not_handed_back_to(g1):
    class Failing:
        steps = 0

        def reset(self):
            pass

        def act(self, state):
            self.steps += 1
            return stiff_command() if self.steps < 30 else 1 / 0

    loop = on_hardware(g1, policy=Failing(), guard=g1)
    run(loop, 3)
    assert "the controller failed: division by zero" in loop.controller.cause
    assert (loop.controller.mode, loop.plant.fallen) == (Mode.ACTIVE, False)


def relaying(g1):
    loop = on_hardware(g1, relay=True)
    run(loop, 1, lambda: loop.controller.relay(stiff_command()))
    assert loop.driver.relaying
    return loop


def test_a_programs_command_passes_unchanged_even_past_a_range(g1):
    sent = stiff_command()
    sent.position[sent.names.index(ELBOW)] = 5.0
    passed = relaying(g1).controller.relay(sent)
    assert passed.targets == sent.targets
    assert dict(zip(passed.names, passed.kd, strict=True)) == dict(
        zip(sent.names, sent.kd, strict=True)
    )


@pytest.mark.parametrize("fault", ["it is silent", "not finite", "leaves out"])
def test_a_program_that_dies_or_sends_nonsense_is_caught_until_told(g1, fault):
    loop, good = relaying(g1), stiff_command()
    bad = {
        "not finite": dataclasses.replace(good, position=good.position * np.nan),
        "leaves out": dataclasses.replace(good, names=["other", *good.names[1:]]),
    }.get(fault)
    if bad:
        assert loop.controller.relay(bad) is None
    run(loop, 0.14)
    assert fault in loop.controller.cause
    loop.push(50, 90)
    run(loop, 4)
    assert not loop.plant.fallen
    assert "not ready" in loop.driver.hand_back()
    run(loop, 0.2, lambda: loop.controller.relay(good))
    assert loop.controller.relay(good) is None
    assert loop.driver.hand_back() is None
    assert loop.controller.relay(good).targets == good.targets


def test_a_programs_damping_is_not_overruled(g1):
    loop, good = relaying(g1), stiff_command()
    assert not loop.controller.relay(dataclasses.replace(good, kp=0 * good.kp)).kp.any()
    assert loop.controller.relay(good) is None
    assert loop.controller.mode is Mode.STOPPED


def test_nothing_is_relayed_before_enable(g1):
    controller = Controller(g1, relay=True)
    assert (controller.relay(stiff_command()), controller.command) == (None, None)


def test_a_walker_on_straight_legs_is_not_taken_to_be_lifted(stiff):
    def lifted(angles, tilt=0.0):
        support, joints = Support(stiff.robot, 0.02), JointState(angles, 0 * angles, 0 * angles)
        for _ in range(20):
            state = standing_state(stiff.robot)
            state.soles.rotation[:] = Pose(rpy=(0, tilt, 0)).rotation
            support.update(
                dataclasses.replace(state, joints=joints, sole_wrenches=np.zeros((2, 6)))
            )
        return support.lifted

    bent, straight = stiff.robot.stance, 0.15 * stiff.robot.stance
    assert (lifted(bent), lifted(straight), lifted(straight, tilt=0.1)) == (True, False, True)


def test_a_guard_for_another_robot_or_rate_is_refused(stiff, g1, model, tmp_path):
    with pytest.raises(UserError, match="another robot"):
        Controller(stiff, guard=model)
    with pytest.raises(UserError, match="at 50 Hz, and the controller at 100 Hz"):
        Controller(stiff_g1(tmp_path, control_rate=100), guard=g1)
