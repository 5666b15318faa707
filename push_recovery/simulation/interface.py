"""What every simulator offers: one robot on a plane, stepped a millisecond at a time."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType
from typing import Protocol

import numpy as np

from push_recovery.errors import UserError
from push_recovery.robot.actuator import SERVO_RATE, JointCommand
from push_recovery.robot.description import Robot
from push_recovery.robot.falls import GroundGauge
from push_recovery.robot.geometry import UP, Array, Pose
from push_recovery.robot.state import Frame, JointState, resting_links
from push_recovery.robot.unwelding import unweld
from push_recovery.simulation.drives import Drives
from push_recovery.simulation.perturbation import Perturbation

PHYSICS_RATE = SERVO_RATE
"""Physics steps per second."""


@dataclass(frozen=True)
class World:
    """All that a simulator is built from."""

    controlled: Robot
    """The robot as its controller knows it."""
    sensor_steps: int
    """Physics steps between readings of the sensors: one control period."""
    perturbation: Perturbation = Perturbation()
    gui: bool = False

    @cached_property
    def robot(self) -> Robot:
        """The same, with a joint for each one that is simulated."""
        return unweld(self.controlled) if self.perturbation.unwelded else self.controlled

    @cached_property
    def true_robot(self) -> Robot:
        """That, with its masses and motors as they really are."""
        return self.perturbation.apply(self.robot)

    @property
    def ground(self) -> Pose:
        """The ground's frame, whose z axis is its normal."""
        return Pose(rpy=(0.0, float(self.perturbation.slope), 0.0))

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
        facing = Pose(rpy=(0.0, 0.0, yaw))
        normal = facing.rotation.T @ world.normal
        feet = GroundGauge(world.robot).clearance(resting_links(world.robot, angles), normal).feet
        return cls(Pose((0.0, 0.0, height - feet.min() / (normal @ UP)), facing.rpy), angles)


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

    def step(self, command: JointCommand, steps: int, loads: Sequence[Load] = ()) -> None:
        """Take physics steps, with the servos following a command for the robot's joints."""

    def links(self) -> Frame:
        """Return the frames of all links."""

    def joints(self) -> JointState:
        """Return the joints' state, with the torques averaged over a control period."""

    def ankle_wrenches(self) -> Array:
        """Return the shins' wrenches in the feet's frames over the last period, (steps, 2, 6)."""


def open_simulator(name: str, world: World) -> Simulator:
    """Start `gazebo` or `mujoco`."""
    return _engine_module(name).Engine(world)


def engine_version(name: str) -> str:
    """Return the version of `gazebo` or `mujoco`."""
    return _engine_module(name).version()


def _engine_module(name: str) -> ModuleType:
    """Only the engine that is asked for has to be installed."""
    if name not in ("gazebo", "mujoco"):
        raise UserError(f"no simulator '{name}'. Valid simulators: gazebo, mujoco")
    return importlib.import_module(f"push_recovery.simulation.{name}")
