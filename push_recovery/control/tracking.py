"""Whether each joint does as it is told. One that is flipped, dead or blocked does not."""

from collections import deque

import numpy as np

from push_recovery.control.agreement import Agreement
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array
from push_recovery.robot.state import JointState

SIGNIFICANT_TORQUE = 0.06  # of the limit
FAST = 0.3  # of the speed limit. A faster joint may have no torque left.
LATENCY = 0.06  # s: an effort may answer any command up to this old
BLOCKED_ERROR, BLOCKED_TORQUE, BLOCKED_SECONDS = 0.4, 0.3, 0.3  # rad; of the limit; s


class TrackingMonitor:
    """Compares the joints' efforts with what PD control of their reported angles would give."""

    def __init__(self, robot: Robot, period: float) -> None:
        """Expect to be updated every `period` seconds."""
        self._robot, self._period = robot, period
        self._limits = np.array([each.driving_torque for each in robot.actuators])
        self._fast = FAST * np.array([each.max_speed for each in robot.actuators])
        self._agreement = Agreement(len(self._limits), SIGNIFICANT_TORQUE * self._limits, period)
        self._commands: deque[Array] = deque(maxlen=1 + round(LATENCY / period))
        self._blocked_for = np.zeros_like(self._limits)

    def update(self, joints: JointState, command: JointCommand, hanging: bool) -> str | None:
        """Take the state that followed this command, and return a joint's fault."""
        robot, effort = self._robot, joints.effort
        places = [command.names.index(name) for name in robot.joint_names]
        self._commands.append(np.array([command.position, command.kp, command.kd])[:, places])
        targets, kp, kd = np.array(self._commands).swapaxes(0, 1)
        errors = targets - joints.position
        expected = kp * errors - kd * joints.velocity
        expected = np.minimum(np.maximum(expected, -self._limits), self._limits)
        telling = (np.abs(joints.velocity) < self._fast) & (effort != 0)  # zero is "not reported"
        found = self._agreement.update(expected, np.where(telling, effort, np.nan))
        if found and found[1] != "smaller":  # a drive may be stiffer than it was asked to be
            name = robot.joint_names[found[0]]
            return (
                f"the effort of {name} does not match its command. Is it flipped, or its motor off?"
            )
        if hanging:
            straining = np.abs(effort) > BLOCKED_TORQUE * self._limits
            blocked = straining & (np.abs(errors[-1]) > BLOCKED_ERROR)
            self._blocked_for = (self._blocked_for + self._period) * blocked
            if self._blocked_for.max() > BLOCKED_SECONDS:
                name = robot.joint_names[self._blocked_for.argmax()]
                return f"{name} does not reach its target. Is it flipped, or blocked?"
        return None
