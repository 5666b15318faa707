"""What every simulator offers: one robot on a plane, stepped a millisecond at a time."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from push_recovery.errors import UserError
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import UP, Array, Pose
from push_recovery.robot.ground import GroundGauge
from push_recovery.robot.state import Frame, JointState, resting_links
from push_recovery.simulation.drives import Drives

PHYSICS_RATE = 1000
"""Physics steps per second. The servos run at this rate too."""


@dataclass(frozen=True)
class World:
    """All that a simulator is built from."""

    robot: Robot
    sensor_steps: int
    """Physics steps between readings of the ankle wrenches: one control period."""
    friction: float = 1.0
    slope: float = 0.0
    """The ground's tilt about the world's y axis, in rad."""
    plain_drive: bool = False
    gui: bool = False

    @property
    def ground(self) -> Pose:
        """The ground's frame, whose z axis is its normal."""
        return Pose(rpy=(0.0, self.slope, 0.0))

    @property
    def normal(self) -> Array:
        """The ground's unit normal."""
        return self.ground.rotation[:, 2]


@dataclass(frozen=True)
class Start:
    """A motionless robot's pelvis pose and joint angles."""

    pelvis: Pose
    angles: Array

    @classmethod
    def upright(cls, world: World, angles: Array, yaw: float = 0.0, height: float = 0.0) -> "Start":
        """Hold the pelvis level, with the lowest corner of the soles `height` above the ground."""
        turn = Pose(rpy=(0.0, 0.0, yaw))
        normal = turn.rotation.T @ world.normal
        feet, _ = GroundGauge(world.robot).clearances(resting_links(world.robot, angles), normal)
        return cls(Pose((0.0, 0.0, height - feet.min() / (normal @ UP)), turn.rpy), angles)


@dataclass(frozen=True)
class Load:
    """A force and a torque in the world's axes, acting at a point in a link's frame."""

    link: str
    point: Array
    force: Array
    torque: Array = field(default_factory=lambda: np.zeros(3))


class Simulator(Protocol):
    """A physics engine with the robot and its servos in it."""

    world: World
    drives: Drives

    def reset(self, start: Start) -> None:
        """Forget the past, then hold `start`'s angles until the sensors' first reading."""

    def step(self, targets: Array, steps: int, loads: Sequence[Load] = ()) -> None:
        """Take physics steps, with the servos pulling towards `targets`."""

    def links(self) -> Frame:
        """Return the frames of all links."""

    def joints(self) -> JointState:
        """Return the joints' state, with the torques averaged over a control period."""

    def ankle_wrenches(self) -> Array:
        """Return the last reading of each shin's wrench on its foot, in the foot's frame (2, 6)."""


def open_simulator(name: str, world: World) -> Simulator:
    """Start `gazebo` or `mujoco`. Only the one asked for has to be installed."""
    if name not in ("gazebo", "mujoco"):
        raise UserError(f"no simulator '{name}'. Valid simulators: gazebo, mujoco")
    return importlib.import_module(f"push_recovery.simulation.{name}").Engine(world)
