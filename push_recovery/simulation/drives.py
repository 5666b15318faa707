"""The simulated servos, with a record of what they did."""

import dataclasses

import numpy as np

from push_recovery.robot.actuator import JointCommand, Servos
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array
from push_recovery.robot.stability import LIMIT, mobilities, stable_scale, worst_mode


class Drives:
    """Applies the servo law at every physics step, and keeps the mean torque and the peaks."""

    def __init__(self, robot: Robot, plain: bool, window: int) -> None:
        """Average the torque over the last `window` physics steps."""
        self._servos = Servos(robot.actuators, plain)
        self._mobility = mobilities(robot, robot.stance[None]) if robot.foreign else None
        self._asked: JointCommand | None = None
        self._log = np.zeros((2, window, len(robot.joints)))
        self._torques, self._speeds = self._log
        self.forget()

    def forget(self) -> None:
        """Clear the record."""
        self._log[:] = self._row = 0
        self._peaks = np.zeros_like(self._log[:, 0])

    def torque(self, command: JointCommand, angles: Array, speeds: Array) -> Array:
        """Return the torques for one physics step."""
        torque = self._servos.torque(self._stable(command), angles, speeds)
        self._torques[self._row], self._speeds[self._row] = torque, speeds
        self._row = (self._row + 1) % len(self._torques)
        if self._row == 0:
            self._peaks = self.peak_ratios()
        return torque

    def _stable(self, command: JointCommand) -> JointCommand:
        """Lower any kd that real drives can run, and that would diverge at our lower rate."""
        mobility, last = self._mobility, self._asked
        if mobility is None:
            return command
        if command is not last:
            kp, kd = command.kp, command.kd
            if last is None or (kd != last.kd).any():
                unstable = worst_mode(mobility, kp, kd)[0] >= LIMIT
                scale = stable_scale(mobility, kp, kd, np.ones_like(kd)) if unstable else None
                self._kd = kd if scale is None else scale * kd
            self._asked, self._run = command, dataclasses.replace(command, kd=self._kd)
        return self._run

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
