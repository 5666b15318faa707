"""A training run from start to model file."""

import math
import multiprocessing
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from push_recovery.errors import UserError
from push_recovery.files import DEFAULT_ROBOT
from push_recovery.policy.model_file import Model
from push_recovery.robot.robot_file import load_robot
from push_recovery.training import distributed
from push_recovery.training.budget import Budget, deferred_interrupt
from push_recovery.training.export import export_actor
from push_recovery.training.learner import Learner
from push_recovery.training.progress import LiveProgress, Row
from push_recovery.training.recipe import ranks_for
from push_recovery.training.reward import RewardTerm
from push_recovery.training.run import Run, Stage
from push_recovery.training.run_folder import Checkpoint, RunFolder
from push_recovery.training.settings import Settings
from push_recovery.training.settings_file import changed_by, check_settings
from push_recovery.training.warm_start import (
    check_kinship,
    last_curriculum,
    last_settings,
    take_weights,
)

CHECKPOINT_SECONDS = 30.0
CRITIC_HEAD_START = 20
"""In iterations. A model file has no critic, and a new one would mislead its actor."""


def train(
    out: str | Path,
    robot: str | Path | None = None,
    *,
    minutes: float = math.inf,
    samples: float = math.inf,
    seed: int | None = None,
    settings: Settings | None = None,
    config: str | Path | None = None,
    extra_rewards: Mapping[str, RewardTerm] | None = None,
    start_from: str | Path | None = None,
    resume: bool = False,
    device: str = "cpu",
) -> Path:
    """Train a policy, and return its model file.

    On Ctrl-C it writes everything, then raises `KeyboardInterrupt`.

    Args:
        out: The run's folder.
        robot: A robot file or a shipped robot's name. By default, that of `start_from`.
        minutes: Stop when the whole run, with any part before a resume, has lasted this long.
        samples: Stop here too. With this limit, the clock changes no weight.
        seed: 0 by default.
        settings: All settings. By default, those of the resumed run or of `start_from`.
        config: A YAML file with changes to those. Changed settings start a new stage of a resumed
            run, along which the schedules run afresh.
        extra_rewards: Terms to add to the reward, which is 1 at best. They are logged by name.
        start_from: A model whose actor the run starts with.
        resume: Go on from the checkpoint in `out`.
        device: Where the networks learn: `cpu` or `cuda`.

    Raises:
        UserError: For a bad argument, or a folder that holds another run or is in use.
    """
    if math.isinf(minutes) and math.isinf(samples):
        raise UserError("say how long to train, in minutes or in samples")
    if device == "cuda" and not torch.cuda.is_available():
        raise UserError("this build of torch finds no GPU. Leave out --device cuda")
    if settings:
        check_settings(settings, "settings")
    folder, config = RunFolder(Path(out)), Path(config) if config else None
    parent, extras = Model(start_from) if start_from else None, tuple(extra_rewards or ())

    with ExitStack() as stack:
        stack.enter_context(distributed.process_group())
        stack.enter_context(threadpool_limits(1, "blas"))
        interrupt = stack.enter_context(deferred_interrupt())
        leader = distributed.rank() == 0
        if resume:
            if leader:
                stack.enter_context(folder.claimed(resume))
            saved = folder.load()
            _check_same_run(saved.run, robot, seed, extras, parent)
            settings = _with_config(settings or saved.run.settings, config)
            run, rows = saved.run.continued(settings, distributed.launched()), saved.rows
        else:
            settings = settings or (last_settings(parent) if parent else Settings())
            run, rows = _new_run(robot, seed, _with_config(settings, config), extras, parent), []

        def begin() -> tuple[Learner, Budget]:
            learner = Learner(run.robot, run.settings, run.seed, len(rows), device, extra_rewards)
            if resume:
                learner.restore(saved.learner)
            elif parent:
                take_weights(learner.actor, run.robot, run.settings, parent)
                if levels := last_curriculum(parent, run.settings):
                    learner.curriculum.restore(levels)
            return learner, Budget(run, minutes, samples, interrupt)

        def follow() -> None:
            learner, budget = begin()
            while not budget.over:
                _iterate(learner, budget, rows)

        if not leader:
            follow()
            return folder.model
        with distributed.forked(_own_ranks(run.settings, device), follow):
            learner, budget = begin()
            if not resume:
                stack.enter_context(folder.claimed(resume))
            folder.save_settings(run, config)
            _lead(learner, budget, rows, folder)
    return folder.model


