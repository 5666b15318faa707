"""An hour of standing and being pushed under `hardware`, which no safety check should interrupt.

Usage: false_alarms.py [MODEL [RUNGS [MINUTES]]]. Pushes are uniform up to RUNGS rungs.
"""

import sys
from collections import Counter

import numpy as np

from push_recovery import ClosedLoop, Model
from push_recovery.control.controller import Mode
from push_recovery.evaluation import rating
from push_recovery.evaluation.scenarios import scenario_named
from push_recovery.simulation.interface import Start

SECONDS_BETWEEN = 6


def main(name: str = "g1", rungs: str = "8", minutes: str = "60") -> None:
    """Print whatever ended the active state, and the gaps that were counted."""
    model, hardware, rng = Model(name), scenario_named("hardware"), np.random.default_rng(0)
    loop = ClosedLoop(model, "mujoco", hardware.perturbation, hardware.sensors)
    pushes, hardest = (
        round(60 * float(minutes) / SECONDS_BETWEEN),
        rating.rung(model.robot.mass, int(rungs)),
    )
    endings: Counter[str] = Counter()
    impulse = direction = 0.0
    for _ in range(pushes):
        for period in range(SECONDS_BETWEEN * model.info.state_rate):
            if period == model.info.state_rate:
                impulse, direction = rng.uniform(0, hardest), rng.uniform(0, 360)
                loop.push(impulse, direction)
            loop.cycle()
            if loop.controller.mode is not Mode.ACTIVE:
                endings[loop.controller.cause] += 1
                height = loop.plant.state.com_position[2] / model.robot.com_height
                push = f"{impulse:.0f} N·s towards {direction:.0f}°"
                print(f"after {push}, with the CoM at {height:.0%} of its height", flush=True)
                loop.reset(Start.upright(loop.plant.world, loop.plant.robot.stance), rng)
                break
    print(f"{pushes} pushes of up to {hardest:g} N·s: {dict(endings) or 'active throughout'}")
    print(f"samples that were held back since the last reset: {loop.controller.watchdog.gaps}")


if __name__ == "__main__":
    main(*sys.argv[1:])
