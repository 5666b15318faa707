"""The first half of the control loop: from sensor readings, through checks, to the state."""

from collections import deque

import numpy as np

from push_recovery.control.checks import (
    BadInputError,
    Complaint,
    angles_of,
    check_finite,
    check_imu,
    driven_joints,
)
from push_recovery.control.fusion import SensorFusion
from push_recovery.control.leg_monitor import LegMonitor
from push_recovery.control.outliers import ImuFilter, JointFilter
from push_recovery.control.sensor_monitor import Sample, SensorMonitor
from push_recovery.control.watchdog import Watchdog
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array
from push_recovery.robot.readings import SECOND, ImuReading, SensorReading
from push_recovery.robot.state import JointState, RobotState, wrenches_on_soles

LONGEST_STEP = 0.05  # s. Integrating one IMU reading for longer would do more harm than good.
IMU_QUEUE = 1000


class StateEstimator:
    """Call `estimate` or `skip` once a control period, and `add_imu` with any readings between."""

    def __init__(self, robot: Robot, period: float, foot_sensors: bool) -> None:
        """`period` is in s. Without `foot_sensors`, the joints' efforts give the foot forces."""
        self._robot, self._period, self._foot_sensors = robot, period, foot_sensors
        self._fusion = SensorFusion(robot)
        self.reset()

    def reset(self) -> None:
        """Start again, at rest."""
        self._fusion.reset()
        self._joint_filter, self._imu_filter = JointFilter(self._robot, self._period), ImuFilter()
        self._monitor = SensorMonitor(self._robot, self._period, self._foot_sensors)
        self._legs = LegMonitor(self._robot, self._period)
        self._imu_queue: deque[tuple[int, ImuReading]] = deque(maxlen=IMU_QUEUE)
        self._imu_stamp = self._stamp = 0
        self._last: Sample | None = None
        self._substituted = False
        self.watchdog = Watchdog(self._period)
        self.state: RobotState | None = None
        """The last estimate."""
        self.complaint: Complaint | None = None
        """What is wrong with the sensors now."""

    def add_imu(self, stamp: int, imu: ImuReading) -> None:
        """Keep a reading until its period's joints can vouch for it, or raise `BadInputError`."""
        check_imu(imu)
        self._imu_queue.append((stamp, imu))

    def skip(self, problem: BadInputError) -> None:
        """Take note of a period without usable readings."""
        self.complaint = Complaint(str(problem), fatal=self.watchdog.miss(problem.age))

    def estimate(self, reading: SensorReading, imu_stamp: int | None = None) -> RobotState | None:
        """Return the state, or None if `complaint` says why there is none.

        `imu_stamp` is that of the reading's IMU, if it has one of its own.
        """
        try:
            wrenches = self._wrenches(reading)
            if reading.imu is None:
                raise BadInputError("there is no reading of the IMU")
            self.add_imu(reading.stamp if imu_stamp is None else imu_stamp, reading.imu)
            joints = self._joints(reading)
        except BadInputError as problem:
            self.skip(problem)
            return None
        self.watchdog.feed()
        imu = self._integrate_imu(joints)
        seconds, self._stamp = (reading.stamp - self._stamp) / SECOND, reading.stamp
        if not 0 < seconds < 2 * self.watchdog.limit:
            seconds = self._period
        self.state = state = self._fusion.estimate(joints, imu, wrenches, seconds)

        load = by_efforts = self._fusion.load_by_efforts
        if wrenches is not None:
            load = wrenches[:, 2].sum() / self._robot.weight
        comparable = (
            wrenches is not None and joints.effort.any() and self._fusion.contact_forces.observable
        )
        self._last = Sample(joints, imu, load, by_efforts if comparable else np.nan)
        self.complaint = self._monitor.update(self._last, seconds)
        if flipped := self._legs.update(self._fusion.links, joints.velocity, state.sole_wrenches):
            self.complaint = Complaint(flipped, fatal=True)
        return None if self.complaint and self.complaint.fatal else state

    def _wrenches(self, reading: SensorReading) -> Array | None:
        if not self._foot_sensors:
            return None
        if reading.foot_wrenches is None:
            raise BadInputError("there is no reading of the foot sensors")
        check_finite("a foot sensor", np.ravel(reading.foot_wrenches).tolist())
        return wrenches_on_soles(self._robot, np.asarray(reading.foot_wrenches))

    def _joints(self, reading: SensorReading) -> JointState:
        """Return the driven joints. One wild sample gives way to the last, and is no gap."""
        joints = driven_joints(self._robot, reading.joints, need_efforts=not self._foot_sensors)
        substituted, self._substituted = self._substituted, False
        try:
            self._joint_filter.update(angles_of(reading.joints), joints.velocity)
        except BadInputError:
            self._substituted = True
            if substituted or not self._last:
                raise
            return self._last.joints
        return joints

    def _integrate_imu(self, joints: JointState) -> ImuReading:
        """Integrate the readings that have come, and return the last."""
        speeds = [joints.velocity, *([self._last.joints.velocity] if self._last else [])]
        fastest = float(np.abs(speeds).max())
        while self._imu_queue:
            stamp, raw = self._imu_queue.popleft()
            seconds, self._imu_stamp = (stamp - self._imu_stamp) / SECOND, stamp
            if seconds or not self._last:
                self._imu = self._imu_filter(raw, fastest)
            if self._last and 0 < seconds < 1:
                step = seconds if seconds <= max(LONGEST_STEP, self._period) else self._period
                self._fusion.odometry.coast(seconds - step)
                self._fusion.integrate(self._imu, step)
        return self._imu
