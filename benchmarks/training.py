"""Samples per CPU-second on one core: the engine alone, our trainer, and Stable-Baselines3's PPO.

The engine's time is that of its calls inside our trainer, so the states and actions are the same.
"""

import os
import runpy
import time
from collections.abc import Callable
from pathlib import Path

from threadpoolctl import threadpool_limits

from push_recovery import PushRecoveryVectorEnv, Settings
from push_recovery.robot.robot_file import load_robot
from push_recovery.training.learner import Learner
from push_recovery.training.settings import Learning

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
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # as one rank of a run
    threadpool_limits(1)
    learner = Learner(load_robot("valkyrie"), Settings(learning=Learning(environments=512)), seed=0)
    learner.learn()
    samples, step, in_engine = learner.samples_per_iteration, learner.task.physics.step, []

    def timed(*arguments: object) -> object:
        began = time.process_time()
        diverged = step(*arguments)
        in_engine.append(time.process_time() - began)
        return diverged

    learner.task.physics.step = timed
    ours, wall = seconds_for(lambda: learner.learn())
    engine = sum(in_engine) / ITERATIONS
    print(f"engine alone: {samples / engine:.0f} samples per CPU-second")
    print(f"trainer: {engine / ours:.2f} × that, and {samples / wall:.0f} samples a second")

    ppo = runpy.run_path(str(EXAMPLE))["make_ppo"](PushRecoveryVectorEnv()).learn(samples)
    theirs, _ = seconds_for(lambda: ppo.learn(samples, reset_num_timesteps=False))
    print(f"trainer: {theirs / ours:.2f} × Stable-Baselines3's PPO with the example's settings")


if __name__ == "__main__":
    main()
