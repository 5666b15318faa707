"""CPU time until the curriculum's mean level reaches 400 N·s: our TRPO against rsl_rl's PPO.

Both get Valkyrie's task, our networks, our curriculum and one core. It needs `rsl-rl-lib`.
Usage: against_ppo.py [SEED]
"""

import dataclasses
import os
import sys
import time
from collections.abc import Iterator

import numpy as np
import torch
from rsl_rl.algorithms import PPO
from rsl_rl.models import MLPModel
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict
from threadpoolctl import threadpool_limits

from push_recovery import Settings
from push_recovery.robot.robot_file import load_robot
from push_recovery.training.learner import VALUE_SCALE, Learner
from push_recovery.training.networks import make_actor, make_critic
from push_recovery.training.recipe import Position, plan_for
from push_recovery.training.task import Task, Transition

LEVEL = 400.0
SAMPLES = 3e6  # the length of the run that the schedules expect
PATIENCE = 3.0  # PPO is stopped at this multiple of our time
ROBOT, SETTINGS = load_robot("valkyrie"), Settings(gentleness=0)
# The simulations, and PPO's arguments.
TRIES = [
    (256, {"desired_kl": 0.01, "num_learning_epochs": 5, "entropy_coef": 0.005}),
    (256, {"desired_kl": 0.03, "num_learning_epochs": 3, "entropy_coef": 0.005}),
    (128, {"desired_kl": 0.03, "num_learning_epochs": 2, "entropy_coef": 0.0}),
]


def position(samples: float) -> Position:
    """Return where the schedules stand."""
    return Position(min(samples / SAMPLES, 1.0), samples)


def ours(seed: int) -> Iterator[float]:
    """Yield the level after each iteration."""
    learner, samples = Learner(ROBOT, SETTINGS, seed), 0
    while True:
        yield learner.learn(position(samples))["mean_level"]
        samples += learner.samples_per_iteration


def theirs(seed: int, count: int, arguments: dict[str, float]) -> Iterator[float]:
    """Yield the same for PPO, which learns its own noise."""
    torch.manual_seed(seed)
    learning = dataclasses.replace(SETTINGS.learning, environments=count)
    settings = dataclasses.replace(SETTINGS, learning=learning)
    task, samples = Task(ROBOT, settings, np.random.default_rng(seed), threads=1), 0

    def seen(step: Transition) -> TensorDict:
        values = {"actor": step.observation, "critic": step.privileged}
        return TensorDict(values, [count]).float()

    observation, joints = seen(task.reset()), len(ROBOT.joints)
    groups = {"actor": ["actor"], "critic": ["critic"]}
    noise = {"class_name": "GaussianDistribution", "init_std": 0.6}
    actor = MLPModel(observation, groups, "actor", joints, distribution_cfg=noise)
    critic = MLPModel(observation, groups, "critic", 1)
    actor.mlp = make_actor(ROBOT, settings)
    critic.mlp = make_critic(observation["critic"].shape[1], learning)
    storage = RolloutStorage("rl", count, learning.rollout_steps, observation, [joints], "cpu")
    ppo = PPO(actor, critic, storage, gamma=learning.discount, lam=learning.gae_lambda, **arguments)
    while True:
        task.plan = plan_for(settings, position(samples))
        with torch.inference_mode():
            for _ in range(learning.rollout_steps):
                step = task.step(ppo.act(observation).numpy().astype(float))
                observation = seen(step)
                reward = torch.tensor(step.reward * (1 - learning.discount) * VALUE_SCALE).float()
                # A step that only restarts an episode keeps its own value, so it teaches nothing.
                done, valid = torch.tensor(step.ended | ~step.valid), torch.tensor(step.valid)
                cut = done & ~torch.tensor(step.fell)
                kept = (1 - learning.discount) * ppo.transition.values[:, 0]
                reward = reward.where(valid, kept)
                ppo.process_env_step(observation, reward, done, {"time_outs": cut})
            ppo.compute_returns(observation)
        ppo.update()
        samples += count * learning.rollout_steps
        yield task.curriculum.impulses.mean()


def climb(levels: Iterator[float], seconds: float = np.inf) -> tuple[float, float]:
    """Return the CPU time and the level on reaching `LEVEL`, or on running out of time."""
    began = time.process_time()
    for level in levels:
        if level >= LEVEL or time.process_time() - began > seconds:
            break
    return time.process_time() - began, level


def main(seed: str = "0") -> None:
    """Print a line for us, and one for each of `TRIES`."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    threadpool_limits(1)
    seconds, _ = climb(ours(int(seed)))
    print(f"TRPO: {LEVEL:g} N·s after {seconds:.0f} CPU-seconds", flush=True)
    for count, arguments in TRIES:
        took, level = climb(theirs(int(seed), count, arguments), PATIENCE * seconds)
        found = f"{level:.0f} N·s after {took / seconds:.1f} × that time"
        print(f"PPO, {count} simulations, {arguments}: {found}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
