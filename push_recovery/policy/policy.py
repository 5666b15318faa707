"""A policy turns states into joint commands. Ours is an actor behind an observation pipeline."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from push_recovery.policy.imported import ImportedPolicy
from push_recovery.policy.low_pass import Filter, LowPass
from push_recovery.policy.model_file import Model
from push_recovery.policy.observation import observe
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, Mask
from push_recovery.robot.state import RobotState


@runtime_checkable
class Policy(Protocol):
    """Whatever drives the joints while a controller is active."""

    def reset(self) -> None:
        """Forget the past. It is called each time that the policy takes over."""

    def act(self, state: RobotState) -> JointCommand:
        """Return the command for all driven joints, in the robot's order, once for each state."""


@runtime_checkable
class WalkingPolicy(Policy, Protocol):
    """A policy that also takes a velocity command."""

    def steer(self, velocity: Array) -> None:
        """Take the command before each `act`: forward and left in m/s, and the turn in rad/s."""


class ObservationPipeline:
    """All that surrounds an actor, for one robot in a node or a batch of them in training."""

    def __init__(self, robot: Robot, terms: Sequence[str], low_pass: LowPass | None) -> None:
        """Start with the stance as the last target."""
        self._robot, self._terms, self._filter = robot, terms, Filter(low_pass)
        self._last_target = robot.stance

    def observe(self, state: RobotState, restart: Mask | bool) -> Array:
        """Return the actor's input (..., values). Rows that `restart` forget what went before."""
        return self._filter(observe(self._robot, self._terms, state, self._last_target), restart)

    def targets(self, action: Array) -> Array:
        """Return the joint targets for the actor's output (..., joints), and remember them."""
        robot = self._robot
        self._last_target = np.clip(robot.stance + robot.action_scale * action, *robot.joint_range)
        return self._last_target


class ActorPolicy:
    """The `Policy` of a model file from `train`."""

    def __init__(self, model: Model) -> None:
        """Expect states at the model's `state_rate`."""
        self._model = model
        self._decimation = model.info.state_rate // model.info.control_rate
        self.reset()

    def reset(self) -> None:
        """Forget the past."""
        info = self._model.info
        self._pipeline = ObservationPipeline(info.robot, info.observation, info.low_pass)
        self._states_seen = 0

    def act(self, state: RobotState) -> JointCommand:
        """Filter every state, and run the actor on those that fall on its control rate.

        Raises:
            FloatingPointError: If the actor's output is not finite.
        """
        observation = self._pipeline.observe(state, restart=self._states_seen == 0)
        if self._states_seen % self._decimation == 0:
            action = self._model.act(observation[None])[0]
            if not np.isfinite(action).all():  # clipping would hide an infinity
                raise FloatingPointError("the actor's output is not finite")
            self._command = self._model.robot.command(self._pipeline.targets(action))
        self._states_seen += 1
        return self._command


def policy_of(model: Model) -> Policy:
    """Return the policy that a model file describes."""
    description = model.info.imported
    return ImportedPolicy(model, description) if description else ActorPolicy(model)
