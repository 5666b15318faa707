"""How still a model stands in Gazebo, through the nodes, and how nearly it returns to its stance.

Usage: standing.py [MODEL]
"""

import sys

import numpy as np

from push_recovery import Model, RobotState
from push_recovery.evaluation import rating
from push_recovery.evaluation.runner import TrialRunner, open_runner
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.trial import START_ERROR, WAIT_SECONDS
from push_recovery.robot.geometry import length
from push_recovery.simulation.interface import Start

SECONDS = 60
RUNG = 10
SECONDS_AFTER_REST = 3


def states_for(runner: TrialRunner, seconds: float, rate: int) -> list[RobotState]:
    """Let the robot be, and return each state."""
    states = []
    for _ in range(round(seconds * rate)):
        runner.cycle()
        states.append(runner.plant.state)
    return states


def main(name: str = "valkyrie") -> None:
    """Stand from the earliest moment of a trial's push, then take one push in each sector."""
    model = Model(name)
    conditions, rate = Subject.of(model).conditions(), model.info.state_rate
    rng, impulse = np.random.default_rng(conditions.seed), rating.rung(model.robot.mass, RUNG)
    with open_runner(Subject.of(model), conditions) as runner:
        runner.reset(
            Start.upright(runner.plant.world, rng.normal(model.robot.stance, START_ERROR)), rng
        )
        settling, standing = (
            states_for(runner, WAIT_SECONDS[0], rate),
            states_for(runner, SECONDS, rate),
        )
        ends = []
        for spec in rating.rung_specs(impulse, 1):
            runner.run(spec, False)
            ends.append(states_for(runner, SECONDS_AFTER_REST, rate)[-1])

    path = np.array([state.com_position[:2] for state in standing])
    speeds = [state.joints.velocity for state in standing]
    print(f"the CoM settles {1000 * length(path[0] - settling[0].com_position[:2]):.1f} mm away")
    print(f"it then drifts {1000 * length(path - path[0]).max():.1f} mm in {SECONDS} s")
    print(f"RMS joint speed: {np.sqrt(np.mean(np.square(speeds))):.4f} rad/s")
    errors = [round(1000 * length(end.sole_gap - standing[-1].sole_gap)) for end in ends]
    print(f"after {impulse:g} N·s in each sector, the soles are misplaced by {errors} mm")


if __name__ == "__main__":
    main(*sys.argv[1:])
