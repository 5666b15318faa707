"""The estimator against the simulator's truth, through flight and slip."""

import dataclasses

import numpy as np
import pytest

from push_recovery.control.estimator import StateEstimator
from push_recovery.evaluation.results import TrialSpec
from push_recovery.evaluation.scenarios import scenario_named
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.trial import run_trial
from push_recovery.policy.model_file import Model
from push_recovery.robot.description import Mount
from push_recovery.robot.geometry import Pose
from push_recovery.simulation.closed_loop import ClosedLoop
from push_recovery.simulation.perturbation import Perturbation

from lab import Lab


class WatchedLoop(ClosedLoop):
    def __init__(self, model, scenario, foot_sensors):
        sensors = "raw" if foot_sensors else "raw_without_feet"
        super().__init__(model, "mujoco", scenario_named(scenario).perturbation, sensors)
        self.pairs = []

    def cycle(self):
        true = self.plant.state
        super().cycle()
        self.pairs.append((true, self.control.estimator.state))


@pytest.mark.parametrize("foot_sensors", [True, False])
@pytest.mark.parametrize(
    ("scenario", "impulse"), [("nominal", 280), ("slippery", 200), ("drop", 0)]
)
def test_the_estimate_follows_the_truth(model, scenario, impulse, foot_sensors):
    loop = WatchedLoop(model, scenario, foot_sensors)
    conditions = Subject.of(Model("valkyrie")).conditions(
        "mujoco", scenario, 1, 0.3 if scenario == "drop" else None
    )
    assert run_trial(loop, conditions, TrialSpec(impulse, 1, 0)).trial.outcome == "recovered"
    speeds = [np.linalg.norm(true.com_velocity) for true, _ in loop.pairs]
    errors = [np.linalg.norm(true.com_velocity - ours.com_velocity) for true, ours in loop.pairs]
    assert max(speeds) > 1.0
    assert max(errors) < 0.25
    assert np.mean(errors[-25:]) < 0.04
    loads = np.array([[state.sole_wrenches[:, 2] for state in pair] for pair in loop.pairs[-25:]])
    np.testing.assert_allclose(*loads.mean(axis=0), atol=0.05 * model.robot.weight)


@pytest.mark.parametrize("foot_sensors", [True, False])
def test_sensors_may_sit_anywhere(foot_sensors):
    model = Model("valkyrie")
    upside_down = Pose((0.1, -0.05, 0.3), (np.pi, 0.2, 1.0))
    feet = tuple(Mount(foot, Pose((0, 0, -0.02), (np.pi, 0, 0.5))) for foot in model.robot.feet)
    model.robot = dataclasses.replace(
        model.robot, imu=Mount("torso", upside_down), foot_mounts=feet
    )
    loop = WatchedLoop(model, "nominal", foot_sensors)
    conditions = Subject.of(model).conditions("mujoco", seed=1)
    assert run_trial(loop, conditions, TrialSpec(280, 1, 0)).trial.outcome == "recovered"
    for true, ours in loop.pairs:
        np.testing.assert_allclose(ours.pelvis.rotation, true.pelvis.rotation, atol=0.03)
        np.testing.assert_allclose(
            ours.pelvis.angular_velocity, true.pelvis.angular_velocity, atol=0.15
        )
        np.testing.assert_allclose(ours.com_velocity, true.com_velocity, atol=0.25)
    wrenches = np.array([[state.sole_wrenches for state in pair] for pair in loop.pairs[-25:]])
    np.testing.assert_allclose(
        *wrenches.mean(axis=0), atol=0.05 * model.robot.weight if not foot_sensors else 5
    )


def test_rotor_inertia_and_friction_are_not_taken_for_forces_on_the_feet():
    def phantom_force(known):
        model = Model("g1")
        lab = Lab(model, height=0.3)
        if not known:
            bare = Perturbation(armature=0.0, joint_friction=0.0).apply(model.robot)
            lab.loop.estimator = StateEstimator(bare, 0.02, foot_sensors=False)
        lab.grip(60)
        loads, own = [], lab.own_command
        for step in range(60):
            swing = 0.4 * np.sin(step / 3) * np.char.endswith(own.names, "knee_joint")
            lab.own_command = dataclasses.replace(own, position=own.position + swing)
            lab.run(0.02)
            loads.append(lab.loop.estimator.state.sole_wrenches[:, 2].sum())
        return np.mean(loads[10:])

    assert phantom_force(known=True) < 0.7 * phantom_force(known=False)
