"""The simulated servos, with a record of what they did."""

import numpy as np

from push_recovery.robot.actuator import JointCommand, Servos
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array
from push_recovery.robot.stability import SAFE, mobilities, worst_mode


class Drives:
    """Applies the servo law at every physics step, and keeps the mean torque and the peaks."""

    def __init__(self, robot: Robot, plain: bool, window: int) -> None:
        """Average the torque over the last `window` physics steps."""
        self._servos = Servos(robot.actuators, plain)
        self._mobility = mobilities(robot, robot.stance[None]) if robot.foreign else None
        self._kd, self._share = np.zeros(0), 1.0
        self._log = np.zeros((2, window, len(robot.joints)))
        self._torques, self._speeds = self._log
        self.forget()

    def forget(self) -> None:
        """Clear the record."""
        self._log[:] = self._row = 0
        self._peaks = np.zeros_like(self._log[:, 0])
        self._filtered = np.zeros_like(self._speeds[0])

    def torque(self, command: JointCommand, angles: Array, speeds: Array) -> Array:
        """Return the torques for one physics step."""
        torque = self._servos.torque(command, angles, self._sensed(command, speeds))
        self._torques[self._row], self._speeds[self._row] = torque, speeds
        self._row = (self._row + 1) % len(self._torques)
        if self._row == 0:
            self._peaks = self.peak_ratios()
        return torque

    def _sensed(self, command: JointCommand, speeds: Array) -> Array:
        """Return the speeds to damp, filtered just enough for any kd that real drives can run.

        With a share α of each new speed, a mode is stable up to (2 − α) / α times the usual limit.
        """
        if self._mobility is None:
            return speeds
        if self._kd is not command.kd and not np.array_equal(self._kd, command.kd):
            worst, _ = worst_mode(self._mobility, command.kp, command.kd)
            self._share = 2 * SAFE / (SAFE + max(worst, SAFE))
        self._kd = command.kd
        self._filtered = self._share * speeds + (1 - self._share) * self._filtered
        return self._filtered

    def mean_torque(self) -> Array:
        """Return the recent mean torque, as a drive's filtered current sensor would."""
        return self._torques.mean(axis=0)

    def recent_torque(self, steps: int) -> Array:
        """Return the mean torque over the last few physics steps."""
        rows = np.arange(self._row - steps, self._row)
        return self._torques.take(rows, axis=0, mode="wrap").mean(axis=0)

    def peak_ratios(self) -> Array:
        """Return each joint's largest torque and speed so far, against its limits, (2, joints)."""
        limits = np.maximum(self._servos.limit(self._torques, self._speeds), 1e-9)
        ratios = np.abs([self._torques / limits, self._speeds / self._servos.max_speed])
        return np.maximum(self._peaks, ratios.max(axis=1))
