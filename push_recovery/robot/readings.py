"""What a real robot measures, before anything is estimated from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from push_recovery.robot.geometry import Array

SECOND = 1_000_000_000
"""Stamps are whole nanoseconds, as in ROS, so that their differences are exact."""


class JointReading(NamedTuple):
    """One joint's angle (rad), speed (rad/s) and torque (N·m). What is not reported is NaN."""

    position: float
    velocity: float
    effort: float


@dataclass(frozen=True)
class ImuReading:
    """An IMU's reading, by REP 145."""

    rotation: Array
    """(3, 3): from the sensor's axes to a world whose z is up."""
    angular_velocity: Array
    """In rad/s, in the sensor's axes."""
    acceleration: Array
    """In m/s², in the sensor's axes. At rest it is g, upwards."""


@dataclass(frozen=True)
class SensorReading:
    """All of a robot's sensors at one instant."""

    stamp: int
    """In ns."""
    joints: Mapping[str, JointReading]
    """By name. Locked joints are optional, and unknown ones are ignored."""
    imu: ImuReading | None
    foot_wrenches: Array | None = None
    """(2, 6): the ground's force (N) and torque (N·m) on each foot, in its sensor's frame."""
