"""The simulated servos, with a record of what they did."""

import numpy as np

from push_recovery.robot.actuator import JointCommand, Servos
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array


class Drives:
    """Applies the servo law at every physics step, and keeps the mean torque and the peaks."""

    def __init__(self, robot: Robot, plain: bool, window: int) -> None:
        """Average the torque over the last `window` physics steps."""
        self._servos = Servos(robot.actuators, plain)
        self._log = np.zeros((2, window, len(robot.joints)))
        self._torques, self._speeds = self._log
        self.forget()

    def forget(self) -> None:
        """Clear the record."""
        self._log[:] = self._row = 0
        self._peaks = np.zeros_like(self._log[:, 0])

    def torque(self, command: JointCommand, angles: Array, speeds: Array) -> Array:
        """Return the torques for one physics step."""
        torque = self._servos.torque(command, angles, speeds)
        self._torques[self._row], self._speeds[self._row] = torque, speeds
        self._row = (self._row + 1) % len(self._torques)
        if self._row == 0:
            self._peaks = self.peak_ratios()
        return torque

    def mean_torque(self) -> Array:
        """Return the recent mean torque, as a drive's filtered current sensor would."""
        return self._torques.mean(axis=0)

    def recent_torque(self, steps: int) -> Array:
        """Return the mean torque over the last few physics steps."""
        return self._torques[np.arange(self._row - steps, self._row)].mean(axis=0)

    def peak_ratios(self) -> Array:
        """Return each joint's largest torque and speed so far, against its limits, (2, joints)."""
        limits = np.maximum(self._servos.limit(self._torques, self._speeds), 1e-9)
        ratios = np.abs([self._torques / limits, self._speeds / self._servos.max_speed])
        return np.maximum(self._peaks, ratios.max(axis=1))
