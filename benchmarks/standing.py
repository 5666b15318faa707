"""How still a model stands in Gazebo, through the nodes, for a minute with no push.

Usage: standing.py [MODEL]
"""

import sys

import numpy as np

from push_recovery import Model
from push_recovery.evaluation.evaluate import conditions_for
from push_recovery.evaluation.rig import open_rig
from push_recovery.evaluation.trial import START_ERROR, WAIT_SECONDS
from push_recovery.simulation.interface import Start

SECONDS = 60


def main(name: str = "valkyrie") -> None:
    """Start as a trial does, and measure from the earliest moment of a trial's push."""
    model = Model(name)
    conditions, rate = conditions_for(model), model.info.state_rate
    rng, states = np.random.default_rng(conditions.seed), []
    with open_rig(conditions) as rig:
        angles = rng.normal(model.robot.stance, START_ERROR)
        rig.reset(Start.upright(rig.plant.world, angles), rng)
        for _ in range(round((WAIT_SECONDS[0] + SECONDS) * rate)):
            rig.cycle()
            states.append(rig.plant.state)
    path = np.array([state.com_position[:2] for state in states])
    drift = np.linalg.norm(path[-SECONDS * rate :] - path[-SECONDS * rate], axis=1).max()
    speeds = [state.joints.velocity for state in states[-SECONDS * rate :]]
    print(f"the CoM settles {1000 * np.linalg.norm(path[-SECONDS * rate] - path[0]):.1f} mm away")
    print(f"it then drifts {1000 * drift:.1f} mm in {SECONDS} s")
    print(f"RMS joint speed: {np.sqrt(np.mean(np.square(speeds))):.4f} rad/s")


if __name__ == "__main__":
    main(*sys.argv[1:])
