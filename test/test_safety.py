"""The safety claims, end to end: with physics, noisy sensors and the estimator in the loop."""

import dataclasses

import numpy as np
import pytest

from push_recovery import ClosedLoop, ControlLoop
from push_recovery.evaluation.results import TrialSpec
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.trial import run_trial
from push_recovery.robot.geometry import Pose
from push_recovery.simulation.gantry import Gantry

from lab import Lab, frozen, imu_with, joints_with, load, modes

ROBOTS = pytest.mark.parametrize(
    ("name", "sensors"), [("g1", "raw"), ("valkyrie", "raw"), ("valkyrie", "raw_without_feet")]
)
BOTH = pytest.mark.parametrize("name", ["g1", "valkyrie"])
CALM = 1.5  # rad/s


def straight_legs(name):
    return dict.fromkeys(load(name).robot.joint_names, 0.0)


def enabled(lab, seconds=0.7):
    lab.run(seconds)
    assert lab.loop.enable() is None
    return lab


def hanging(name, **options):
    return Lab(load(name), height=0.15, **options)


# Off the ground, it keeps still.


@ROBOTS
@pytest.mark.parametrize("error", [0.9, 1.1])
def test_on_a_rope_it_ramps_from_straight_legs_and_holds_even_when_swung(name, sensors, error):
    lab = hanging(name, sensors=sensors, pose=straight_legs(name), link_mass=error)
    lab.spoil = joints_with(effort=lambda effort: effort * (2 - error))
    ticks = enabled(lab).run(2.0)
    lab.shove(0.6, 30)
    ticks += lab.run(2.0)
    assert modes(ticks) == {"ramping", "holding"}
    assert max(tick.joint_speed for tick in ticks[:100]) < CALM


@pytest.mark.parametrize("rate", [15, 60])
def test_in_someones_arms_or_on_a_stand_it_holds(rate):
    lab = hanging("g1")
    lab.grip(rate)
    ticks = enabled(lab).run(0.5)
    for step in range(100):
        lab.place += 0.008 * np.sin(step / 4)
        ticks += lab.run(0.02)
    assert modes(ticks) <= {"ramping", "holding"}


@ROBOTS
def test_with_its_toes_brushing_the_floor_it_holds(name, sensors):
    lab = enabled(Lab(load(name), height=0.01, sensors=sensors))
    lab.gantry.winch[2] -= 0.012
    lab.shove(0.4)
    ticks = lab.run(3.0)
    assert any(tick.feet_down for tick in ticks)
    assert modes(ticks) <= {"ramping", "holding"}


@ROBOTS
@pytest.mark.parametrize(("push", "winch"), [(0, 0.15), (0, 0.8), (1.5, 0.8)])
def test_picked_up_it_is_calm_within_half_a_second_and_balances_when_set_down(
    name, sensors, push, winch
):
    lab = Lab(load(name), sensors=sensors).balance()
    lab.shove(push)
    lab.run(0.3)
    gantry = Gantry(lab.plant)
    gantry.winch[2] -= 0.02
    gantry.speed = winch
    ticks = lab.run(0.3 / winch)
    gantry.speed = 0
    ticks += lab.run(2.0)
    off = max(index for index, tick in enumerate(ticks) if tick.feet_down or not index)
    assert max(tick.joint_speed for tick in ticks[off + 25 :]) < CALM
    assert lab.mode in ("ramping", "holding")
    if push:
        gantry.speed = -0.15
        lab.run(4.0)
        assert (lab.mode, lab.plant.fallen, gantry.tension) == ("active", False, 0)


@ROBOTS
def test_a_jump_in_mid_recovery_is_no_lift(name, sensors):
    lab = Lab(load(name), sensors=sensors).balance()
    lab.shove(3.3, 10)
    ticks = lab.run(2.5)
    assert sum(not tick.feet_down for tick in ticks) >= 3
    assert modes(ticks) == {"active"}


@pytest.mark.parametrize(
    "spec",
    [TrialSpec(280.0, 1, 8), TrialSpec(280.0, 3, 6), TrialSpec(560.0, 7, 3)],
    ids=["left foot pivots", "right foot pivots", "vaults over a straight leg"],
)
def test_a_recovery_that_looks_like_a_fault_is_not_interrupted(spec):
    model = load("valkyrie")
    loop = ClosedLoop(model, "gazebo", sensors="raw_without_feet")
    conditions = Subject.of(model).conditions(scenario="estimated-no-foot-sensors")
    assert run_trial(loop, conditions, spec).trial.outcome == "recovered"
    assert loop.controller.cause == "enabled"


# On the ground, it stays up.


def arms(name, share):
    locks = load(name).robot.locked
    return {joint: float(np.clip(share, lock.lower, lock.upper)) for joint, lock in locks.items()}


