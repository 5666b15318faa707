"""Running trials to explain a policy, and not only to rate it."""

import dataclasses
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from push_recovery.analysis.minimum_jerk import (
    Durations,
    Paths,
    fit_durations,
    quintic,
    straight_line,
)
from push_recovery.analysis.strategy import classify, no_step_limits
from push_recovery.analysis.trajectory import Trajectory
from push_recovery.errors import UserError
from push_recovery.evaluation import rating
from push_recovery.evaluation.campaign import check_request, open_campaign
from push_recovery.evaluation.results import STRATEGIES, Analysis, Fit, Results, Trial
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.trial import Recording
from push_recovery.files import DEFAULT_ROBOT
from push_recovery.outputs import Kind, Output, make_folder
from push_recovery.policy.model_file import Model
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, heading, yaw_rotation

IMPULSES = 25  # with 80 trials at each, that makes the article's 2,000
UNRATED_RUNGS = 6


def default_impulses(model: Model) -> list[float]:
    """Return impulses up to the model's rating, densest where the strategies change."""
    mass = model.robot.mass
    rated = [each.impulse for each in model.info.ratings if each.scenario == "nominal"]
    top = max(rated, default=0.0) or rating.rung(mass, UNRATED_RUNGS)
    roots = np.linspace(np.sqrt(rating.rung_size(mass) / 4), np.sqrt(top), IMPULSES)
    return [float(f"{root**2:.3g}") for root in roots]


def analyze(
    model: Model | str | Path = DEFAULT_ROBOT,
    impulses: Sequence[float] = (),
    *,
    trials: int = rating.TRIALS,
    simulator: str = "gazebo",
    seed: int | None = None,
    workers: int | None = None,
    json: str | Path | None = None,
    trajectories: str | Path | None = None,
) -> Results:
    """Run the protocol's trials, label each recovery, and fit the minimum-jerk model to them.

    The arguments and the errors are those of `evaluate`, and a call that was cut short goes on in
    the same way. Without `impulses`, 25 reach up to the model's stored rating. `trajectories` is a
    new folder for the motion of every trial.
    """
    model = model if isinstance(model, Model) else Model(model)
    subject = Subject.of(model)
    conditions = subject.conditions(simulator, seed=seed)
    impulses = sorted({*impulses} or {*default_impulses(model)})
    check_request(impulses, trials)
    if not all(impulses):
        raise UserError("there is no strategy without a push. Leave out the impulse 0")
    output = Output(json, Kind.RESULTS, others=[model.path]) if json else None
    if trajectories:
        make_folder(Path(trajectories))
        if any(Path(trajectories).glob("*.npz")):
            raise UserError(f"{trajectories} already holds trajectories. Choose another folder")

    def write_motion(recording: Recording, path: Path) -> None:
        Trajectory.of(model.robot, recording.snapshots).save(path)

    with open_campaign(subject, conditions, impulses, workers, write_motion) as campaign:
        rungs = [campaign.run_rung(rating.rung_specs(each, trials)) for each in impulses]
        files = {trial: campaign.journal.file(trial) for rung in rungs for trial in rung}
        motions = {t: Trajectory.load(files[t]) for t in files if t.outcome == "recovered"}
        labelled, analysis = explain(model.robot, list(files), motions)
        results = Results(
            **vars(conditions), rating=None, sector_limits=None, trials=labelled, analysis=analysis
        )
        if output:
            output.write(results.to_json())
        if trajectories:
            for index, file in enumerate(files.values()):
                shutil.copy(file, Path(trajectories, f"{index}.npz"))
    return results


def explain(
    robot: Robot, trials: Sequence[Trial], motions: dict[Trial, Trajectory]
) -> tuple[tuple[Trial, ...], Analysis]:
    """Return the trials with their strategies, and the analysis, given each recovery's motion."""
    pushed = {trial: (motion, _direction(trial, motion)) for trial, motion in motions.items()}
    labels = {t: classify(motion, robot.mass, along) for t, (motion, along) in pushed.items()}
    labelled = tuple(dataclasses.replace(trial, strategy=labels.get(trial)) for trial in trials)
    around = yaw_rotation(np.radians(np.arange(0, 360, 5)))[:, :2, 0]
    limits = tuple(no_step_limits(robot, around).round(2).tolist())
    if len(motions) < 2:
        return labelled, Analysis(limits, durations=None, fits={})

    braking = [(motion.until_stop(along), along) for motion, along in pushed.values()]
    groups = {"all": [True] * len(labels)}
    groups |= {name: [label == name for label in labels.values()] for name in STRATEGIES}
    durations, fits = _fit_and_score(braking, groups)
    fits |= _fit_and_score([*pushed.values()], {"whole": groups["all"]})[1]
    return labelled, Analysis(limits, durations, fits)


def _fit_and_score(
    motions: list[tuple[Trajectory, Array]], groups: dict[str, list[bool]]
) -> tuple[Durations, dict[str, Fit]]:
    """Alternate trials fit the durations and score them, so both halves cover every push."""
    paths = Paths.of(motions)
    fitting = paths.only(range(0, len(motions), 2))
    durations = {shape: fit_durations(shape, fitting) for shape in (quintic, straight_line)}
    fits = {}
    for name, members in groups.items():
        if chosen := [index for index in range(1, len(motions), 2) if members[index]]:
            part = paths.only(chosen)
            scores = (part.r_squared(shape(part, each)) for shape, each in durations.items())
            fits[name] = Fit(len(chosen), *np.concatenate([*scores]).round(4).tolist())
    return durations[quintic], fits


def _direction(trial: Trial, motion: Trajectory) -> Array:
    """Return the push's direction in the world, (x, y)."""
    return yaw_rotation(heading(motion.pelvis_rotation[0]) + np.radians(trial.direction_deg))[:2, 0]
