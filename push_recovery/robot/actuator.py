"""A joint's hardware, and the servo law that turns a command into its torque."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeFloat

from push_recovery.records import record
from push_recovery.robot.geometry import Array

LAW = "torque = clip(clip(kp*(target - q), +-kd*max_speed) - kd*dq, +-max_torque)"


@record
class Actuator:
    """A motor with its gearbox, as seen at the joint."""

    max_torque: NonNegativeFloat = 0.0
    """N·m."""
    max_speed: NonNegativeFloat = 0.0
    """rad/s."""
    damping: NonNegativeFloat = 0.0
    """Viscous friction, in N·m·s/rad."""
    friction: NonNegativeFloat = 0.0
    """Dry friction, in N·m."""


@dataclass(frozen=True)
class JointCommand:
    """What a PD drive takes. Each array has one value for each of `names`."""

    names: Sequence[str]
    position: Array
    """The targets, in rad."""
    kp: Array
    """N·m/rad. Zero leaves only damping."""
    kd: Array
    """N·m·s/rad."""

    @property
    def targets(self) -> dict[str, float]:
        """The positions by name."""
        return dict(zip(self.names, self.position.tolist(), strict=True))


class Servos:
    """PD control of several joints, within their actuators' limits."""

    def __init__(self, actuators: Sequence[Actuator], plain: bool = False) -> None:
        """With `plain`, act as commercial drives do: full torque right up to the speed limit."""
        self.max_torque = np.array([each.max_torque for each in actuators])
        self.max_speed = np.array([each.max_speed for each in actuators])
        self._plain = plain

    def max_proportional(self, kd: Array) -> Array:
        """Return the cap on the proportional torque, which damping cancels at the speed limit."""
        return kd * self.max_speed

    def torque(self, command: JointCommand, position: Array, velocity: Array) -> Array:
        """Return the torques, in N·m. None drives a joint past its speed limit."""
        proportional = command.kp * (command.position - position)
        if self._plain:
            torque = proportional - command.kd * velocity
            torque[(np.abs(velocity) > self.max_speed) & (torque * velocity > 0)] = 0.0
        else:
            torque = _clip(proportional, self.max_proportional(command.kd)) - command.kd * velocity
        return _clip(torque, self.max_torque)


def _clip(values: Array, limit: Array) -> Array:
    """Clip to ±limit, at a third of `np.clip`'s cost on a dozen joints."""
    return np.minimum(np.maximum(values, -limit), limit)
