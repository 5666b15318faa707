"""Training runs, as users start, stop and resume them."""

import csv
import os
import signal

import numpy as np
import pytest
import torch
import yaml

from push_recovery.errors import UserError
from push_recovery.evaluation.evaluate import weights_digest
from push_recovery.files import read_yaml, write_atomically
from push_recovery.policy.model_file import Model
from push_recovery.records import to_plain
from push_recovery.robot.state import standing_state
from push_recovery.training.learner import Learner
from push_recovery.training.reward import Reward, Step
from push_recovery.training.run_folder import RunFolder
from push_recovery.training.settings import Learning, Pushes, RewardWeights, Settings
from push_recovery.training.task import Task
from push_recovery.training.train import CRITIC_HEAD_START, train

from support import assert_refused, cli, start_cli, twice, wait_until

TINY = Settings(learning=Learning(environments=32, rollout_steps=8))


def progress(folder):
    with (folder / "progress.csv").open() as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def test_a_short_run_learns_to_fall_less(tmp_path):
    settings = Settings(learning=Learning(environments=256))
    rows = progress(train(tmp_path, samples=400_000, settings=settings).parent)
    falls = [row["fall_share"] for row in rows]
    assert np.mean(falls[-8:]) < 0.6 * np.mean(falls[4:12])
    assert {"seconds", "samples", "reward_pose", "reward_power"} <= rows[0].keys()
    assert read_yaml(tmp_path / "settings.yaml", Settings) == settings
    assert (tmp_path / "progress.png").exists()
    assert list((tmp_path / "tensorboard").iterdir())


def test_the_seed_decides_the_weights(tmp_path):
    models = [
        train(tmp_path / str(n), samples=2000, seed=seed, settings=TINY)
        for n, seed in enumerate((1, 1, 2))
    ]
    first, again, other = (weights_digest(Model(path)) for path in models)
    assert first == again != other


def test_a_run_is_never_overwritten_and_resumes_where_it_was(tmp_path):
    before = train(tmp_path, samples=1024, settings=TINY).read_bytes()
    for options, message in [
        ({}, "holds a run"),
        ({"resume": True, "seed": 5}, "cannot change"),
        ({"resume": True, "samples": 1024}, "already has"),
        ({"resume": True, "settings": Settings(observation=("pelvis_up",))}, "must keep"),
    ]:
        with pytest.raises(UserError, match=message):
            train(tmp_path, **{"samples": 2048} | options)
    assert (tmp_path / "policy.onnx").read_bytes() == before
    train(tmp_path, samples=2048, resume=True)
    assert [row["samples"] for row in progress(tmp_path)] == list(range(256, 2049, 256))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_cut_short_can_be_resumed(tmp_path, number):
    config, out = tmp_path / "tiny.yaml", tmp_path / "my run é"
    config.write_text(yaml.safe_dump(to_plain(TINY)))
    process = start_cli("train", "--minutes", 10, "--out", out, "--config", config)
    wait_until((out / "tensorboard").exists)
    os.killpg(process.pid, number)
    assert "Traceback" not in process.communicate()[0]
    assert (out / "policy.onnx").exists() == (number == signal.SIGINT)
    run, _, rows = RunFolder(out).load()
    train(out, samples=run.stages[0].samples + 1, resume=True)
    assert len(progress(out)) == len(rows) + 1


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "checkpoint.pt"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        write_atomically(path, "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"format": 1, "run": Payload()}, tmp_path / "checkpoint.pt")
    with pytest.raises(UserError, match="damaged"):
        train(tmp_path, samples=1, resume=True)
    assert not (tmp_path / "ran").exists()


def test_a_diverged_simulation_is_counted_and_never_reaches_the_weights(
    robot, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    learner = Learner(robot, TINY, seed=0)
    learner.learn(0.0)
    learner.task.physics.batch.bind("qvel")[:2, 7] = np.nan, 1e9
    assert learner.learn(0.0)["diverged"] == 2
    assert learner.learn(0.0)["diverged"] == 0
    assert all(
        each.isfinite().all()
        for each in (*learner.actor.parameters(), *learner.critic.parameters())
    )


def test_push_levels_rise_with_survival_and_fall_with_falls(robot):
    task = Task(robot, Settings(), np.random.default_rng(0))
    pushes, everyone = task.pushes, np.ones(task.physics.count, dtype=bool)
    pushes.plan(np.flatnonzero(everyone), everyone)
    first = pushes.levels.copy()
    pushes.score(everyone, fell=~everyone)
    raised = pushes.levels.copy()
    pushes.score(everyone, fell=everyone)
    assert (raised > first).all()
    assert (pushes.levels < raised).all()


def test_each_kind_of_push_finds_its_own_limit(robot):
    task = Task(robot, Settings(pushes=Pushes(variety=0.5)), np.random.default_rng(0))
    pushes, everyone = task.pushes, np.ones(task.physics.count, dtype=bool)
    pushes.plan(np.flatnonzero(everyone), everyone)
    levels, shares = pushes.levels.sum(), pushes.shares.sum(axis=1)
    pushes.score(everyone, fell=pushes.preview()[:, 4] > 0)  # from every push on the torso
    assert pushes.levels.sum() > levels
    assert np.sign(pushes.shares.sum(axis=1) - shares).tolist() == [0, -1, 1, 1, 0]


def test_the_kinds_of_push_come_as_often_as_they_are_named(robot):
    settings = Settings(pushes=Pushes(variety=1.0, kinds=("shin", "shin", "shin", "long")))
    task = Task(robot, settings, np.random.default_rng(0))
    task.reset()
    torso_shin_long = task.pushes.preview()[:, 4:].mean(axis=0)
    assert torso_shin_long == pytest.approx([0, 0.75, 0.25], abs=0.06)


def test_moving_feet_earn_nothing_after_a_slight_push(robot):
    state = standing_state(robot)
    state.soles.velocity[0, 0] = 1.0
    state = twice(state)
    action, down = np.zeros((2, len(robot.joints))), np.ones((2, 2), dtype=bool)
    slight = np.array([True, False])
    step = Step(robot, state, state.com_position[:, 2], down, ~down[0], action, action, slight)
    after_slight, after_hard = Reward(robot, RewardWeights())(step).total
    assert after_slight < 0.05 < 0.5 < after_hard


@pytest.mark.parametrize("name", ["g1", "valkyrie_paper"])
def test_a_run_starts_from_a_models_actor_and_remembers_its_history(tmp_path, name):
    parent = Model(name)
    settings = None if "paper" in name else TINY
    child = Model(train(tmp_path, samples=1, settings=settings, start_from=name))
    observations = np.array([probe.observation for probe in parent.info.probes])
    np.testing.assert_allclose(child.act(observations), parent.act(observations), atol=1e-5)
    assert child.robot == parent.robot
    assert child.info.training["parent"] == parent.info.training


def test_the_actor_learns_once_a_new_critic_has_had_its_head_start(tmp_path):
    train(tmp_path, samples=256 * (CRITIC_HEAD_START + 3), settings=TINY, start_from="valkyrie")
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


def test_a_misspelt_setting_is_refused_before_anything_is_written(tmp_path):
    (tmp_path / "bad.yaml").write_text("learning: {max_kll: 0.1}")
    result = cli("train", "--minutes", 1, "--out", "run", "--config", "bad.yaml", cwd=tmp_path)
    assert_refused(result, "learning.max_kll", "max_kl,")
    assert not (tmp_path / "run").exists()
