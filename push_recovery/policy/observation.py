"""What the actor sees. The trainer calls this with thousands of states, the node with one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from push_recovery.robot.description import SIDES, Robot
from push_recovery.robot.geometry import (
    Array,
    heading,
    roll_and_pitch,
    unrotate,
    yaw_rotation,
)
from push_recovery.robot.state import RobotState, standing_state
from push_recovery.robot.symmetry import FLIP_Y, Mirror, joint_mirror


@dataclass(frozen=True)
class View:
    """A state as the robot faces it: x along the pelvis's heading, z straight up."""

    robot: Robot
    state: RobotState
    last_target: Array

    @cached_property
    def _heading_frame(self) -> Array:
        return yaw_rotation(heading(self.state.pelvis.rotation))

    def facing(self, vectors: Array) -> Array:
        """Return world vectors (..., 3) in the heading's axes."""
        return unrotate(self._heading_frame, vectors)

    def from_pelvis(self, points: Array) -> Array:
        """Return world points (..., n, 3) relative to the pelvis, flattened to (..., 3n)."""
        offsets = (points - self.state.pelvis.position[..., None, :]) @ self._heading_frame
        return offsets.reshape(*offsets.shape[:-2], -1)

    @property
    def chest(self) -> Array:
        """The centre of mass of the maker's torso link, as a stack of one point."""
        point = self.robot.links[self.robot.link_index[self.robot.torso]].push_point
        return self.state.torso.shifted(np.array(point)).position[..., None, :]


@dataclass(frozen=True)
class Term:
    """A named part of the observation."""

    read: Callable[[View], Array]
    source: Literal["joints", "pelvis", "torso", "soles", "com", "wrenches"]
    """The part of the state that it reads, beside the pelvis's pose."""
    kind: Literal["joints", "vector", "rotation", "tilt", "vector pair", "pair"]
    """Decides how its values are named and mirrored."""
    typical: float
    """Its usual size during a recovery, in units of the CoM's height and the pendulum's time."""
    dimension: tuple[int, int] = (0, 0)
    """The powers of length and time in its unit."""


_DEFAULT_TERMS = {
    "pelvis_up": Term(lambda v: v.state.pelvis.rotation[..., 2, :], "pelvis", "vector", 0.3),
    "pelvis_velocity": Term(
        lambda v: v.facing(v.state.pelvis.velocity), "pelvis", "vector", 0.35, (1, -1)
    ),
    "pelvis_angular_velocity": Term(
        lambda v: unrotate(v.state.pelvis.rotation, v.state.pelvis.angular_velocity),
        "pelvis",
        "rotation",
        0.7,
        (0, -1),
    ),
    "torso_up": Term(lambda v: v.state.torso.rotation[..., 2, :], "torso", "vector", 0.3),
    "joint_position": Term(lambda v: v.state.joints.position, "joints", "joints", 0.4),
    "joint_velocity": Term(lambda v: v.state.joints.velocity, "joints", "joints", 1.4, (0, -1)),
    "last_target": Term(lambda v: v.last_target, "joints", "joints", 0.6),
    "sole_position": Term(
        lambda v: v.from_pelvis(v.state.soles.position), "soles", "vector pair", 0.2, (1, 0)
    ),
    "com_position": Term(
        lambda v: v.from_pelvis(v.state.com_position[..., None, :]), "com", "vector", 0.1, (1, 0)
    ),
    "com_velocity": Term(lambda v: v.facing(v.state.com_velocity), "com", "vector", 0.2, (1, -1)),
    # Impacts are spikes whose height differs from engine to engine, so the load saturates.
    "sole_load": Term(
        lambda v: np.tanh(v.state.sole_wrenches[..., 2] / (v.robot.weight / 2)),
        "wrenches",
        "pair",
        0.6,
    ),
}
_PUBLISHED_TERMS = {
    "pelvis_tilt": Term(lambda v: roll_and_pitch(v.state.pelvis.rotation), "pelvis", "tilt", 0.3),
    "pelvis_spin": Term(
        lambda v: v.facing(v.state.pelvis.angular_velocity), "pelvis", "rotation", 0.7, (0, -1)
    ),
    "torso_position": Term(lambda v: v.from_pelvis(v.chest), "torso", "vector", 0.1, (1, 0)),
    "sole_force": Term(
        lambda v: v.state.sole_wrenches[..., 2] / v.robot.weight, "wrenches", "pair", 0.6
    ),
}
TERMS = _DEFAULT_TERMS | _PUBLISHED_TERMS
DEFAULT_OBSERVATION = tuple(_DEFAULT_TERMS)


def observe(robot: Robot, terms: Sequence[str], state: RobotState, last_target: Array) -> Array:
    """Return the terms side by side, in SI units, (..., values)."""
    view = View(robot, state, last_target)
    return np.concatenate([TERMS[name].read(view) for name in terms], axis=-1)


def value_names(robot: Robot, terms: Sequence[str]) -> list[str]:
    """Return a name for each value of the observation."""
    parts = {
        "joints": robot.joint_names,
        "vector": "xyz",
        "rotation": "xyz",
        "tilt": ("roll", "pitch"),
        "vector pair": [f"{side}_{axis}" for side in SIDES for axis in "xyz"],
        "pair": SIDES,
    }
    return [f"{name}.{part}" for name in terms for part in parts[TERMS[name].kind]]


def normalisation(robot: Robot, terms: Sequence[str]) -> tuple[Array, Array]:
    """Return each value's centre, which is its value in the stance, and its usual spread."""
    units = np.array([robot.com_height, robot.pendulum_time])
    spreads = [
        TERMS[name].typical * np.prod(units ** TERMS[name].dimension)
        for name in terms
        for _ in value_names(robot, [name])
    ]
    return observe(robot, terms, standing_state(robot), robot.stance), np.array(spreads)


def observation_mirror(robot: Robot, terms: Sequence[str]) -> Mirror:
    """Return how the observation looks in the robot's mirror image."""
    mirrors = {
        "joints": joint_mirror(robot),
        "vector": Mirror(np.arange(3), FLIP_Y),
        "rotation": Mirror(np.arange(3), -FLIP_Y),
        "tilt": Mirror(np.arange(2), -FLIP_Y[:2]),
        "vector pair": Mirror(np.roll(np.arange(6), 3), np.tile(FLIP_Y, 2)),
        "pair": Mirror(np.array([1, 0]), np.ones(2)),
    }
    source: list[int] = []
    for name in terms:
        source += (mirrors[TERMS[name].kind].source + len(source)).tolist()
    return Mirror(np.array(source), np.concatenate([mirrors[TERMS[n].kind].sign for n in terms]))
