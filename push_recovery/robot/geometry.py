"""Poses and primitive shapes. Lengths are in metres, angles in radians, frames by REP 103."""

import dataclasses
import itertools
import math
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import PositiveFloat
from transforms3d.euler import euler2mat, mat2euler
from transforms3d.quaternions import quat2mat
from typing_extensions import Self

from push_recovery.records import record

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Vector = tuple[float, float, float]

GRAVITY = 9.81  # m/s²
UP = np.array([0.0, 0.0, 1.0])


def vector(values: ArrayLike) -> Vector:
    """Return three numbers as the tuple that records hold."""
    x, y, z = np.asarray(values, dtype=float).tolist()
    return x, y, z


def rotate(rotation: Array, vectors: Array) -> Array:
    """Return R·v for rotations (..., 3, 3) and vectors (..., 3)."""
    return np.einsum("...ij,...j->...i", rotation, vectors)


def unrotate(rotation: Array, vectors: Array) -> Array:
    """Return Rᵀ·v: world vectors, as the rotated frame sees them."""
    return np.einsum("...ji,...j->...i", rotation, vectors)


def length(vectors: Array) -> Array:
    """Return the Euclidean norm along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def cross(first: Array, second: Array) -> Array:
    """Return the cross product along the last axis, without the overhead of `np.cross`."""
    ahead, behind = (1, 2, 0), (2, 0, 1)
    forwards = first.take(ahead, -1) * second.take(behind, -1)
    return forwards - first.take(behind, -1) * second.take(ahead, -1)


def rotation_from_quaternion(quaternions: Array) -> Array:
    """Return rotations (n, 3, 3) for quaternions (n, 4). All quaternions here are w, x, y, z."""
    return np.array([quat2mat(each) for each in quaternions.tolist()])


def quaternion_from_rotation(rotation: Array) -> list[float]:
    """Return w, x, y, z. transforms3d solves an eigenproblem for it, at ten times the cost."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    rows = (  # of 4·q·qᵀ: each is a multiple of q, and the longest is the most precise
        (1 + xx + yy + zz, zy - yz, xz - zx, yx - xy),
        (zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx),
        (xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy),
        (yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz),
    )
    size, row = max((math.hypot(*row), row) for row in rows)
    return [value / math.copysign(size, row[0]) for value in row]


def rotation_vector(rotation: Array) -> Array:
    """Return the axis times about the angle, for a rotation well under a right angle."""
    return (rotation[(2, 0, 1), (1, 2, 0)] - rotation[(1, 2, 0), (2, 0, 1)]) / 2


def heading(rotation: Array) -> Array:
    """Return the yaw of a frame's x axis."""
    return np.arctan2(rotation[..., 1, 0], rotation[..., 0, 0])


def roll_and_pitch(rotation: Array) -> Array:
    """Return a frame's roll and pitch (..., 2), as URDF defines them."""
    x, y, z = np.moveaxis(rotation[..., 2, :], -1, 0)
    return np.stack([np.arctan2(y, z), np.arctan2(-x, np.hypot(y, z))], axis=-1)


def yaw_rotation(yaw: ArrayLike) -> Array:
    """Return rotations (..., 3, 3) about the vertical."""
    rotation = np.zeros((*np.shape(yaw), 3, 3))
    rotation[..., 0, 0] = rotation[..., 1, 1] = np.cos(yaw)
    rotation[..., 1, 0] = np.sin(yaw)
    rotation[..., 0, 1] = -rotation[..., 1, 0]
    rotation[..., 2, 2] = 1.0
    return rotation


@record
class Pose:
    """A frame within its parent, as URDF and SDF write it."""

    xyz: Vector = (0.0, 0.0, 0.0)
    rpy: Vector = (0.0, 0.0, 0.0)

    @classmethod
    def of(cls, position: ArrayLike, rotation: Array) -> Self:
        """Return the pose with this position and rotation matrix."""
        return cls(vector(position), vector(mat2euler(rotation)))

    @property
    def rotation(self) -> Array:
        """The rotation matrix, from this frame to the parent."""
        return euler2mat(*self.rpy)

    def apply(self, points: ArrayLike) -> Array:
        """Return points (..., 3) of this frame in the parent."""
        return np.asarray(points) @ self.rotation.T + self.xyz

    @property
    def inverse(self) -> "Pose":
        """The parent's pose in this frame."""
        return Pose.of(-(self.xyz @ self.rotation), self.rotation.T)

    def __matmul__(self, child: "Pose") -> "Pose":
        """Return the pose of `child`, given in this frame, in the parent."""
        return Pose.of(self.apply(child.xyz), self.rotation @ child.rotation)


@record
class Box:
    """A box, centred on its pose."""

    size: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    pose: Pose = Pose()
    kind: Literal["box"] = "box"

    @property
    def radius(self) -> float:
        """How far the surface lies beyond the corners."""
        return 0.0

    @property
    def corners(self) -> Array:
        """The eight corners, in the link's frame."""
        return self.pose.apply(np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * self.size)


@record
class Capsule:
    """All points within `radius` of a segment along z. With no length it is a sphere."""

    radius: PositiveFloat
    length: float = 0.0
    pose: Pose = Pose()
    kind: Literal["capsule"] = "capsule"

    @property
    def corners(self) -> Array:
        """The segment's two ends, in the link's frame."""
        return self.pose.apply(np.outer((-0.5, 0.5), UP) * self.length)


Shape = Box | Capsule
"""Either kind is the convex hull of its `corners`, grown by its `radius`."""


def moved_shapes(shapes: Iterable[Shape], frame: Pose) -> tuple[Shape, ...]:
    """Return shapes as seen from the parent of `frame`."""
    return tuple(dataclasses.replace(shape, pose=frame @ shape.pose) for shape in shapes)
