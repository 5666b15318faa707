"""Running an imported policy, with the arithmetic of its own runtime."""

from collections import deque

import numpy as np

from push_recovery.policy.description import Clock, Description, ObservedTerm, Range
from push_recovery.policy.model_file import Model
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.geometry import Array, unrotate
from push_recovery.robot.state import RobotState


class GaitClock:
    """Counts the phases of a `Clock`, in cycles."""

    def __init__(self, clock: Clock, control_rate: int) -> None:
        """Start at the clock's first phase."""
        self._clock, self._step = clock, 1 / (clock.period * control_rate)
        self._phase = clock.start

    def tick(self, velocity: Array) -> Array:
        """Return this period's sines and cosines, under a command (forward, left, turn)."""
        clock = self._clock
        moving = max(np.hypot(*velocity[:2]), abs(velocity[2])) >= clock.standing_below
        if moving or clock.standing_phase is None:
            phases = self._phase + np.array(clock.offsets)
            self._phase = (self._phase + self._step) % 1
        else:
            phases, self._phase = np.full(len(clock.offsets), clock.standing_phase), 0.0
        return np.concatenate([np.sin(2 * np.pi * phases), np.cos(2 * np.pi * phases)])


class ImportedPolicy:
    """The `WalkingPolicy` of a model file from `import-policy`."""

    def __init__(self, model: Model, description: Description) -> None:
        """Expect states at the description's `control_rate`."""
        self._model, self._description, robot = model, description, model.robot
        place = robot.joint_names.index
        self._observed = [
            [place(name) for name in each.joints or description.joints]
            for each in description.observation
        ]
        self._driven = [place(name) for name in description.action_joints]
        ranges = description.command_ranges
        self._velocity_range = np.array([ranges.forward, ranges.left, ranges.turn]).T
        self._velocity = np.zeros(3)
        self._points = {
            "origin": np.zeros(3),
            "com": np.array(robot.links[0].push_point),
            "imu": np.array(robot.imu_mount.pose.xyz),
        }
        self.reset()

    def reset(self) -> None:
        """Forget the history, the last action, the clock and the recurrent state."""
        description = self._description
        self._histories = [deque[Array](maxlen=each.history) for each in description.observation]
        self._last_action = np.zeros(len(self._driven))
        self._clock = description.clock and GaitClock(description.clock, description.control_rate)
        self._memory = self._model.blank_memory()

    def steer(self, velocity: Array) -> None:
        """Take the command (forward, left, turn), within the ranges that it was trained on."""
        self._velocity = np.clip(velocity, *self._velocity_range)

    def act(self, state: RobotState) -> JointCommand:
        """Return the command, whose targets may lie beyond the joints' ranges.

        Raises:
            FloatingPointError: If the network's output is not finite.
        """
        action, robot = self._description.action, self._model.robot
        output, self._memory = self._model.step(self._observe(state), self._memory)
        if not np.isfinite(output).all():  # clipping would hide an infinity
            raise FloatingPointError("the actor's output is not finite")
        self._last_action = _clipped(output.astype(float), action.output_clip)
        offset = robot.stance[self._driven] if action.offset is None else np.array(action.offset)
        aims = offset + np.array(action.scale) * self._last_action
        if action.target_clip:
            aims = np.clip(aims, *np.array(action.target_clip).T)
        targets = robot.stance.copy()
        targets[self._driven] = aims
        return robot.command(targets)

    def _observe(self, state: RobotState) -> Array:
        description = self._description
        clock = self._clock.tick(self._velocity) if self._clock else np.zeros(0)
        terms = zip(description.observation, self._observed, self._histories, strict=True)
        for term, joints, history in terms:
            raw = clock if term.term == "clock" else self._read(term, joints, state)
            values = _scaled(term, raw)
            if not history:
                history.extend([values * (description.history_fill == "first")] * term.history)
            history.append(values)
        groups = self._histories
        if description.history_order == "frame":
            return np.concatenate([each for frame in zip(*groups, strict=True) for each in frame])
        return np.concatenate([each for history in groups for each in history])

    def _read(self, term: ObservedTerm, joints: list[int], state: RobotState) -> Array:
        pelvis = state.pelvis
        match term.term:
            case "gravity":
                return -pelvis.rotation[2]
            case "angular_velocity":
                return unrotate(pelvis.rotation, pelvis.angular_velocity)
            case "linear_velocity":
                return unrotate(pelvis.rotation, pelvis.shifted(self._points[term.at]).velocity)
            case "command":
                return self._velocity
            case "joint_offset":
                return (state.joints.position - self._model.robot.stance)[joints]
            case "joint_angle":
                return state.joints.position[joints]
            case "joint_speed":
                return state.joints.velocity[joints]
        return self._last_action


def _scaled(term: ObservedTerm, values: Array) -> Array:
    if term.components:
        values = values[list(term.components)]
    if term.scale_first:
        return _clipped(values * term.scale, term.clip)
    return _clipped(values, term.clip) * term.scale


def _clipped(values: Array, limits: Range | None) -> Array:
    return np.clip(values, *limits) if limits else values
