"""Training runs, as users start, stop and resume them."""

import dataclasses
import os
import signal

import numpy as np
import psutil
import pytest
import torch
import yaml

from push_recovery.errors import UserError
from push_recovery.policy.editing import weights_digest
from push_recovery.policy.model_file import Model
from push_recovery.records import to_plain
from push_recovery.training.learner import Learner
from push_recovery.training.run_folder import RunFolder
from push_recovery.training.settings import Learning, Pushes, Settings
from push_recovery.training.settings_file import load_settings
from push_recovery.training.train import train

from support import TINY, assert_refused, cli, progress, start_cli, wait_until


def test_a_short_run_learns_to_fall_less(tmp_path):
    settings = Settings(pushes=Pushes(impulses=(0, 60)))
    rows = progress(train(tmp_path, samples=200_000, settings=settings).parent)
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
    learner.learn()
    learner.task.physics.batch.bind("qvel")[:2, 7] = np.nan, 1e9
    assert learner.learn()["diverged"] == 2
    assert learner.learn()["diverged"] == 0
    assert all(
        each.isfinite().all()
        for each in (*learner.actor.parameters(), *learner.critic.parameters())
    )


needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it has one core")
SHARED = Settings(learning=Learning(environments=128, rollout_steps=2))


@needs_two_cores
def test_a_run_uses_each_core_and_repeats_itself(tmp_path):
    def note_process(step):
        (tmp_path / f"{os.getpid()}.pid").write_text(str(len(step.fell)))
        return np.zeros(len(step.fell))

    first, again = (
        train(tmp_path / name, samples=768, settings=SHARED, extra_rewards={"note": note_process})
        for name in "ab"
    )
    assert weights_digest(Model(first)) == weights_digest(Model(again))
    assert [each.read_text() for each in tmp_path.glob("*.pid")] == ["64"] * 3
    assert [row["samples"] for row in progress(tmp_path / "a")] == [256, 512, 768]
    assert not any(psutil.pid_exists(int(each.stem)) for each in others(tmp_path))


def others(folder):
    return [each for each in folder.glob("*.pid") if int(each.stem) != os.getpid()]


@needs_two_cores
@pytest.mark.parametrize(("how", "words"), [("error", "one finite number"), ("kill", "killed")])
def test_a_failure_in_another_process_is_one_error(tmp_path, how, words):
    leader = os.getpid()

    def faulty(step):
        if os.getpid() != leader and how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        return np.full(len(step.fell), 0.0 if os.getpid() == leader else np.nan)

    with pytest.raises(UserError, match=words):
        train(tmp_path, samples=768, settings=SHARED, extra_rewards={"faulty": faulty})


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
