"""The second half of the control loop: a policy inside its safety states and limits."""

import enum
from collections import deque
from collections.abc import Mapping

import numpy as np

from push_recovery.policy.model_file import Model
from push_recovery.policy.policy import ActorPolicy, Policy
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.falls import beyond_recovery
from push_recovery.robot.geometry import GRAVITY
from push_recovery.robot.state import RobotState

STANDING_LOAD = 0.25  # of the weight, on each foot
STANDING_SECONDS = 0.3
UNLOADED = 0.1  # of the weight, on both feet together
LIFTED_SECONDS = 0.2

Angles = Mapping[str, float]


class Mode(enum.Enum):
    """The safety states."""

    WAITING = "waiting"
    """Publishes nothing."""
    RAMPING = "ramping"
    """Moves slowly from the measured pose to the stance."""
    HOLDING = "holding"
    """Holds the stance until both feet carry the robot."""
    ACTIVE = "active"
    """The actor drives."""
    STOPPED = "stopped"
    """Targets follow the measured angles, so the servos only damp. Only `enable` ends it."""


class Controller:
    """Called at the model's state rate, it returns the targets by joint name, or none."""

    def __init__(self, model: Model, ramp_speed: float = 0.5) -> None:
        """Ramp no joint faster than `ramp_speed`, in rad/s."""
        self._robot = model.robot
        self._policy: Policy = ActorPolicy(model)
        self._period = 1 / model.info.state_rate
        self._ramp_step = ramp_speed * self._period
        robot = self._robot
        self._ranges = {joint.name: (joint.lower, joint.upper) for joint in robot.joints}
        self._ranges |= {name: (lock.lower, lock.upper) for name, lock in robot.locked.items()}
        self._pose = dict(zip(robot.joint_names, robot.stance.tolist(), strict=True))
        self._pose |= {name: lock.angle for name, lock in robot.locked.items()}
        self._climb_rates: deque[float] = deque(maxlen=round(LIFTED_SECONDS / self._period) + 1)
        self.reset()

    def reset(self) -> None:
        """Go back to waiting, with no memory of what went before."""
        self._targets: dict[str, float] = {}
        self._has_moved = False
        self.command: JointCommand | None = None
        """The last targets, with their gains."""
        self._enter(Mode.WAITING, "not enabled")

    def enable(self, ramp: bool = True) -> None:
        """Start from waiting or stopped. Without the ramp, the actor takes over at once."""
        if self.mode in (Mode.WAITING, Mode.STOPPED):
            self._targets = {} if ramp else {n: self._pose[n] for n in self._robot.joint_names}
            self._has_moved = True
            self._enter(Mode.RAMPING if ramp else Mode.ACTIVE, "enabled")

    def stop(self, cause: str) -> None:
        """Stop, and keep the first cause."""
        if self.mode is not Mode.STOPPED:
            self._enter(Mode.STOPPED, cause)

    def _enter(self, mode: Mode, cause: str) -> None:
        self.mode, self.cause = mode, cause
        self._standing_for = 0.0
        self._policy.reset()
        self._climb_rates.clear()

    def update(self, state: RobotState, measured: Angles) -> Angles:
        """Act on a sound state. `measured` has every reported joint's angle, locked ones too."""
        if self.mode is not Mode.WAITING and beyond_recovery(self._robot, state):
            self.stop("the robot has fallen")
        if self.mode is Mode.ACTIVE and self._lifted(state):
            self._targets = {}
            self._enter(Mode.RAMPING, "the robot is lifted")
        if self.mode is Mode.HOLDING and self._standing(state):
            self._enter(Mode.ACTIVE, "both feet are loaded")

        if self.mode is Mode.ACTIVE:
            self._run_actor(state)
            self._ramp([name for name in self._robot.locked if name in measured], measured)
        elif self.mode in (Mode.RAMPING, Mode.HOLDING):
            arrived = self._ramp([name for name in self._pose if name in measured], measured)
            if arrived and self.mode is Mode.RAMPING:
                self._enter(Mode.HOLDING, "waiting for both feet to be loaded")
        return self._issue(self._damping(measured) if self.mode is Mode.STOPPED else self._targets)

    def fail(self, cause: str, measured: Angles) -> Angles:
        """Act on an unsound state. `measured` is empty unless the joints can still be trusted."""
        if self.mode is not Mode.WAITING:
            self.stop(cause)
        return self._issue(self._damping(measured))

    def _issue(self, targets: Angles) -> Angles:
        position = np.array([*targets.values()])
        self.command = self._robot.named_command([*targets], position) if targets else None
        return dict(targets)

    def _damping(self, measured: Angles) -> Angles:
        if not self._has_moved:
            return {}
        return {name: self._clip(name, measured[name]) for name in self._pose if name in measured}

    def _clip(self, name: str, angle: float) -> float:
        lower, upper = self._ranges[name]
        return min(max(angle, lower), upper)

    def _run_actor(self, state: RobotState) -> None:
        try:
            self._targets.update(self._policy.act(state).targets)
        except Exception as error:  # whatever went wrong, the robot must stop and not the process
            self.stop(f"inference failed: {error}")

    def _ramp(self, names: list[str], measured: Angles) -> bool:
        """Move these joints' targets towards their pose, in step. Return whether they are there."""
        for name in names:
            if name not in self._targets:
                self._targets[name] = self._clip(name, measured[name])
        left = {name: self._pose[name] - self._targets[name] for name in names}
        farthest = max(map(abs, left.values()), default=0.0)
        remaining = 1 - self._ramp_step / farthest if farthest > self._ramp_step else 0.0
        for name in names:
            self._targets[name] = self._clip(name, self._pose[name] - remaining * left[name])
        return not remaining

    def _standing(self, state: RobotState) -> bool:
        loaded = (state.sole_wrenches[:, 2] > STANDING_LOAD * self._robot.weight).all()
        self._standing_for = self._standing_for + self._period if loaded else 0.0
        return self._standing_for >= STANDING_SECONDS

    def _lifted(self, state: RobotState) -> bool:
        """A robot in flight gains speed downwards. One that does not, with no load, is hanging."""
        rates = self._climb_rates
        if state.sole_wrenches[:, 2].sum() > UNLOADED * self._robot.weight:
            rates.clear()
            return False
        rates.append(state.com_velocity[2])
        return len(rates) == rates.maxlen and rates[0] - rates[-1] < GRAVITY * LIFTED_SECONDS / 3
