"""Whether the robot stands on its feet, or something else holds it up."""

import math
from collections import deque

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import GRAVITY
from push_recovery.robot.state import RobotState

STANDING_LOAD = 0.6  # of the weight, on both feet together
STANDING_SECONDS = 0.1
UNLOADED = 0.3  # of the weight
LIFTED_SECONDS = 0.3
LIFTED_SHARE = 0.7  # of that time. A recovery over one straight leg can reach two thirds.
FREE_FALL = 0.7  # of g
STRAIGHT_KNEE, FLAT_SOLE = 0.25, 0.04  # rad


class Support:
    """Is shown the state once a control period, in every safety state."""

    def __init__(self, robot: Robot, period: float) -> None:
        """Know nothing yet, so neither stand nor hang."""
        self._robot, self._period = robot, period
        self._load = self._loaded_for = 0.0
        self._held_up = deque(
            [False] * round(LIFTED_SECONDS / period), round(LIFTED_SECONDS / period)
        )
        self._climb_rate = 0.0
        blind = robot.foreign and not robot.foot_sensors
        self._knees = [robot.link_index[shin] - 1 for shin in robot.shins] if blind else []

    def update(self, state: RobotState) -> None:
        """Take one state."""
        self._load = load = float(state.sole_wrenches[:, 2].sum()) / self._robot.weight
        self._loaded_for = self._loaded_for + self._period if load > STANDING_LOAD else 0.0
        # A robot in flight gains speed downwards. One that does not, with no load, is held up.
        before, self._climb_rate = self._climb_rate, float(state.com_velocity[2])
        falling = before - self._climb_rate > FREE_FALL * GRAVITY * self._period
        self._held_up.append(load < UNLOADED and not (falling or self._on_straight_leg(state)))

    def _on_straight_leg(self, state: RobotState) -> bool:
        """Some walkers stand on legs whose torques do not show their load, but on flat soles."""
        return any(
            abs(state.joints.position[knee]) < STRAIGHT_KNEE and level > math.cos(FLAT_SOLE)
            for knee, level in zip(self._knees, state.soles.rotation[:, 2, 2], strict=False)
        )

    @property
    def loaded(self) -> bool:
        """Whether the feet carry a good part of the robot now."""
        return self._load > UNLOADED

    @property
    def standing(self) -> bool:
        """Whether they have carried most of it for long enough to rule out a bump."""
        return self._loaded_for > STANDING_SECONDS - 1e-9

    @property
    def lifted(self) -> bool:
        """Whether something else has been holding the robot up."""
        return sum(self._held_up) >= LIFTED_SHARE * len(self._held_up)
