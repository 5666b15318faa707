"""The IMU's velocity, from its acceleration and from the feet that stand still.

A Kalman filter integrates the acceleration, and corrects the velocity and the accelerometer's bias
with each loaded foot. In flight it only integrates, and a foot that disagrees too much with it is
taken to be slipping.
"""

import numpy as np

from push_recovery.robot.geometry import GRAVITY, UP, Array, length
from push_recovery.robot.readings import ImuReading
from push_recovery.robot.state import Frame

ACCELERATION_NOISE = 0.05  # m/s per √s, at rest
MOTION_NOISE = 0.003  # √s, times the acceleration: a rough ride integrates less well
BIAS_DRIFT = 0.01  # m/s² per √s
BLIND_ACCELERATION = 5.0  # m/s²: what may have happened while there were no readings
FOOT_NOISE = 0.03  # m/s, of a loaded foot that lies still
ROLLING_NOISE = 0.05  # m, times the foot's angular speed
SLIP_GATE = 11.3  # χ² with three degrees of freedom, at 99%
LOST_SECONDS = 0.6  # no foot slips for this long, so after it the filter is what is wrong
SLIDING_ACCELERATION = 1.5  # m/s². With less, a robot on both feet is not sliding.
STEADY_SECONDS = 0.07  # after this long like that, the feet are believed at once


class LegOdometry:
    """Call `integrate` with each IMU reading, and `correct` once a control period."""

    def __init__(self) -> None:
        """Start at rest."""
        self.position, self.velocity, self._bias = np.zeros((3, 3))
        self._covariance = np.diag(np.repeat([0.1**2, 0.15**2], 3))
        self._acceleration = np.zeros(3)
        self._rejected_for = self._steady_for = 0.0

    def integrate(self, imu: ImuReading, seconds: float) -> Array:
        """Predict over the time since the last reading. Return the velocity that was gained."""
        self._acceleration = acceleration = (
            imu.rotation @ (imu.acceleration - self._bias) - GRAVITY * UP
        )
        self.position = self.position + seconds * (self.velocity + seconds * acceleration / 2)
        self.velocity = self.velocity + seconds * acceleration
        transition = np.eye(6)
        transition[:3, 3:] = -seconds * imu.rotation
        noise = np.repeat([ACCELERATION_NOISE + MOTION_NOISE * length(acceleration), BIAS_DRIFT], 3)
        self._covariance = transition @ self._covariance @ transition.T
        self._covariance += np.diag(noise**2 * seconds)
        return seconds * acceleration

    def coast(self, seconds: float) -> None:
        """Predict over a gap in the readings."""
        self.position = self.position + seconds * self.velocity
        self._covariance[:3, :3] += np.eye(3) * (BLIND_ACCELERATION * seconds) ** 2

    def correct(self, contacts: Frame, seconds: float) -> None:
        """Use that these points, relative to the IMU, are at rest unless they seem to slip."""
        count, used = len(contacts.position), False
        steady = count == 2 and length(self._acceleration) < SLIDING_ACCELERATION
        self._steady_for = self._steady_for + seconds if steady else 0.0
        lost = self._rejected_for > (0 if self._steady_for > STEADY_SECONDS else LOST_SECONDS)
        if lost:
            self._covariance[:3, :3] += np.eye(3)
        for velocity, rolling in zip(
            contacts.velocity, length(contacts.angular_velocity), strict=True
        ):
            error = -velocity - self.velocity
            variance = (FOOT_NOISE + ROLLING_NOISE * rolling) ** 2
            precision = np.linalg.inv(self._covariance[:3, :3] + variance * np.eye(3))
            if error @ precision @ error < SLIP_GATE or lost:
                gain = self._covariance[:, :3] @ precision
                self.velocity = self.velocity + gain[:3] @ error
                self._bias = self._bias + gain[3:] @ error
                self._covariance = self._covariance - gain @ self._covariance[:3]
                used = True
        if used:
            self._rejected_for = 0.0
        elif count:
            self._rejected_for += seconds
