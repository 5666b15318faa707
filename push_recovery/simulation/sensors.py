"""Simulated IMUs, encoders and foot sensors, perfect or with a real robot's errors."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from transforms3d.euler import euler2mat

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import GRAVITY, UP, Array
from push_recovery.robot.readings import SECOND, ImuReading, JointReading, SensorReading
from push_recovery.robot.state import Frame, JointState, wrenches_at_sensors
from push_recovery.simulation.interface import PHYSICS_RATE
from push_recovery.simulation.plant import Plant

Sensors = Literal["truth", "raw", "raw_without_feet"]
STEP_NANOSECONDS = SECOND // PHYSICS_RATE


@dataclass(frozen=True)
class Noise:
    """Standard deviations. A bias is drawn once at each reset, the rest at each reading."""

    joint_position: float = 0.001  # rad
    joint_velocity: float = 0.02  # rad/s
    joint_effort: float = 0.005  # of the torque limit
    orientation: float = 0.001  # rad
    orientation_bias: float = 0.005  # rad
    gyro: float = 0.005  # rad/s
    gyro_bias: float = 0.002  # rad/s
    accelerometer: float = 0.05  # m/s²
    accelerometer_bias: float = 0.05  # m/s²
    foot_force: float = 0.005  # of the robot's weight
    foot_torque: float = 0.0003  # m, times the robot's weight


class Imu:
    """A perfect IMU on a frame. Like a real one, it averages acceleration between reads."""

    def __init__(self, period: float) -> None:
        """Expect to be read every `period` seconds, starting at rest."""
        self._period, self._velocity = period, np.zeros(3)

    def read(self, link: Frame, seconds: float | None = None) -> ImuReading:
        """Return the reading, `seconds` after the last if that is not the usual period."""
        acceleration = (link.velocity - self._velocity) / (seconds or self._period) + GRAVITY * UP
        self._velocity, rotation = link.velocity, link.rotation
        return ImuReading(rotation, link.angular_velocity @ rotation, acceleration @ rotation)


def imu_frame(plant: Plant) -> Frame:
    """Return the frame of the robot's IMU."""
    robot = plant.robot
    link = plant.links[robot.link_index[robot.imu_mount.link]]
    return link.attached(robot.imu.pose) if robot.imu else link


class SensorErrors:
    """Adds one run's biases, and noise, to perfect readings."""

    def __init__(self, robot: Robot, rng: np.random.Generator, noise: Noise = Noise()) -> None:
        """Draw the biases."""
        self._noise, self._normal = noise, rng.normal
        self._effort = noise.joint_effort * np.array([each.max_torque for each in robot.actuators])
        self._wrench = robot.weight * np.repeat([noise.foot_force, noise.foot_torque], 3)
        spreads = [[noise.orientation_bias], [noise.gyro_bias], [noise.accelerometer_bias]]
        self._biases = rng.normal(0.0, spreads, (3, 3))

    def joints(self, true: JointState) -> JointState:
        """Return what the encoders and current sensors report."""
        return JointState(
            self._normal(true.position, self._noise.joint_position),
            self._normal(true.velocity, self._noise.joint_velocity),
            self._normal(true.effort, self._effort),
        )

    def imu(self, true: ImuReading) -> ImuReading:
        """Return what the IMU reports."""
        spreads = [[self._noise.orientation], [self._noise.gyro], [self._noise.accelerometer]]
        tilt, gyro, accelerometer = self._normal(self._biases, spreads)
        return ImuReading(
            true.rotation @ euler2mat(*tilt),
            true.angular_velocity + gyro,
            true.acceleration + accelerometer,
        )

    def wrenches(self, true: Array) -> Array:
        """Return what the foot sensors report."""
        return self._normal(true, self._wrench)


class SensorSuite:
    """A plant's sensors. Read them once a control period."""

    def __init__(self, plant: Plant, sensors: Sensors) -> None:
        """With `truth` they are perfect, and otherwise they are the real robot's."""
        self._plant, self.raw = plant, sensors != "truth"
        self.has_feet = not self.raw or (sensors == "raw" and plant.robot.foot_sensors)

    def reset(self, rng: np.random.Generator) -> None:
        """Start again, drawing the errors from `rng`."""
        self._imu = Imu(self._plant.world.sensor_steps / PHYSICS_RATE)
        self._errors = SensorErrors(self._plant.robot, rng)

    def read(self) -> SensorReading:
        """Return the reading of the plant's present state."""
        plant, state = self._plant, self._plant.state
        robot, joints = plant.robot, state.joints
        wrenches = wrenches_at_sensors(robot, state.sole_wrenches)
        imu = self._imu.read(imu_frame(plant))
        if self.raw:
            joints = self._errors.joints(joints)
            wrenches = self._errors.wrenches(wrenches)
            imu = self._errors.imu(imu)
        columns = joints.position.tolist(), joints.velocity.tolist(), joints.effort.tolist()
        by_name = dict(zip(robot.joint_names, map(JointReading, *columns), strict=True))
        stamp = plant.now * STEP_NANOSECONDS
        return SensorReading(stamp, by_name, imu, wrenches if self.has_feet else None)
