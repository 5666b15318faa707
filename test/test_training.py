"""Training runs, as users start, stop and resume them."""

import csv
import dataclasses
import os
import signal

import numpy as np
import pytest
import torch
import yaml

from push_recovery.errors import UserError
from push_recovery.policy.editing import weights_digest
from push_recovery.policy.model_file import Model
from push_recovery.records import to_plain
from push_recovery.training.learner import Learner
from push_recovery.training.randomisation import draw_perturbations
from push_recovery.training.run_folder import RunFolder
from push_recovery.training.settings import Learning, Pushes, Randomisation, Settings
from push_recovery.training.settings_file import load_settings
from push_recovery.training.task import Task
from push_recovery.training.train import CRITIC_HEAD_START, train

from support import assert_refused, cli, start_cli, wait_until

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
    assert load_settings(tmp_path / "settings.yaml") == settings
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
    with pytest.raises(UserError, match="another `train` is running"):
        train(out, samples=1e6, resume=True)
    os.killpg(process.pid, number)
    assert "Traceback" not in process.communicate()[0]
    assert (out / "policy.onnx").exists() == (number == signal.SIGINT)
    saved = RunFolder(out).load()
    train(out, samples=saved.run.samples + 1, resume=True)
    assert len(progress(out)) == len(saved.rows) + 1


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


def test_a_policy_that_falls_at_the_first_level_takes_it_lower(robot):
    task = Task(robot, Settings(pushes=Pushes(first_level=1.0)), np.random.default_rng(0))
    everyone = np.ones(task.physics.count, dtype=bool)
    task.pushes.plan(np.flatnonzero(everyone), everyone)
    task.pushes.score(everyone, fell=everyone)
    assert (task.pushes.levels < 1.0).all()


def test_the_simulations_cover_the_ranges_that_the_settings_give(robot):
    ranges, count = Randomisation(delay=0.05, delay_odds=4), 4000
    drawn = draw_perturbations(robot, ranges, count, np.random.default_rng(0))
    each, shift = drawn.perturbation, ranges.link_com * robot.com_height
    for values, ends in [
        (each.friction[~drawn.harder], ranges.friction),
        (each.friction, (ranges.slippery, ranges.friction[1])),
        (each.payload, (0, ranges.payload)),
        (each.strength, (ranges.weak, 1)),
        (each.slope, (0, ranges.slope)),
        (each.delay, (0, ranges.delay)),
        (each.link_mass - 1, (-ranges.link_mass, ranges.link_mass)),
        (each.link_com, (-shift, shift)),
        (each.stiffness - 1, (-ranges.gains, ranges.gains)),
    ]:
        assert (values.min(), values.max()) == pytest.approx(ends, rel=0.01)
    kinds = np.array(
        [each.friction < 0.85, each.payload > 0, each.strength < 1, each.slope > 0, each.delay > 0]
    )
    assert (kinds.sum(axis=0) == drawn.harder).all()
    assert kinds.mean(axis=1) == pytest.approx(0.3 * np.array([1, 1, 1, 1, 4]) / 8, abs=0.015)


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


def last_stage(path):
    return Model(path).info.training["stages"][-1]["settings"]


def test_a_config_changes_only_the_keys_that_it_names(tmp_path):
    config = tmp_path / "changes.yaml"
    config.write_text("reward: {power: 0.2}")
    first = train(tmp_path / "a", samples=1, settings=dataclasses.replace(TINY, control_rate=100))
    expected = last_stage(first)
    expected["reward"]["power"] = 0.2
    assert last_stage(train(tmp_path / "b", samples=1, config=config, start_from=first)) == expected
    assert last_stage(train(tmp_path / "a", samples=512, config=config, resume=True)) == expected
    assert to_plain(load_settings(tmp_path / "a" / "settings.yaml")) == expected


def test_resuming_takes_only_the_model_that_the_run_started_from(tmp_path):
    train(tmp_path, samples=1, settings=TINY, start_from="valkyrie")
    train(tmp_path, samples=512, start_from="valkyrie", resume=True)
    with pytest.raises(UserError, match="did not start from g1"):
        train(tmp_path, samples=1024, start_from="g1", resume=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pushes: {impulses: [500, 100]}", "lower end first"),
        ("randomisation: {friction: [1.4, 0.5]}", "lower end first"),
        ("randomisation: {delay: 20}", "in seconds"),
        ("randomisation: {payload: 12}", "share"),
        ("randomisation: {slope: 5}", "slope"),
        ("pushes: {first_level: 200, top_level: 500}", "not in N·s"),
        ("pushes: {top_level: 0.1}", "first_level is above"),
        ("pushes: {near_share: 0.8, gentle_share: 0.4}", "over 1"),
        ("reward: {power: 2027-13-45}", "reward.power"),
        ("format: 99", "Upgrade"),
    ],
)
def test_a_setting_that_cannot_be_meant_is_refused(tmp_path, text, words):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(UserError, match=words):
        load_settings(tmp_path / "c.yaml")
