"""The Python interface, the Gymnasium environments and the examples."""

import csv
import re
import runpy
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

import push_recovery
from push_recovery import Model, PushRecoveryVectorEnv, UserError
from push_recovery.policy.observation import normalisation
from push_recovery.training.settings import Learning, Settings

ROOT = Path(__file__).parents[1]
TINY = Settings(learning=Learning(environments=8, rollout_steps=4))


def test_every_public_name_is_documented_and_exists():
    manual = (ROOT / "docs" / "python.md").read_text()
    for name in push_recovery.__all__:
        assert getattr(push_recovery, name).__doc__
        assert name in manual


def test_the_manuals_first_example_recovers(capsys):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    names = {}
    exec(code[1], names)
    assert names["state"].com_position[1] > 0.3
    assert np.linalg.norm(names["state"].com_velocity) < 0.1


@pytest.mark.filterwarnings("ignore:.*Box (action|observation) space")
def test_one_environment_passes_gymnasiums_checks():
    check_env(
        gymnasium.make("push_recovery.training.environment:PushRecovery-v0").unwrapped,
        skip_render_check=True,
    )


def test_the_vector_environment_keeps_gymnasiums_contract():
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(
        gymnasium.make_vec("PushRecovery-v0", 16)
    )
    first, _ = env.reset(seed=1)
    env.action_space.seed(0)
    ended, falls = np.zeros(16, dtype=bool), 0
    for _ in range(80):
        observations, rewards, fell, truncated, _ = env.step(env.action_space.sample())
        assert observations in env.observation_space
        assert not (rewards[ended].any() or fell[ended].any() or (fell & truncated).any())
        ended, falls = fell | truncated, falls + fell.sum()
    assert falls == env.episode_count > 0
    np.testing.assert_array_equal(env.reset(seed=1)[0], first)
    assert (env.reset(seed=2)[0] != first).any()


def test_an_exported_actor_answers_raw_observations_as_it_did_the_environments(tmp_path):
    env = PushRecoveryVectorEnv(4, "g1")
    observations, _ = env.reset(seed=0)
    actor = torch.nn.Sequential(torch.nn.Linear(observations.shape[1], 15), torch.nn.ELU())
    env.export(actor, tmp_path / "m.onnx", algorithm="chance")
    model = Model(tmp_path / "m.onnx")
    centre, spread = normalisation(model.robot, model.info.observation)
    expected = actor(torch.from_numpy(observations)).detach()
    np.testing.assert_allclose(model.act(centre + spread * observations), expected, atol=1e-4)
    assert model.info.training == {"algorithm": "chance"}


@pytest.mark.parametrize("widths", [(3, 15), (71, 3)])
def test_an_actor_of_the_wrong_size_is_refused(tmp_path, widths):
    with pytest.raises(UserError, match="71 values to 15"):
        PushRecoveryVectorEnv(1).export(torch.nn.Linear(*widths), tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ({"pose": lambda step: step.com_height}, "already a reward term"),
        ({"mine": lambda step: step.feet_down}, "one finite number"),
        ({"mine": lambda step: step.com_height * np.nan}, "one finite number"),
    ],
)
def test_an_unsound_reward_term_is_refused_before_anything_is_written(tmp_path, terms, words):
    with pytest.raises(UserError, match=words):
        push_recovery.train(tmp_path / "run", samples=1, settings=TINY, extra_rewards=terms)
    assert not list(tmp_path.iterdir())


def test_an_extra_reward_is_added_to_the_rest():
    plain, more = (
        PushRecoveryVectorEnv(2, extra_rewards=terms)
        for terms in ({}, {"height": lambda step: step.com_height})
    )
    for env in (plain, more):
        env.reset(seed=0)
    before, after = (env.step(np.zeros((2, 15))) for env in (plain, more))
    np.testing.assert_allclose(after[1] - before[1], after[4]["height"])


def test_the_reward_example_logs_its_term_and_cannot_be_resumed_without_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["example", str(tmp_path), "--samples", "1"])
    runpy.run_path(str(ROOT / "examples" / "reward_term.py"), run_name="__main__")
    (row,) = csv.DictReader((tmp_path / "progress.csv").read_text().splitlines())
    assert 0.01 < float(row["reward_upright_torso"]) < 0.1
    with pytest.raises(UserError, match="upright_torso"):
        push_recovery.train(tmp_path, samples=1e5, resume=True)


def test_the_ppo_example_goes_from_training_to_trials_in_gazebo(tmp_path):
    command = [sys.executable, ROOT / "examples" / "sb3_ppo.py", "m.onnx", "--samples", "1"]
    assert re.search(r"80 N·s +\d/8", subprocess.check_output(command, cwd=tmp_path, text=True))
    assert Model(tmp_path / "m.onnx").info.training == {"algorithm": "PPO", "samples": 12288}
