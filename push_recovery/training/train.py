"""A training run from start to model file."""

import dataclasses
import math
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from push_recovery.errors import UserError
from push_recovery.files import DEFAULT_ROBOT
from push_recovery.policy.model_file import Model
from push_recovery.records import to_plain
from push_recovery.robot.robot_file import load_robot
from push_recovery.training import team
from push_recovery.training.export import export_actor
from push_recovery.training.learner import Learner
from push_recovery.training.reward import RewardTerm
from push_recovery.training.run_folder import Row, Run, RunFolder, Stage
from push_recovery.training.settings import Settings
from push_recovery.training.warm_start import last_settings, take_weights

CHECKPOINT_SECONDS = 30.0
CRITIC_HEAD_START = 20  # rounds. A model file has no critic, and a new one would mislead its actor.
FIXED_FOR_A_RUN = (
    "observation",
    "published_reward",
    "learning.actor_layers",
    "learning.critic_layers",
    "learning.mirrored_actor",
    "learning.privileged_critic",
)


def train(
    out: str | Path,
    robot: str | Path | None = None,
    *,
    minutes: float = math.inf,
    samples: float = math.inf,
    seed: int | None = None,
    settings: Settings | None = None,
    extra_rewards: Mapping[str, RewardTerm] | None = None,
    start_from: str | Path | None = None,
    resume: bool = False,
    device: str = "cpu",
) -> Path:
    """Train until the run, with any part before a resume, reaches `minutes` or `samples`.

    Returns the model file. On Ctrl-C it writes everything, then raises `KeyboardInterrupt`.
    Resuming with other `settings` starts a new stage, along which their schedules run afresh.
    A new run may `start_from` a model's actor, and by default its robot and last settings.
    `extra_rewards` are added to the reward, which is 1 at best, and are logged by name.
    """
    if math.isinf(minutes) and math.isinf(samples):
        raise UserError("say how long to train, in minutes or in samples")
    if device == "cuda" and not torch.cuda.is_available():
        raise UserError("this build of torch finds no GPU. Leave out --device cuda")
    folder = RunFolder(Path(out))
    with team.joined(), threadpool_limits(1, "blas"), _deferred_interrupt() as interrupted:
        extras = tuple(extra_rewards or ())
        parent = Model(start_from) if start_from and not resume else None
        if resume:
            run, state, rows = folder.load()
            run = _continued(run, robot, seed, settings, extras)
        else:
            run, state, rows = _begun(robot, seed, settings, extras, parent), {}, []
        settings = run.stages[-1].settings
        learner = Learner(run.robot, settings, run.seed, len(rows), device, extra_rewards)
        if parent:
            take_weights(learner.actor, parent)
        if resume:
            learner.restore(state)
        elif team.rank() == 0:
            folder.claim()
        run = _learn(learner, run, rows, folder, (minutes * 60, samples), interrupted)
        if team.rank() == 0:
            folder.save(run, learner.state(), rows)
            history = {key: value for key, value in to_plain(run).items() if key != "robot"}
            history["samples"] = sum(stage.samples for stage in run.stages)
            export_actor(learner.actor, folder.model, run.robot, settings, history)
            folder.finish(rows)
    return folder.model


def _begun(
    robot: str | Path | None,
    seed: int | None,
    settings: Settings | None,
    extra_rewards: tuple[str, ...],
    parent: Model | None,
) -> Run:
    """Return a run with no samples yet."""
    if not parent:
        stages = (Stage(settings or Settings(), team.size()),)
        return Run(load_robot(robot or DEFAULT_ROBOT), seed or 0, stages, extra_rewards)
    stages = (Stage(settings or last_settings(parent), team.size()),)
    trained = load_robot(robot) if robot else parent.robot
    if trained.joint_names != parent.robot.joint_names:
        raise UserError(f"{parent.path} drives other joints than {robot}")
    return Run(trained, seed or 0, stages, extra_rewards, parent.info.training)


