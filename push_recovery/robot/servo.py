"""The joint servos, which turn position targets into torque at the physics rate."""

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array

LAW = "torque = clip(clip(kp*(target - q), +-kd*max_speed) - kd*dq, +-max_torque)"


class Servo:
    """PD control that keeps to the maker's torque and speed limits."""

    def __init__(self, robot: Robot, plain: bool = False) -> None:
        """Take the robot's gains and limits. `plain` imitates a commercial drive."""
        self.kp = np.array([robot.drives[name].kp for name in robot.joint_names])
        self.kd = np.array([robot.drives[name].kd for name in robot.joint_names])
        self.max_torque = np.array([joint.max_torque for joint in robot.joints])
        self.max_speed = np.array([joint.max_speed for joint in robot.joints])
        self.max_pull = self.kd * self.max_speed
        """The cap on the spring term: damping cancels it at the speed limit."""
        self._plain = plain

    def torque(self, target: Array, position: Array, velocity: Array) -> Array:
        """Return the torques, in N·m. None drives a joint past its speed limit."""
        pull = self.kp * (target - position)
        if self._plain:
            torque = pull - self.kd * velocity
            torque[(np.abs(velocity) > self.max_speed) & (torque * velocity > 0)] = 0.0
        else:
            torque = _clip(pull, self.max_pull) - self.kd * velocity
        return _clip(torque, self.max_torque)


def _clip(values: Array, limit: Array) -> Array:
    """Clip to ±limit, at a third of `np.clip`'s cost on a dozen joints."""
    return np.minimum(np.maximum(values, -limit), limit)
