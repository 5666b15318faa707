"""The protocol's verdict on one disturbance, from the simulator's ground truth."""

import numpy as np

from push_recovery.evaluation.results import Outcome
from push_recovery.robot.geometry import Array, Mask, length
from push_recovery.robot.state import RobotState

BRACED_HEIGHT, BRACED_SPEED, BRACED_SHIFT = 0.95, 0.05, 0.05  # of the nominal; m/s; m
REST_SPEED, REST_HEIGHT = 0.1, 0.1  # m/s; of the nominal
REST_SECONDS, ALLOWED_SECONDS = 1.0, 6.0
STEP_LENGTH = 0.03  # m
STANDING_SPEED = 0.25  # m/s: a sole on the ground that is slower than this has arrived
EPSILON = 1e-9


class Judge:
    """Is shown the state once a control period, from the start of a trial."""

    def __init__(self, start: RobotState, nominal_height: float, normal: Array) -> None:
        """`nominal_height` is the CoM's in the stance, and `normal` the ground's."""
        self._start, self._nominal_height, self._normal = start, nominal_height, normal
        self._stood_at = start.soles.position.copy()
        self._moving = np.zeros(2, dtype=bool)
        self._resting_since: float | None = None
        self.steps = 0
        self.settle_seconds: float | None = None

    def _height(self, state: RobotState) -> float:
        """Return the CoM's height above the ground beneath it, against the nominal."""
        return float(state.com_position @ self._normal / self._normal[2] / self._nominal_height)

    def braced(self, state: RobotState) -> bool:
        """Return whether a robot about to be pushed has left the stance."""
        shift = length(state.soles.position - self._start.soles.position).max()
        moving = length(state.com_velocity) > BRACED_SPEED
        return bool(self._height(state) < BRACED_HEIGHT or moving or shift > BRACED_SHIFT)

    def count_steps(self, state: RobotState, feet_down: Mask) -> None:
        """Count each sole that has moved along the ground from where it last stood."""
        moved = length((state.soles.position - self._stood_at)[:, :2])
        setting_off = ~self._moving & (moved > STEP_LENGTH)
        self.steps += int(setting_off.sum())
        self._moving |= setting_off
        arrived = self._moving & feet_down & (length(state.soles.velocity) < STANDING_SPEED)
        self._stood_at[arrived] = state.soles.position[arrived]
        self._moving &= ~arrived

    def verdict(
        self, state: RobotState, feet_down: Mask, fallen: bool, seconds: float, pushing: bool
    ) -> Outcome | None:
        """Return the outcome `seconds` after a push began, or None while it is still open."""
        if fallen:
            return "fell"
        slow = length(state.com_velocity) < REST_SPEED
        tall = abs(self._height(state) - 1) <= REST_HEIGHT
        if pushing or not (slow and tall and feet_down.all()):
            self._resting_since = None
        elif self._resting_since is None:
            self._resting_since = seconds
        elif seconds - self._resting_since > REST_SECONDS - EPSILON:
            self.settle_seconds, self._resting_since = self._resting_since, None
            return "recovered"
        return "unsettled" if seconds > ALLOWED_SECONDS - EPSILON else None
