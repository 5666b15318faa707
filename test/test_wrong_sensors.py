"""Wrong sensors are named, with physics and the estimator in the loop."""

import dataclasses

import numpy as np
import pytest

from push_recovery import JointCommand
from push_recovery.robot.geometry import GRAVITY, Pose

from lab import Lab, frozen, imu_with, joints_with, load

DEGREES = 180 / np.pi

AT_REST = {
    "accelerometer in g": (imu_with(acceleration=lambda a: a / GRAVITY), "not in g"),
    "accelerometer in mg": (imu_with(acceleration=lambda a: a * 102), "units"),
    "gravity removed": (imu_with(acceleration=lambda a: a - (0, 0, GRAVITY)), "includes gravity"),
    "z negated": (imu_with(acceleration=lambda a: a * (1, 1, -1)), "wrong way up"),
    "orientation unset": (imu_with(rotation=lambda r: np.eye(3)), "unset"),
    "quaternion's order": (imu_with(rotation=lambda r: r @ np.diag([1, -1, -1])), "wrong way up"),
    "orientation a quarter turn off": (
        imu_with(rotation=lambda r: r @ Pose(rpy=(1.57, 0, 0)).rotation),
        "disagree",
    ),
    "gyroscope in deg/s": (imu_with(angular_velocity=lambda w: w * DEGREES), "deg/s"),
    "gyroscope unreported": (imu_with(angular_velocity=lambda w: 0 * w), "gyroscope"),
    "frozen IMU": (None, "frozen"),
    "angles in degrees": (joints_with(position=lambda q: q * DEGREES), "degrees"),
    "knee flipped": (joints_with("left_knee", position=lambda q: -q), "left_knee_joint reads -0."),
    "hip flipped": (joints_with("left_hip_pitch", position=lambda q: -q), "left sole"),
    "speeds in deg/s": (joints_with(velocity=lambda v: v * DEGREES), "deg/s"),
    "speeds unreported": (joints_with(velocity=lambda v: np.nan), "no finite velocity"),
    "speeds at zero": (joints_with(velocity=lambda v: 0.0), "velocity"),
    "efforts at zero": (joints_with(effort=lambda e: 0.0), "effort"),
    "efforts flipped": (joints_with(effort=lambda e: -e), "sign"),
}


def whole_imu_frozen():
    return imu_with(rotation=frozen(), angular_velocity=frozen(), acceleration=frozen())


@pytest.mark.parametrize("fault", AT_REST)
def test_what_shows_at_rest_refuses_enable_with_its_cause(fault):
    lab, (spoil, words) = Lab(load("g1")), AT_REST[fault]
    lab.spoil = spoil or whole_imu_frozen()
    assert not lab.run(0.7)[-1].command
    assert words in lab.loop.enable()


@pytest.mark.parametrize(
    ("height", "change", "words"),
    [
        (0, lambda w: -w, "sign"),
        (0, lambda w: w / 1000, "units"),
        (0.15, lambda w: w + 500, "zero"),
    ],
)
def test_wrong_foot_sensors_refuse_enable(height, change, words):
    lab = Lab(load("valkyrie"), height=height)
    lab.spoil = lambda r: dataclasses.replace(r, foot_wrenches=change(r.foot_wrenches))
    lab.run(0.7)
    assert words in lab.loop.enable()


def negated(value):
    return -value


IN_MOTION = {
    "frozen IMU": (whole_imu_frozen, "frozen"),
    "frozen orientation": (lambda: imu_with(rotation=frozen()), "frozen"),
    "frozen accelerometer": (lambda: imu_with(acceleration=frozen()), "frozen"),
    "accelerometer in g": (lambda: imu_with(acceleration=lambda a: a / GRAVITY), "not in g"),
    "gyroscope in deg/s": (lambda: imu_with(angular_velocity=lambda w: w * DEGREES), "deg/s"),
    "gyroscope flipped": (
        lambda: imu_with(angular_velocity=lambda w: w * (1, -1, 1)),
        "gyroscope's y",
    ),
    "frozen knee": (
        lambda: joints_with("left_knee", position=frozen(), velocity=frozen(), effort=frozen()),
        "left_knee",
    ),
    "frozen angle": (lambda: joints_with("left_knee", position=frozen()), "left_knee"),
    "speed flipped": (lambda: joints_with("left_knee", velocity=negated), "left_knee"),
    "hip roll flipped": (
        lambda: joints_with("left_hip_roll", position=negated, velocity=negated, effort=negated),
        "left_hip_roll",
    ),
    "waist flipped": (
        lambda: joints_with("waist_pitch", position=negated, velocity=negated, effort=negated),
        "waist_pitch",
    ),
}


@pytest.mark.parametrize("fault", IN_MOTION)
def test_what_shows_in_motion_stops_it_with_its_cause_before_it_is_on_the_floor(fault):
    lab, (make, words) = Lab(load("g1")).balance(), IN_MOTION[fault]
    lab.spoil = make()
    lab.shove(0.9, 20)
    while lab.mode != "stopped" and lab.plant.now < 2500:
        lab.run(0.02)
    assert words in lab.controller.cause
    assert not lab.plant.fallen


@pytest.mark.parametrize("direction", [20, 200, 290])
def test_a_flipped_waist_is_named_before_a_fall(direction):
    lab = Lab(load("g1")).balance()
    lab.spoil = IN_MOTION["waist flipped"][0]()
    lab.shove(0.9, direction)
    while lab.mode != "stopped" and not lab.plant.fallen and lab.plant.now < 2500:
        lab.run(0.02)
    assert "waist_pitch" in lab.controller.cause


def mounted_backwards(lab, joint):
    """The motor's whole convention is reversed: what it reports, and what it is told."""
    lab.spoil = joints_with(joint, position=negated, velocity=negated, effort=negated)

    def relay(command):
        signs = np.array([-1 if name == joint else 1 for name in command.names])
        lower, upper = np.array([lab.robot.ranges[name] for name in command.names]).T
        return JointCommand(
            command.names,
            np.clip(signs * command.position, lower, upper),
            command.kp,
            command.kd,
        )

    lab.relay = relay


@pytest.mark.parametrize(("side", "direction"), [("left", 70), ("right", -70)])
def test_a_motor_that_is_mounted_backwards_is_named(side, direction):
    lab, joint = Lab(load("g1")), f"{side}_ankle_roll_joint"
    mounted_backwards(lab, joint)
    lab.controller.enable(ramp=False)
    lab.run(1.0)
    lab.shove(1.2, direction)
    while lab.mode != "stopped" and lab.plant.now < 4000:
        lab.run(0.02)
    assert joint in lab.controller.cause
    assert not lab.plant.fallen
