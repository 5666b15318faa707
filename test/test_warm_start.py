"""Runs that start from a model file."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
import yaml

from push_recovery.errors import UserError
from push_recovery.policy.model_file import Model
from push_recovery.policy.observation import normalisation, value_names
from push_recovery.training.settings import Pushes
from push_recovery.training.train import CRITIC_HEAD_START, train
from push_recovery.training.warm_start import last_settings

from support import TINY, progress


def tiny_for(name):
    settings = last_settings(Model(name))
    learning = dataclasses.replace(settings.learning, environments=32, rollout_steps=8)
    return dataclasses.replace(settings, learning=learning)


@pytest.mark.parametrize("name", ["g1", "valkyrie_paper"])
def test_a_run_starts_from_a_models_actor_and_remembers_its_history(tmp_path, name):
    parent = Model(name)
    child = Model(train(tmp_path, samples=1, settings=tiny_for(name), start_from=name))
    observations = np.array([probe.observation for probe in parent.info.probes])
    np.testing.assert_allclose(child.act(observations), parent.act(observations), atol=1e-5)
    assert child.robot == parent.robot
    assert child.info.training["parent"] == parent.info.training


def test_a_run_starts_from_a_model_with_joints_added_or_locked(tmp_path, robot):
    parent, urdf = Model("valkyrie"), Path(__file__).parents[1] / "urdf"
    changed = yaml.safe_load((urdf / "valkyrie.yaml").read_text())
    changed["urdf"] = str(urdf / "valkyrie.urdf")
    del changed["drives"]["torsoYaw"]
    for side in ("left", "right"):
        drive = {"stance": 0, "kp": 200, "kd": 5, "action_scale": 0.3}
        changed["drives"][f"{side}ShoulderPitch"] = drive
    (tmp_path / "robot.yaml").write_text(yaml.safe_dump(changed))
    options = {"samples": 1, "settings": tiny_for("valkyrie"), "start_from": "valkyrie"}
    child = Model(train(tmp_path / "run", tmp_path / "robot.yaml", **options))

    def actions(model, offsets):
        terms = model.info.observation
        observation = normalisation(model.robot, terms)[0]
        observation += [offsets.get(name, 0.0) for name in value_names(model.robot, terms)]
        return dict(zip(model.robot.joint_names, model.act(observation[None])[0], strict=True))

    offsets = {"com_velocity.y": 0.5, "joint_position.leftKneePitch": 0.2}
    before = actions(parent, offsets)
    after = actions(child, offsets | {"joint_velocity.leftShoulderPitch": 3.0})
    assert abs(before.pop("torsoYaw")) > 0.01
    expected = before | {"leftShoulderPitch": 0, "rightShoulderPitch": 0}
    assert after == pytest.approx(expected, abs=2e-3)


def test_a_run_from_a_model_takes_up_its_push_levels(tmp_path):
    hard = dataclasses.replace(TINY, pushes=Pushes(survival=0.01, level_step=1.0, max_seconds=0.1))
    first = train(tmp_path / "a", samples=1024, settings=hard)
    reached = progress(tmp_path / "a")[-1]["mean_level"]
    train(tmp_path / "b", samples=1, settings=TINY, start_from=first)
    assert progress(tmp_path / "b")[0]["mean_level"] == pytest.approx(reached, rel=0.02)
    assert reached > 300


def test_the_actor_learns_once_a_new_critic_has_had_its_head_start(tmp_path):
    train(
        tmp_path,
        samples=256 * (CRITIC_HEAD_START + 3),
        settings=tiny_for("valkyrie"),
        start_from="valkyrie",
    )
    steps = [row["kl"] for row in progress(tmp_path)]
    assert max(steps[:CRITIC_HEAD_START]) == 0 < max(steps)


def test_a_model_that_does_not_fit_is_refused_before_anything_is_written(tmp_path, statue):
    for robot, model, message in [
        ("g1", "valkyrie", "other joints"),
        (None, statue, "not the"),
    ]:
        with pytest.raises(UserError, match=message):
            train(tmp_path, robot, samples=1, settings=TINY, start_from=model)
    assert not (tmp_path / "checkpoint.pt").exists()


def test_resuming_takes_only_the_model_that_the_run_started_from(tmp_path):
    train(tmp_path, samples=1, settings=tiny_for("valkyrie"), start_from="valkyrie")
    train(tmp_path, samples=512, start_from="valkyrie", resume=True)
    with pytest.raises(UserError, match="did not start from g1"):
        train(tmp_path, samples=1024, start_from="g1", resume=True)
