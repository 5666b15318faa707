"""The estimator against the simulator's truth, through flight and slip."""

import numpy as np
import pytest

from push_recovery.evaluation.evaluate import conditions_for
from push_recovery.evaluation.results import Ticket
from push_recovery.evaluation.trial import run_trial
from push_recovery.policy.estimator import Estimator
from push_recovery.policy.model_file import Model
from push_recovery.simulation.sensors import Imu, SensorErrors

from support import DirectLoop


class EstimatingLoop(DirectLoop):
    def __init__(self, model, scenario, foot_sensors):
        super().__init__(model, "mujoco", scenario)
        self.estimator, self.foot_sensors, self.pairs = Estimator(model.robot), foot_sensors, []

    def reset(self, start, rng):
        super().reset(start, rng)
        self.estimator.reset()
        self.imu, self.errors = Imu(0.02), SensorErrors(self.plant.robot, rng)

    def sense(self):
        true = self.plant.state
        imu = self.errors.imu(self.imu.read(true.pelvis))
        wrenches = self.errors.wrenches(true.sole_wrenches) if self.foot_sensors else None
        self.estimator.integrate(imu, 0.02)
        estimate = self.estimator.estimate(self.errors.joints(true.joints), imu, wrenches, 0.02)
        self.pairs.append((true, estimate))
        return estimate


@pytest.mark.parametrize("foot_sensors", [True, False])
@pytest.mark.parametrize(
    ("scenario", "impulse"), [("nominal", 280), ("slippery", 200), ("drop", 0)]
)
def test_the_estimate_follows_the_truth(model, scenario, impulse, foot_sensors):
    loop = EstimatingLoop(model, scenario, foot_sensors)
    conditions = conditions_for(
        Model("valkyrie"), "mujoco", scenario, 1, 0.3 if scenario == "drop" else None
    )
    assert run_trial(loop, conditions, Ticket(impulse, 1, 0)).trial.outcome == "recovered"
    speeds = [np.linalg.norm(true.com_velocity) for true, _ in loop.pairs]
    errors = [np.linalg.norm(true.com_velocity - ours.com_velocity) for true, ours in loop.pairs]
    assert max(speeds) > 1.0
    assert max(errors) < 0.25
    assert np.mean(errors[-25:]) < 0.04
    loads = np.array([[state.sole_wrenches[:, 2] for state in pair] for pair in loop.pairs[-25:]])
    np.testing.assert_allclose(*loads.mean(axis=0), atol=0.05 * model.robot.weight)