@ROBOTS
@pytest.mark.parametrize("pose", ["stance", "arms at zero", "arms raised", "straight knees"])
def test_enabled_while_standing_it_stays_up(name, sensors, pose):
    raised = {
        joint: -1.4
        for joint in load(name).robot.locked
        if "shoulderpitch" in joint.lower().replace("_", "")
    }
    poses = {
        "arms at zero": arms(name, 0),
        "arms raised": raised,
        "straight knees": straight_legs(name),
    }
    lab = Lab(load(name), sensors=sensors, pose=poses.get(pose))
    ticks = enabled(lab).run(5.0)
    assert (lab.mode, lab.plant.fallen) == ("active", False)
    assert "stopped" not in modes(ticks)
    if pose != "straight knees":  # which bear weight without a torque that could show it
        assert modes(ticks) == {"active"}
    assert (
        lab.controller.command.targets.items()
        >= {joint: lock.angle for joint, lock in load(name).robot.locked.items()}.items()
    )


def test_a_deep_squat_is_refused():
    bend = {"hip_pitch": -0.98, "knee": 1.8, "ankle_pitch": -0.82}
    pose = {
        f"{side}_{joint}_joint": angle
        for side in ("left", "right")
        for joint, angle in bend.items()
    }
    lab = Lab(load("g1"), pose=pose)
    lab.run(0.7)
    assert "too far to balance from" in lab.loop.enable()


def without(part):
    if part == "everything":
        return frozen()
    return lambda reading: dataclasses.replace(reading, **{part: {} if part == "joints" else None})


@pytest.mark.parametrize("part", ["imu", "joints", "foot_wrenches", "everything"])
def test_a_short_gap_is_ridden_through_and_counted_and_a_long_one_stops_it(part):
    lab = Lab(load("valkyrie")).balance()
    for seconds in (0.06, 0.16):
        lab.spoil = without(part)
        lab.run(seconds)
        lab.spoil = lambda reading: reading
        lab.run(1.5)
    assert (lab.mode, lab.plant.fallen, lab.controller.watchdog.gaps) == ("active", False, 2)
    lab.spoil = without(part)
    last = lab.run(0.22)[-1]
    assert last.mode == "stopped"
    assert not last.command.kp.any()


TIPPED = Pose(rpy=(1.0, 2.0, 0.5)).rotation
WILD = {
    "acceleration": imu_with(acceleration=lambda a: np.add(a, (160, 0, 0))),
    "a smaller acceleration": imu_with(acceleration=lambda a: np.add(a, (0, 14, 0))),
    "gyroscope": imu_with(angular_velocity=lambda w: w + 30),
    "orientation": imu_with(rotation=lambda r: TIPPED),
    "nan": imu_with(acceleration=lambda a: a * np.nan),
    "one angle": joints_with("nee", position=lambda q: q + 2.5),
    "all angles": joints_with(position=lambda q: q + 0.1),
    "zeros": joints_with(position=lambda q: 0.0, velocity=lambda v: 0.0, effort=lambda e: 0.0),
    "speeds": joints_with(velocity=lambda v: 40.0),
    "lesser speeds": joints_with(velocity=lambda v: 4.0),
    "efforts": joints_with(effort=lambda e: 500.0),
    "wrenches": lambda r: dataclasses.replace(r, foot_wrenches=np.full((2, 6), -9e4)),
}


@BOTH
def test_no_single_wild_sample_topples_it(name):
    lab = Lab(load(name)).balance()
    for kind, spoil in WILD.items():
        lab.spoil = spoil
        lab.run(0.02)
        lab.spoil = lambda reading: reading
        ticks = lab.run(1.2)
        assert (kind, modes(ticks), lab.plant.fallen) == (kind, {"active"}, False)


# Every way out damps.


def test_a_stop_commands_no_stiffness_and_the_angles_that_are_measured():
    lab = enabled(hanging("g1"))
    lab.run(0.5)
    command = lab.loop.stop()
    assert not command.kp.any()
    assert command.kd.all()
    last = lab.run(1.0)[-1]
    assert last.mode == "stopped"
    true = dict(zip(lab.robot.joint_names, lab.plant.state.joints.position, strict=True))
    assert last.command.targets == pytest.approx(true, abs=0.03)


def test_an_exception_anywhere_ends_in_damping(monkeypatch):
    lab = Lab(load("g1")).balance()
    monkeypatch.setattr(lab.loop.estimator, "estimate", lambda _: 1 / 0)
    (tick,) = lab.run(0.02)
    assert (tick.mode, tick.command.kp.max()) == ("stopped", 0)
    assert "ZeroDivisionError" in lab.controller.cause


def test_part_strength_scales_the_gains_but_not_the_damping_of_a_stop():
    model = load("g1")
    lab = enabled(hanging("g1", loop=ControlLoop(model, torque_scale=0.3)))
    last = lab.run(1.0)[-1]
    assert last.mode == "holding"
    np.testing.assert_allclose(last.command.kp[:15], 0.3 * model.robot.kp)
    np.testing.assert_allclose(lab.loop.stop().kd[:15], model.robot.kd)
