"""The published method, as settings of the one trainer and as metadata for the one node."""

import csv

import numpy as np
import pytest
from scipy import signal

from push_recovery.errors import UserError
from push_recovery.evaluation.results import TrialSpec
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.trial import run_trial
from push_recovery.policy.low_pass import Filter, LowPass
from push_recovery.policy.model_file import Model
from push_recovery.policy.observation import observe
from push_recovery.robot.geometry import Pose, roll_and_pitch
from push_recovery.robot.robot_file import load_robot
from push_recovery.robot.state import standing_links, standing_state
from push_recovery.simulation.closed_loop import ClosedLoop
from push_recovery.training.published_reward import PublishedReward
from push_recovery.training.reward import Step
from push_recovery.training.settings_file import load_settings
from push_recovery.training.task import Task

from support import cli, twice, workers_for

TERMS = ["pose", "com_position", "com_velocity", "ground_force", "contact", "power"]


def scipy_filter(values, rate):
    b, a = signal.butter(1, 10, fs=rate)
    return signal.lfilter(b, a, values, axis=0, zi=np.outer(signal.lfilter_zi(b, a), values[0]))[0]


@pytest.mark.parametrize("rate", [50, 500])
def test_the_filter_is_scipys_butterworth_and_restarts_row_by_row(rate):
    values, ours = np.random.default_rng(0).normal(size=(30, 2, 3)), Filter(LowPass(10, rate))
    outputs = np.array([ours(row, np.array([n == 0, n % 20 == 0])) for n, row in enumerate(values)])
    np.testing.assert_allclose(outputs[:, 0], scipy_filter(values[:, 0], rate))
    np.testing.assert_allclose(outputs[20:, 1], scipy_filter(values[20:, 1], rate))


def test_the_controller_acts_on_every_second_filtered_reading(monkeypatch):
    model, seen, raw = Model("valkyrie_paper"), [], []
    act, loop = model.act, ClosedLoop(model)
    monkeypatch.setattr(model, "act", lambda values: (seen.append(values[0]), act(values))[1])
    loop.push(60)
    for _ in range(20):
        raw.append(observe(model.robot, model.info.observation, loop.plant.state, None))
        loop.cycle()
    np.testing.assert_allclose(seen, scipy_filter(np.array(raw), 50)[::2], atol=1e-9)


def test_the_trainer_shows_every_second_filtered_reading(monkeypatch, tmp_path):
    (tmp_path / "one.yaml").write_text("learning: {environments: 1}")
    robot, settings = load_robot("valkyrie_paper"), load_settings(tmp_path / "one.yaml", "paper")
    task, raw = Task(robot, settings, np.random.default_rng(0)), []
    task.reset()
    measure = task.physics.measure

    def watched():
        links, state = measure()
        raw.append(observe(robot, settings.observation, state, None)[0])
        return links, state

    monkeypatch.setattr(task.physics, "measure", watched)
    steps = [task.reset()] + [task.step(np.full((1, 11), 0.1)) for _ in range(5)]
    expected = scipy_filter(np.array(raw[1:]), 50)[::2]
    np.testing.assert_allclose([step.observation[0] for step in steps], expected, atol=1e-9)
    assert steps[0].privileged.shape == steps[0].observation.shape == (1, 47)


def test_the_node_in_gazebo_does_what_the_controller_does_alone():
    model, spec = Model("valkyrie_paper"), TrialSpec(40, 2, 0)
    with workers_for(model, 1) as pool:
        (through_ros,) = pool.run([spec])
    alone = run_trial(ClosedLoop(model, "gazebo"), Subject.of(model).conditions(), spec).trial
    assert through_ros.trial.outcome == alone.outcome == "recovered"
    assert through_ros.trial.travel_m == pytest.approx(alone.travel_m, abs=2e-3)


def test_the_command_trains_the_published_shapes_and_logs_the_six_terms(tmp_path):
    assert cli("train", "--preset", "paper", "--samples", 4096, "--out", tmp_path).returncode == 0
    model = Model(tmp_path / "policy.onnx")
    assert (len(model.robot.joints), len(model.info.probes[0].observation)) == (11, 47)
    assert (model.info.control_rate, model.info.low_pass.cutoff) == (25, 10)
    (row,) = csv.DictReader((tmp_path / "progress.csv").read_text().splitlines())
    assert [key for key in row if key.startswith("reward_")] == [f"reward_{t}" for t in TERMS]
    assert 0 < float(row["kl"]) <= 0.01


def test_the_published_pushes_stay_in_their_range(robot):
    task = Task(robot, load_settings(preset="paper"), np.random.default_rng(0))
    pushes = task.pushes
    everyone, impulses = np.ones(256, dtype=bool), np.zeros((256, 3))
    pushes.draw(task.plan, np.flatnonzero(everyone), everyone, ~everyone)
    for _ in range(50):
        ids, links, forces = pushes.advance(np.zeros(256))
        impulses[ids] += forces / 50
        assert not links.any()
    sizes = np.linalg.norm(impulses, axis=1)
    assert 26.5 <= sizes.min() < 30 and 100 < sizes.max() <= 106


def test_the_published_reward_by_hand(robot):
    state = twice(standing_state(robot))
    state.com_position[:, :2] = state.soles.position[0].mean(axis=0)[:2]
    state.torso.rotation[:] = np.eye(3)
    state.torso.rotation[1] = Pose(rpy=(0, 0.4, 1)).rotation
    state.joints.effort[1], state.joints.velocity[1] = 100, -2
    height, first = state.com_position[:, 2] - (0, 0.1), np.array([True, False])
    step = Step(robot, state, height, np.stack([first] * 2, axis=1), ~first, *[None] * 3)
    score = PublishedReward(robot)(step)
    lost = 1 - np.exp(-4.68 * 0.2**2) + 3 * (1 - np.exp(-113.84 * 0.1**2))
    assert score.total == pytest.approx([1, (10 * (14 - lost) / 14 - 1 - 10 - 0.005 * 200) / 10])


def test_roll_and_pitch_are_those_of_urdf():
    for angles in np.random.default_rng(0).uniform(-1.5, 1.5, (20, 3)):
        np.testing.assert_allclose(roll_and_pitch(Pose(rpy=tuple(angles)).rotation), angles[:2])


def test_a_push_on_a_locked_torso_still_lands_on_the_makers_torso(robot):
    def point(robot):
        index = robot.link_index[robot.torso]
        links = standing_links(robot)
        return (
            links[index].shifted(np.array(robot.links[index].push_point)).position
            - links[0].position
        )

    np.testing.assert_allclose(point(load_robot("valkyrie_paper")), point(robot), atol=0.02)


@pytest.mark.parametrize(
    ("text", "words"),
    [("low_pass: {cutoff: 25}", "below half"), ("control_rate: 20", "multiple of 20")],
)
def test_rates_that_do_not_fit_are_refused(tmp_path, text, words):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(UserError, match=words):
        load_settings(tmp_path / "c.yaml", "paper")
