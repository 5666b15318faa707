"""The strategy detector and the minimum-jerk fit, on motions whose answer is known."""

import dataclasses
import json

import mujoco
import numpy as np
import pytest
from scipy.interpolate import BPoly

from push_recovery.analysis.analyze import analyze, default_impulses
from push_recovery.analysis.minimum_jerk import Paths, fit_durations, quintic, straight_line
from push_recovery.analysis.strategy import classify, no_step_limits
from push_recovery.analysis.trajectory import Trajectory
from push_recovery.errors import UserError
from push_recovery.evaluation.results import read_results
from push_recovery.robot.geometry import GRAVITY, yaw_rotation
from push_recovery.robot.mjcf import FIRST_LINK
from push_recovery.robot.state import angular_momentum, standing_state
from push_recovery.simulation.closed_loop import ClosedLoop

from support import cli

MASS, HEIGHT, SECONDS = 100.0, 1.0, np.arange(0, 3, 0.02)
BUMP = np.sin(np.pi * np.minimum(SECONDS, 1)) ** 2  # up to 1 and back, in the first second


def sway(along):
    """A rigid body on its ankles, which goes 4 cm and returns. Its CoP follows from Newton."""
    along, sideways = np.append(along, 0), np.cross((0, 0, 1), np.append(along, 0))
    shift = 0.04 * 4 * SECONDS * np.exp(1 - 4 * SECONDS)
    speed = np.gradient(shift, SECONDS)
    pressure = shift - HEIGHT / GRAVITY * np.gradient(speed, SECONDS)
    still = np.zeros((len(SECONDS), 3))
    return Trajectory(
        seconds=SECONDS,
        com_position=np.outer(shift, along) + np.array([0, 0, HEIGHT]),
        com_velocity=np.outer(speed, along),
        angular_momentum=np.outer(0.16 * MASS * HEIGHT * speed, sideways),
        pressure_centre=np.outer(pressure, along),
        sole_position=still[:, None] + [(0, 0.1, 0), (0, -0.1, 0)],
        sole_tilt=still[:, :2],
        feet_down=still[:, :2] == 0,
        **dict.fromkeys([field.name for field in dataclasses.fields(Trajectory)][8:], still),
    )


def changed(motion, **peaks):
    """Add a bump of these sizes to some arrays."""
    sums = {k: getattr(motion, k) + np.multiply.outer(BUMP, peak) for k, peak in peaks.items()}
    return dataclasses.replace(motion, **sums)


HEELS_UP = {"sole_tilt": (0.15, 0.15), "sole_position": [(0, 0, 0.02)] * 2}
MOTIONS = {
    "a rigid sway": ("ankle", {}),
    "a crouch on flat feet": ("ankle", {"com_position": (0, 0, -0.05)}),
    "a foot that rolls under a level CoM": ("ankle", HEELS_UP),
    "a twist about the vertical": ("ankle", {"angular_momentum": (0, 0, 40)}),
    "a foot that creeps 2 cm": ("ankle", {"sole_position": [(0.02, 0, 0), (0, 0, 0)]}),
    "a bow": ("hip", {"angular_momentum": (30, 30, 0)}),
    "a rise on the toes": ("toe", HEELS_UP | {"com_position": (0, 0, 0.02)}),
    "a bow on the toes": (
        "toe",
        HEELS_UP | {"com_position": (0, 0, 0.02), "angular_momentum": (30, 30, 0)},
    ),
    "a step and back": ("step", {"sole_position": [(0, 0, 0), (0.2, 0, 0.05)]}),
    "a slide": ("step", {"sole_position": [(0, 0.04, 0)] * 2}),
}


@pytest.mark.parametrize("name", MOTIONS)
def test_a_constructed_motion_gets_its_strategy_from_any_direction(name):
    strategy, peaks = MOTIONS[name]
    for along in yaw_rotation(np.random.default_rng(0).uniform(0, 7, 5))[:, :2, 0]:
        assert classify(changed(sway(along), **peaks), MASS, along) == strategy


def test_braking_ends_where_the_centre_of_mass_turns_back():
    along = np.array([0.6, -0.8])
    assert sway(along).until_stop(along).seconds[-1] == pytest.approx(0.25, abs=0.02)


