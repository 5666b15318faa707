"""The first half of the control loop: from checked sensor readings to the robot's state."""

import numpy as np

from push_recovery.control.checks import BadInputError, check_finite, driven_joints
from push_recovery.control.leg_odometry import LegOdometry
from push_recovery.robot.description import Robot
from push_recovery.robot.readings import SECOND, ImuReading, SensorReading
from push_recovery.robot.state import RobotState

LONGEST_GAP = 0.1  # s. Integrating one IMU reading over a longer gap would do more harm than good.


class StateEstimator:
    """Call `estimate` once a control period, and `add_imu` with any IMU readings in between."""

    def __init__(self, robot: Robot, period: float, foot_sensors: bool) -> None:
        """`period` is in s. Without `foot_sensors`, the joints' efforts give the foot forces."""
        self._robot, self._period, self._foot_sensors = robot, period, foot_sensors
        self._odometry = LegOdometry(robot)
        self._imu_stamp = self._stamp = 0
        self.state: RobotState | None = None
        """The last estimate."""

    def reset(self) -> None:
        """Start again, at rest."""
        self._odometry.reset()
        self.state = None

    def add_imu(self, stamp: int, imu: ImuReading) -> None:
        """Integrate a reading. One whose stamp is no later than the last changes nothing."""
        seconds, self._imu_stamp = (stamp - self._imu_stamp) / SECOND, stamp
        if self.state and 0 < seconds < LONGEST_GAP:
            _check_imu(imu)
            self._odometry.integrate(imu, seconds)

    def estimate(self, reading: SensorReading) -> RobotState:
        """Return the state, or raise `BadInputError` with the sensor that is at fault."""
        joints = driven_joints(self._robot, reading.joints, need_efforts=not self._foot_sensors)
        if reading.imu is None:
            raise BadInputError("there is no reading of the IMU")
        _check_imu(reading.imu)
        wrenches = reading.foot_wrenches if self._foot_sensors else None
        if self._foot_sensors:
            if wrenches is None:
                raise BadInputError("there is no reading of the foot sensors")
            check_finite("a foot sensor", np.ravel(wrenches))
        seconds, self._stamp = (reading.stamp - self._stamp) / SECOND, reading.stamp
        if not 0 < seconds < LONGEST_GAP:
            seconds = self._period
        self.state = self._odometry.estimate(joints, reading.imu, wrenches, seconds)
        return self.state


def _check_imu(imu: ImuReading) -> None:
    check_finite("the IMU", [*imu.rotation.flat, *imu.angular_velocity, *imu.acceleration])
