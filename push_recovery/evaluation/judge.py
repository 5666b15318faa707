"""The protocol's verdict on one disturbance, from the simulator's ground truth."""

from collections import deque

import numpy as np

from push_recovery.evaluation.results import Outcome
from push_recovery.robot.geometry import Array, Mask, heading, length, unrotate, yaw_rotation
from push_recovery.robot.state import RobotState

BRACED_HEIGHT, BRACED_SPEED, BRACED_SHIFT = 0.95, 0.05, 0.05  # of the nominal; m/s; m
REST_SPEED, REST_HEIGHT = 0.1, 0.1  # m/s; of the nominal
REST_SECONDS, ALLOWED_SECONDS = 1.0, 6.0
STEP_LENGTH = 0.03  # m
STANDING_SPEED = 0.25  # m/s: a sole on the ground that is slower than this has arrived
EPSILON = 1e-9

PACE_TOLERANCE, PACE_SECONDS, WALKING_SECONDS = 0.25, 2.0, 8.0  # m/s; s; s
STRIDE_SECONDS = 1.0  # over which the speed before the push is averaged
UPRIGHT_HEIGHT, UPRIGHT_TILT = 0.8, 0.5  # of the CoM's nominal; rad, of the torso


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

    def lead_in(self, state: RobotState) -> None:
        """Take a state from before the push."""

    def braced(self, state: RobotState, fallen: bool = False) -> bool:
        """Return whether a robot about to be pushed has left the stance."""
        shift = length(state.soles.position - self._start.soles.position).max()
        moving = length(state.com_velocity) > BRACED_SPEED
        low = self._height(state) < BRACED_HEIGHT
        return bool(fallen or low or moving or shift > BRACED_SHIFT)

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


class WalkingJudge(Judge):
    """For a controller that is told to walk forward, and should be doing so again after a push."""

    def __init__(
        self, start: RobotState, nominal_height: float, normal: Array, speed: float, period: float
    ) -> None:
        """`speed` is the command, in m/s, and `period` the time between states."""
        super().__init__(start, nominal_height, normal)
        self._speed = speed
        self._before: deque[Array] = deque(maxlen=round(STRIDE_SECONDS / period))
        self._after: deque[Array] = deque(maxlen=round(PACE_SECONDS / period))

    def lead_in(self, state: RobotState) -> None:
        """Take a state from before the push."""
        self._before.append(_facing_velocity(state))
        self._stood_at = state.soles.position.copy()

    def braced(self, state: RobotState, fallen: bool = False) -> bool:
        """Return whether a robot about to be pushed has fallen, or is under half the speed."""
        slow = self._speed > 0 and np.mean(self._before, axis=0)[0] < self._speed / 2
        return bool(fallen or slow)

    def verdict(
        self, state: RobotState, feet_down: Mask, fallen: bool, seconds: float, pushing: bool
    ) -> Outcome | None:
        """Return the outcome `seconds` after a push began, or None while it is still open."""
        if fallen:
            return "fell"
        tall = self._height(state) >= UPRIGHT_HEIGHT
        if pushing or not tall or state.torso.rotation[2, 2] < np.cos(UPRIGHT_TILT):
            self._after.clear()
        else:
            self._after.append(_facing_velocity(state))
        if len(self._after) == self._after.maxlen:
            error = np.mean(self._after, axis=0) - (self._speed, 0.0)
            if np.hypot(*error) <= PACE_TOLERANCE:
                self.settle_seconds = seconds - PACE_SECONDS
                self._after.clear()
                return "recovered"
        return "unsettled" if seconds > WALKING_SECONDS - EPSILON else None


def _facing_velocity(state: RobotState) -> Array:
    """Return the CoM's velocity forward and to the left, as commands have it."""
    return unrotate(yaw_rotation(heading(state.pelvis.rotation)), state.com_velocity)[:2]