def test_the_angular_momentum_is_mujocos(model):
    loop = ClosedLoop(model)
    loop.push(300, 30)
    for _ in range(15):
        loop.cycle()
    engine = loop.plant.simulator
    mujoco.mj_subtreeVel(engine.model, engine.data)
    expected = engine.data.subtree_angmom[FIRST_LINK]
    assert np.linalg.norm(expected) > 5
    np.testing.assert_allclose(angular_momentum(model.robot, loop.plant.links), expected, atol=1e-3)


def test_the_no_step_limit_puts_the_capture_point_on_the_edge_of_the_soles(robot):
    directions, state = np.array([(1.0, 0), (0, 1), (-1, 0)]), standing_state(robot)
    (x, y, _), (long, wide, _) = state.soles.position[0], robot.foot_boxes[0].size
    edges = x + long / 2, y + wide / 2, long / 2 - x
    for along, limit, edge in zip(
        directions, no_step_limits(robot, directions), edges, strict=True
    ):
        pushed = dataclasses.replace(state, com_velocity=np.append(along, 0) * limit / robot.mass)
        assert pushed.capture_point[:2] @ along == pytest.approx(edge, abs=1e-6)


def minimum_jerk_paths(durations):
    """Paths from SciPy's own Hermite interpolation."""
    rng, columns = np.random.default_rng(0), []
    for trial in range(20):
        velocity, acceleration, goal = rng.normal(0, (0.5, 0.05), (3, 2))
        position = np.zeros((len(SECONDS), 2))
        for axis, (a, b) in enumerate(durations):
            total = a + b * abs(goal[axis])
            ends = [[0, velocity[axis], acceleration[axis]], [goal[axis], 0, 0]]
            position[:, axis] = BPoly.from_derivatives([0, total], ends)(np.minimum(SECONDS, total))
        constants = (np.tile(each, (len(SECONDS), 1)) for each in (velocity, acceleration, goal))
        columns.append((np.full(len(SECONDS), trial), SECONDS, position, *constants))
    return Paths(*map(np.concatenate, zip(*columns, strict=True)))


def test_the_fit_finds_the_duration_of_true_minimum_jerk_paths_and_the_baseline_falls_short():
    durations = (0.8, 1.2), (0.5, 3.0)
    paths = minimum_jerk_paths(durations)
    np.testing.assert_allclose(quintic(paths, durations), paths.position, atol=1e-9)
    np.testing.assert_allclose(fit_durations(quintic, paths), durations, atol=0.02)
    baseline = straight_line(paths, fit_durations(straight_line, paths))
    assert (paths.r_squared(baseline) < 0.98).all()


def test_knowing_only_each_paths_mean_scores_nothing():
    paths = minimum_jerk_paths([(1, 0)] * 2)
    means = paths.position.reshape(20, -1, 2).mean(axis=1).repeat(len(SECONDS), axis=0)
    np.testing.assert_allclose(paths.r_squared(means), 0, atol=1e-9)


def test_by_default_there_are_two_thousand_trials_up_to_the_rating(model):
    impulses = default_impulses(model)
    assert 80 * len(set(impulses)) == 2000
    assert max(impulses) == max(each.impulse for each in model.info.ratings)


def test_the_command_labels_fits_exports_and_draws(tmp_path):
    options = ("--json", "a.json", "--report", "a.html", "--trajectories", "mes essais é")
    result = cli("analyze", "--impulse", 15, 200, "--trials", 1, *options, cwd=tmp_path)
    assert "straight line" in result.stdout
    trials = json.loads((tmp_path / "a.json").read_text())["trials"]
    assert [each["strategy"] == "step" for each in trials] == [False] * 8 + [True] * 8
    fits = read_results(tmp_path / "a.json").analysis.fits
    assert (fits["all"].trials, fits["step"].trials, fits["whole"].trials) == (8, 4, 8)
    assert fits["step"].x > 0.8
    page = (tmp_path / "a.html").read_text()
    assert page.count("data:image/gif") == len({each["strategy"] for each in trials})
    with np.load(tmp_path / "mes essais é" / "10.npz") as left:
        travel = left["com_position"][-1] - left["com_position"][0]
    assert travel[1] > 0.2
    assert np.hypot(*travel[:2]) == pytest.approx(trials[10]["travel_m"], abs=1e-3)
    with pytest.raises(UserError, match="already holds"):
        analyze(trajectories=tmp_path / "mes essais é")
