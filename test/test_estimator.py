"""The estimator against the simulator's truth, through flight and slip."""

import numpy as np
import pytest

from push_recovery.evaluation.results import TrialSpec
from push_recovery.evaluation.scenarios import scenario_named
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.trial import run_trial
from push_recovery.policy.model_file import Model
from push_recovery.simulation.closed_loop import ClosedLoop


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
