"""`rehearse`, through the real nodes in Gazebo."""

import pytest
from PIL import Image

from support import assert_refused, cli

STEPS = ["hang", "enable", "lower", "push", "hiccup", "lift", "unplug", "kill", "stop"]


def verdicts(result):
    return [tuple(line.split()[:2]) for line in result.stdout.splitlines() if line.startswith("  ")]


@pytest.mark.wall_clock
def test_the_g1_passes_every_step(tmp_path):
    result = cli("rehearse", "g1", "--gif", tmp_path / "r.gif")
    assert verdicts(result) == [(step, "pass") for step in STEPS], result.stdout
    assert result.returncode == 0
    assert Image.open(tmp_path / "r.gif").n_frames > 50


@pytest.mark.wall_clock
def test_it_does_so_through_unitrees_protocol_too():
    result = cli("rehearse", "g1", "--interface", "unitree", "--simulator", "mujoco")
    steps = ["hang", "release", *STEPS[1:]]
    assert verdicts(result) == [(step, "pass") for step in steps], result.stdout
    assert result.returncode == 0


@pytest.mark.wall_clock
def test_a_model_that_cannot_balance_fails(tmp_path, robot):
    import torch

    from push_recovery.training.export import export_actor
    from push_recovery.training.settings import Settings

    limp = torch.nn.Linear(15, 15)
    limp.weight.data[:], limp.bias.data[:] = 0.0, 2.0
    export_actor(limp, tmp_path / "m.onnx", robot, Settings(observation=("joint_position",)), {})
    result = cli("rehearse", tmp_path / "m.onnx", "--simulator", "mujoco")
    assert [verdict for _, verdict in verdicts(result)] == ["pass"] * 2 + ["FAIL"] + ["skip"] * 6
    assert_refused(result, "the step `lower` failed")
