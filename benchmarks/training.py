"""The trainer's samples per CPU-second, against the engine alone on the same states and actions."""

import time

from push_recovery.robot.robot_file import load_robot
from push_recovery.training.learner import Learner
from push_recovery.training.settings import Settings

ROUNDS = 6


def main() -> None:
    """Learn for some rounds, timing the calls into the engine apart."""
    learner = Learner(load_robot("valkyrie"), Settings(), seed=0)
    learner.learn(0.0)
    physics, in_engine = learner.task.physics, []
    step = physics.step

    def timed(*arguments: object) -> object:
        began = time.process_time()
        diverged = step(*arguments)
        in_engine.append(time.process_time() - began)
        return diverged

    physics.step = timed
    cpu, wall = time.process_time(), time.perf_counter()
    for _ in range(ROUNDS):
        learner.learn(0.0)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    samples = ROUNDS * learner.samples_per_round
    print(f"engine alone: {samples / sum(in_engine):.0f} samples per CPU-second")
    print(f"trainer: {sum(in_engine) / cpu:.2f} × that, and {samples / wall:.0f} samples a second")


if __name__ == "__main__":
    main()
