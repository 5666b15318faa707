"""What `train` says of its model at the end."""

import numpy as np

from push_recovery.commands.train import describe
from push_recovery.evaluation.diagnosis import Diagnosis, diagnose, recoveries
from push_recovery.evaluation.results import Estimate
from push_recovery.policy.model_file import Model
from push_recovery.simulation.perturbation import Perturbation


def test_the_estimate_is_near_the_rating_in_gazebo(model):
    found, (rating, *_) = diagnose(model), model.info.ratings
    assert 0.85 < found.pelvis.impulse / rating.impulse < 1.2
    assert 0.25 < found.torso.impulse / found.pelvis.impulse < 0.7
    assert found.falls["nothing"] > 2 * min(found.falls["torque"], found.falls["speed"])
    assert f"{found.pelvis.impulse:g} N·s" in describe(found)
    assert f"Its limit is {found.limit}." in describe(found)


def test_each_change_reaches_the_physics(model):
    halved = np.where(np.eye(4), 0.3, 1.0)
    _, torque, speed, friction = halved
    changed = Perturbation(friction=friction**2, strength=torque)
    outcomes = recoveries(model, np.full(4, 480.0), np.full(4, 1.0), None, changed, speed)
    assert outcomes.tolist() == [True, False, False, False]


def test_a_filtered_model_is_run_at_its_own_rates():
    outcomes = recoveries(Model("valkyrie_paper"), np.array([60.0, 600]), np.full(2, np.pi / 2))
    assert outcomes.tolist() == [True, False]


def test_a_small_difference_is_not_called_the_limit():
    estimate = Estimate(100, 90, 110, "back")
    found = Diagnosis(estimate, estimate, {"nothing": 4, "torque": 2, "speed": 4, "friction": 5})
    assert "the training so far" in describe(found)