def _continued(
    run: Run,
    robot: str | Path | None,
    seed: int | None,
    settings: Settings | None,
    extra_rewards: tuple[str, ...],
) -> Run:
    """Return the saved run, with a new stage if the settings or the team have changed."""
    if seed not in (None, run.seed) or (robot and load_robot(robot) != run.robot):
        raise UserError(f"this run trains {run.robot.name} with seed {run.seed}; it cannot change")
    if extra_rewards != run.extra_rewards:
        raise UserError(f"a resumed run must keep its extra rewards: {list(run.extra_rewards)}")
    last = run.stages[-1]
    stage = Stage(settings or last.settings, team.size())
    for key in FIXED_FOR_A_RUN:
        if attrgetter(key)(stage.settings) != attrgetter(key)(last.settings):
            raise UserError(f"a resumed run must keep its `{key}`")
    if (stage.settings, stage.processes) == (last.settings, last.processes):
        return run
    return dataclasses.replace(run, stages=(*run.stages, stage))


def _learn(
    learner: Learner,
    run: Run,
    rows: list[Row],
    folder: RunFolder,
    limits: tuple[float, float],
    interrupted: threading.Event,
) -> Run:
    """Learn round after round, adding to `rows`, up to the limits in seconds and in samples."""
    *earlier, stage = run.stages
    seconds_before = sum(each.seconds for each in earlier)
    samples_before = sum(each.samples for each in earlier)
    seconds_allowed, samples_allowed = limits[0] - seconds_before, limits[1] - samples_before
    if seconds_allowed <= stage.seconds or samples_allowed <= stage.samples:
        raise UserError(
            f"the run already has {(seconds_before + stage.seconds) / 60:.1f} minutes and "
            f"{samples_before + stage.samples} samples. Limits count the whole run: raise them"
        )
    leader, saved = team.rank() == 0, -math.inf
    started = time.monotonic() - stage.seconds
    layout = "{percentage:3.0f}%|{bar:20}| {elapsed} done, {remaining} left{postfix}"
    with tqdm(total=1.0, bar_format=layout, disable=not leader, mininterval=2, smoothing=0) as bar:
        while True:
            # Every process must see the same clock and the same Ctrl-C, or they would part ways.
            own = [time.monotonic() - started, interrupted.is_set()]
            seconds, stop = team.mean(torch.tensor(own, dtype=torch.float64)).tolist()
            stage = dataclasses.replace(stage, seconds=seconds)
            run = dataclasses.replace(run, stages=(*earlier, stage))
            done = max(seconds / seconds_allowed, stage.samples / samples_allowed)
            bar.update(min(done, 1.0) - bar.n)
            if done >= 1 or stop:
                return run
            if leader and seconds - saved > CHECKPOINT_SECONDS:
                folder.save(run, learner.state(), rows)
                saved = seconds
            # With a limit on samples the schedules follow it alone, so the clock changes no weight.
            figures = learner.learn(
                progress=done if math.isinf(limits[1]) else stage.samples / samples_allowed,
                critic_only=run.parent is not None and len(rows) < CRITIC_HEAD_START,
            )
            stage = dataclasses.replace(stage, samples=stage.samples + learner.samples_per_round)
            samples = samples_before + stage.samples
            elapsed = seconds_before + time.monotonic() - started
            rows.append({"seconds": elapsed, "samples": samples, **figures})
            level = (
                f"pushes of {figures['weakest_level']:.0f} N·s, {figures['fall_share']:.0%} falls"
            )
            bar.set_postfix_str(f"{samples / 1e6:.1f}M samples, {level}", refresh=False)
            if leader:
                folder.log(rows[-1])


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag until the block ends, so that no update is cut in two."""
    interrupted = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM)
    in_main = threading.current_thread() is threading.main_thread()
    before = {n: signal.signal(n, lambda *_: interrupted.set()) for n in numbers if in_main}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if interrupted.is_set():
        raise KeyboardInterrupt