def _own_ranks(settings: Settings, device: str) -> int:
    """Return how many ranks to make of this process. With one, the physics runs in threads."""
    # CUDA does not survive a fork, and a pool's worker may have no children.
    can_fork = device == "cpu" and not multiprocessing.current_process().daemon
    if not can_fork or torch.distributed.is_initialized():
        return 1
    return ranks_for(settings, distributed.cores())


def _iterate(learner: Learner, budget: Budget, rows: list[Row]) -> None:
    """Learn once, and add a row of metrics."""
    critic_only = budget.run.parent is not None and len(rows) < CRITIC_HEAD_START
    metrics = learner.learn(budget.position, critic_only)
    budget.spend(learner.samples_per_iteration)
    rows.append({"seconds": budget.run.seconds, "samples": budget.run.samples, **metrics})


def _lead(learner: Learner, budget: Budget, rows: list[Row], folder: RunFolder) -> None:
    """Iterate as the other ranks do, and write the files for all."""
    folder.save(Checkpoint(budget.run, learner.state(), rows))
    saved_at = budget.run.seconds
    with LiveProgress(folder.tensorboard) as progress:
        while not budget.over:
            _iterate(learner, budget, rows)
            progress.show(rows[-1], budget.used)
            if budget.over or budget.run.seconds - saved_at > CHECKPOINT_SECONDS:
                folder.save(Checkpoint(budget.run, learner.state(), rows))
                saved_at = budget.run.seconds
    run = budget.run
    history = run.history() | {"curriculum": learner.curriculum.state()}
    export_actor(learner.actor, folder.model, run.robot, run.settings, history)
    folder.save_curves(rows)


def _with_config(settings: Settings, config: Path | None) -> Settings:
    return changed_by(config, settings) if config else settings


def _new_run(
    robot: str | Path | None,
    seed: int | None,
    settings: Settings,
    extra_rewards: tuple[str, ...],
    parent: Model | None,
) -> Run:
    stages = (Stage(settings, distributed.launched()),)
    if not parent:
        return Run(load_robot(robot or DEFAULT_ROBOT), seed or 0, stages, extra_rewards)
    trained = load_robot(robot) if robot else parent.robot
    check_kinship(trained, parent)
    return Run(trained, seed or 0, stages, extra_rewards, parent.info.training)


def _check_same_run(
    run: Run,
    robot: str | Path | None,
    seed: int | None,
    extra_rewards: tuple[str, ...],
    parent: Model | None,
) -> None:
    """Refuse arguments that a resumed run would have to ignore."""
    same_robot = True
    if robot:
        given = load_robot(robot)
        # A shipped robot may have changed since the run began, and the run keeps its own.
        same_robot = given.name == run.robot.name
        if Path(robot).is_file():
            same_robot = (given.links, given.drives) == (run.robot.links, run.robot.drives)
    if seed not in (None, run.seed) or not same_robot:
        raise UserError(f"this run trains {run.robot.name} with seed {run.seed}; it cannot change")
    if extra_rewards != run.extra_rewards:
        raise UserError(f"a resumed run must keep its extra rewards: {list(run.extra_rewards)}")
    if parent and parent.info.training != run.parent:
        raise UserError(
            f"this run did not start from {parent.name}. Leave out --from to resume it, or "
            "--resume to start a new one"
        )
