"""Samples per CPU-second on our task: the engine alone, our trainer, and Stable-Baselines3's PPO.

The engine's time is that of its calls inside our trainer, so the states and actions are the same.
"""

import runpy
import time
from collections.abc import Callable
from pathlib import Path

import torch

from push_recovery import PushRecoveryVectorEnv, Settings
from push_recovery.robot.robot_file import load_robot
from push_recovery.training.learner import Learner

ITERATIONS = 6
EXAMPLE = Path(__file__).parents[1] / "examples" / "sb3_ppo.py"


def seconds_for(iterate: Callable[[], object]) -> tuple[float, float]:
    """Return the CPU and wall time of an iteration."""
    cpu, wall = time.process_time(), time.perf_counter()
    for _ in range(ITERATIONS):
        iterate()
    return (time.process_time() - cpu) / ITERATIONS, (time.perf_counter() - wall) / ITERATIONS


def main() -> None:
    """Time the same number of iterations of each, after one to warm up."""
    learner = Learner(load_robot("valkyrie"), Settings(), seed=0)
    learner.learn(0.0)
    samples, step, in_engine = learner.samples_per_iteration, learner.task.physics.step, []

    def timed(*arguments: object) -> object:
        began = time.process_time()
        diverged = step(*arguments)
        in_engine.append(time.process_time() - began)
        return diverged

    learner.task.physics.step = timed
    ours, wall = seconds_for(lambda: learner.learn(0.0))
    engine = sum(in_engine) / ITERATIONS
    print(f"engine alone: {samples / engine:.0f} samples per CPU-second")
    print(f"trainer: {engine / ours:.2f} × that, and {samples / wall:.0f} samples a second")

    torch.set_num_threads(1)  # its best case: idle threads would spin
    ppo = runpy.run_path(str(EXAMPLE))["make_ppo"](PushRecoveryVectorEnv()).learn(samples)
    theirs, _ = seconds_for(lambda: ppo.learn(samples, reset_num_timesteps=False))
    print(f"trainer: {theirs / ours:.2f} × Stable-Baselines3's PPO with the example's settings")


if __name__ == "__main__":
    main()
