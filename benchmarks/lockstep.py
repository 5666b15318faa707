"""Lockstep against a bare Gazebo loop, `hardware` against nominal, and two workers against one.

The bare loop steps the same robot under the same servos, with the targets of a recorded trial.
"""

import time

import numpy as np

from push_recovery.evaluation import rating
from push_recovery.evaluation.runner import open_runner
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.workers import Workers
from push_recovery.policy.model_file import Model
from push_recovery.simulation.interface import Start

IMPULSE = 200.0
SUBJECT = Subject.of(Model("valkyrie"))


def against_bare_gazebo() -> None:
    """Time trials through the nodes, then replay their physics calls with nothing around them."""
    with open_runner(SUBJECT, SUBJECT.conditions()) as runner:
        simulator, specs = runner.plant.simulator, rating.rung_specs(IMPULSE, 1, (0, 2, 4))
        runner.run(specs[0])  # to let the nodes find each other
        through_ros = bare = steps = 0.0
        reset, step = simulator.reset, simulator.step
        for spec in specs:
            starts: list[Start] = []
            calls: list[tuple[np.ndarray, ...]] = []
            simulator.reset = lambda start: (starts.append(start), reset(start), calls.clear())  # noqa: B023
            simulator.step = lambda *call: (calls.append(call), step(*call))  # noqa: B023
            began = time.perf_counter()
            runner.run(spec)
            through_ros += time.perf_counter() - began
            simulator.reset, simulator.step = reset, step

            began = time.perf_counter()
            reset(starts[0])
            for call in calls:
                step(*call)
            bare += time.perf_counter() - began
            steps += runner.plant.now
    print(f"bare Gazebo: {steps / 1000 / bare:.2f} × real time")
    print(f"lockstep through ROS: {bare / through_ros:.2f} × bare Gazebo")


def seconds_per_step(name: str, scenario: str) -> float:
    """Return the time for a physics step through the nodes, in trials at the fifth rung."""
    subject = Subject.of(Model(name))
    specs = rating.rung_specs(rating.rung(subject.robot.mass, 5), 1, (0, 2, 4))
    with open_runner(subject, subject.conditions(scenario=scenario)) as runner:
        runner.run(specs[0])
        began, steps = time.perf_counter(), 0
        for spec in specs:
            runner.run(spec)
            steps += runner.plant.now
        return (time.perf_counter() - began) / steps


def seconds_for(workers: int) -> float:
    """Return the time for 16 trials, once the workers have started."""
    with Workers(SUBJECT, SUBJECT.conditions(), workers) as pool:
        list(pool.run(rating.rung_specs(IMPULSE, 1, range(workers))))
        began = time.perf_counter()
        list(pool.run(rating.rung_specs(IMPULSE, 2)))
        return time.perf_counter() - began


if __name__ == "__main__":
    one, two = seconds_for(1), seconds_for(2)
    print(f"two workers: {one / two:.2f} × one, or {5 * two:.0f} s for a rung of 80 trials")
    against_bare_gazebo()
    for robot in ("valkyrie", "g1"):
        cost = seconds_per_step(robot, "hardware") / seconds_per_step(robot, "nominal")
        print(f"{robot}: hardware costs {cost:.2f} × nominal")
