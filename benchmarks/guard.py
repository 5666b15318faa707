"""Unpushed walking under `hardware`, with starts, stops and turns. The guard should stay out.

Usage: guard.py WALKER [GUARD [MINUTES [SIMULATOR]]]. WALKER is a model from `import-policy`.
"""

import sys
from collections import Counter
from collections.abc import Iterator

import numpy as np

from push_recovery import ClosedLoop, Model
from push_recovery.control.controller import Mode
from push_recovery.evaluation.scenarios import scenario_named
from push_recovery.policy.description import CommandRanges
from push_recovery.robot.geometry import Array
from push_recovery.simulation.interface import Start

HOLD_SECONDS = 1.5, 4.0
SPEED_SECONDS = 6


def commands(ranges: CommandRanges, rate: int, rng: np.random.Generator) -> Iterator[Array]:
    """Yield each period's command. It jumps between rest, the ends of its ranges, and any value."""
    lower, upper = np.array([ranges.forward, ranges.left, ranges.turn]).T
    while True:
        ends = np.where(rng.random(3) < 0.5, lower, upper) * (rng.random(3) < 0.7)
        choices = np.array([np.zeros(3), ends, rng.uniform(lower, upper)])
        command = rng.choice(choices, p=[0.25, 0.4, 0.35])
        yield from [command] * round(rate * rng.uniform(*HOLD_SECONDS))


def main(walker: str, guard: str = "g1", minutes: str = "10", simulator: str = "gazebo") -> None:
    """Print the speeds reached, whatever interrupted the walk, and how near the guard came."""
    model, hardware, rng = Model(walker), scenario_named("hardware"), np.random.default_rng(0)
    loop = ClosedLoop(model, simulator, hardware.perturbation, hardware.sensors, guard=Model(guard))
    rate, ranges = model.info.state_rate, model.info.imported.command_ranges
    start = Start.upright(loop.plant.world, loop.plant.robot.stance)
    for speed in (0.5, ranges.forward[1]):
        loop.reset(start, rng)
        velocities = []
        for _ in range(SPEED_SECONDS * rate):
            loop.steer(speed)
            state = loop.cycle()
            velocities.append(state.com_velocity @ state.pelvis.rotation[:, 0])
        print(f"told {speed:g} m/s, it walks at {np.mean(velocities[2 * rate :]):.2f}")

    loop.reset(start, rng)
    endings: Counter[str] = Counter()
    peaks, periods = np.zeros(2), range(round(60 * float(minutes) * rate))
    for _, command in zip(periods, commands(ranges, rate, rng), strict=False):
        loop.steer(*command)
        loop.cycle()
        peaks = np.maximum(peaks, loop.driver.guard.detector.levels)
        if loop.driver.guarding or loop.controller.mode is not Mode.ACTIVE:
            endings[loop.controller.cause] += 1
            loop.reset(start, rng)
    print(f"{minutes} minutes: {dict(endings) or 'the walker drove throughout'}")
    print("peaks: {:.0%} of the threshold for a push, {:.0%} of that for balance".format(*peaks))


if __name__ == "__main__":
    main(*sys.argv[1:])
