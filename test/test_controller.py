"""The safety states and the control synchroniser, without ROS."""

import dataclasses

import numpy as np
import pytest

from push_recovery.control.controller import Controller, Mode
from push_recovery.control.synchroniser import InputSynchroniser
from push_recovery.evaluation.results import TrialSpec
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.trial import run_trial
from push_recovery.policy.model_file import Model
from push_recovery.robot.state import JointState, standing_state
from push_recovery.simulation.interface import Start

from support import loop_in

MS = 1_000_000


@pytest.fixture
def standing(model):
    robot = model.robot
    return standing_state(robot), dict(zip(robot.joint_names, robot.stance, strict=True))


def test_the_ramp_is_slow_and_brings_locked_joints_along(model, standing):
    state, measured = standing
    hanging = dataclasses.replace(state, sole_wrenches=np.zeros((2, 6)))
    measured |= {"leftKneePitch": 0.1, "leftElbowPitch": 0.2}
    controller = Controller(model, ramp_speed=0.5)
    assert not controller.update(hanging, measured)
    controller.enable()
    path = [controller.update(hanging, measured) for _ in range(150)]
    table = np.array([list(targets.values()) for targets in path])
    assert path[0]["leftKneePitch"] == pytest.approx(0.1, abs=0.011)
    assert path[0]["leftElbowPitch"] <= 0.12  # measured beyond its range
    assert np.abs(np.diff(table, axis=0)).max() <= 0.5 / 50 + 1e-12
    assert (path[-1]["leftKneePitch"], path[-1]["leftElbowPitch"]) == (0.8, -0.8)
    assert controller.mode is Mode.HOLDING


@pytest.mark.parametrize("fault", [RuntimeError("broken"), np.full((1, 15), np.nan)])
def test_an_inference_failure_stops_it(model, standing, monkeypatch, fault):
    def act(_):
        if isinstance(fault, Exception):
            raise fault
        return fault

    monkeypatch.setattr(model, "act", act)
    controller = Controller(model)
    controller.enable()
    answers = [controller.update(*standing) for _ in range(8)]
    assert answers[-1] == standing[1]
    assert controller.mode is Mode.STOPPED
    assert "inference failed" in controller.cause


def test_no_state_however_wild_gives_a_target_out_of_range_or_one_that_pulls(model, standing):
    rng, controller, robot = np.random.default_rng(0), Controller(model), model.robot
    for scale in np.logspace(-2, 5, 200):
        controller.reset()
        controller.enable(ramp=bool(rng.integers(2)))
        controller.update(*standing)
        joints = JointState(robot.stance + rng.normal(0, scale, 15), *rng.normal(0, scale, (2, 15)))
        state = dataclasses.replace(
            standing[0], joints=joints, com_velocity=rng.normal(0, scale, 3)
        )
        measured = dict(zip(robot.joint_names, joints.position, strict=True))
        for _ in range(12):
            targets = controller.update(state, measured)
            if controller.running:
                values = np.array([targets[name] for name in robot.joint_names])
                assert (np.clip(values, *robot.joint_range) == values).all()
            else:
                assert targets in ({}, measured)


def test_a_nan_angle_never_reaches_the_caller(model, standing):
    (state, measured), controller = standing, Controller(model)
    controller.enable()
    first = controller.update(state, measured)
    answers = [controller.update(state, measured | {"torsoYaw": np.nan}) for _ in range(12)]
    assert (answers[0], answers[-1], controller.mode) == (first, {}, Mode.STOPPED)
    assert np.isfinite(controller.command.position).all()


def test_free_fall_is_not_taken_for_being_lifted(model):
    loop = loop_in(model, scenario="drop")
    run_trial(
        loop,
        Subject.of(Model("valkyrie")).conditions("mujoco", "drop", height=0.3),
        TrialSpec(0, 0, 0),
    )
    assert loop.controller.cause == "enabled"


def test_unpushed_it_stands_still_in_gazebo(model):
    loop = loop_in(model, "gazebo")
    loop.reset(Start.upright(loop.plant.world, model.robot.stance), None)
    states = [loop.cycle() or loop.plant.state for _ in range(300)][100:]
    assert np.linalg.norm(states[-1].com_position - states[0].com_position) < 0.01
    assert np.sqrt(np.mean([state.joints.velocity**2 for state in states])) < 0.02


@pytest.mark.parametrize("rate", [50, 62.5, 100, 333, 500, 1000])
@pytest.mark.parametrize("phase", [0, 7])
def test_the_control_rate_is_kept_at_any_jittery_joint_rate(rate, phase):
    synchroniser, acted = InputSynchroniser(20 * MS, 45 * MS), 0
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, int(10 * rate))
    for stamp in (np.arange(len(jitter)) * 1000 / rate + 1000 + phase + jitter) * MS:
        synchroniser.note_joints(["knee"], int(stamp))
        if synchroniser.due:
            synchroniser.mark_acted()
            acted += 1
    assert acted == pytest.approx(500, abs=2)


def test_it_waits_only_for_inputs_that_are_about_to_come():
    synchroniser = InputSynchroniser(20 * MS, 45 * MS)
    for name, stamps in {"fast": (32, 37), "in_step": (0, 20)}.items():
        for stamp in stamps:
            synchroniser.note([name], stamp * MS)
    synchroniser.note_joints(["knee"], 40 * MS)
    assert synchroniser.complete(["knee", "fast"])
    assert not synchroniser.complete(["in_step"])
    assert not synchroniser.stale(["fast", "in_step"])


def test_a_reset_after_a_single_period_is_still_a_jump_back():
    synchroniser = InputSynchroniser(20 * MS, 0)
    assert [synchroniser.note_joints(["knee"], stamp * MS) for stamp in (20, 40, 20)] == [
        0,
        0,
        -20 * MS,
    ]
    assert synchroniser.due
