"""The article's model of the CoM: a point that comes to rest with the least ½∫jerk² dt.

It starts from the state at the end of the push, and is told where the CoM ends. Its duration is
a + b·displacement. A straight line at constant speed, which is told the same and has a duration of
its own, is the baseline.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from push_recovery.analysis.trajectory import Trajectory
from push_recovery.robot.geometry import Array

SHORTEST = 0.02  # s, of any duration
Duration = tuple[float, float]
"""a in s, and b in s/m."""


@dataclass(frozen=True)
class Paths:
    """The samples of many paths, end to end. The last axis is x, along the push, and z."""

    trial: Array
    """Which path each sample belongs to."""
    seconds: Array
    position: Array
    """Like the time, from the path's start."""
    velocity: Array
    """That of the path's start, like the acceleration."""
    acceleration: Array
    goal: Array

    @classmethod
    def of(cls, motions: Sequence[tuple[Trajectory, Array]]) -> Self:
        """Cut out what follows each push, given with its direction (x, y)."""
        columns = []
        for trial, (motion, direction) in enumerate(motions):
            after, axes = slice(motion.push_end, None), np.array([[*direction, 0], [0, 0, 1]]).T
            seconds = motion.seconds[after] - motion.seconds[after][0]
            position = (motion.com_position[after] - motion.com_position[after][0]) @ axes
            velocity = motion.com_velocity[after] @ axes
            constants = velocity[0], (velocity[1] - velocity[0]) / seconds[1], position[-1]
            repeated = (np.broadcast_to(each, position.shape) for each in constants)
            columns.append((np.full(len(seconds), trial), seconds, position, *repeated))
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    def only(self, trials: Sequence[int]) -> "Paths":
        """Return some of the paths."""
        chosen = np.isin(self.trial, trials)
        return Paths(*(values[chosen] for values in vars(self).values()))

    def phase(self, duration: Duration) -> tuple[Array, Array]:
        """Return each sample's duration, and the share of it that has passed, both (n, 1)."""
        total = np.maximum(duration[0] + duration[1] * np.abs(self.goal[:, :1]), SHORTEST)
        return total, np.minimum(self.seconds[:, None] / total, 1.0)

    def r_squared(self, predicted: Array) -> Array:
        """Return R² for x and z. Variance is about each path's own mean, which earns nothing."""
        _, path, counts = np.unique(self.trial, return_inverse=True, return_counts=True)
        sums = np.array([np.bincount(path, axis) for axis in self.position.T]).T
        spread = np.square(self.position - (sums / counts[:, None])[path]).sum(axis=0)
        return 1 - np.square(self.position - predicted).sum(axis=0) / np.maximum(spread, 1e-18)


Shape = Callable[[Paths, Duration], Array]


def quintic(paths: Paths, duration: Duration) -> Array:
    """Return the minimum-jerk positions."""
    total, s = paths.phase(duration)
    start = paths.velocity * total * s * (1 + 3 * s) + paths.acceleration * (total * s) ** 2 / 2
    return paths.goal * s**3 * (10 - 15 * s + 6 * s**2) + start * (1 - s) ** 3


def straight_line(paths: Paths, duration: Duration) -> Array:
    """Return the baseline's positions."""
    return paths.goal * paths.phase(duration)[1]


def fit_duration(shape: Shape, paths: Paths) -> Duration:
    """Return the duration with the best sum of the two R²."""

    def loss(duration: Duration) -> float:
        return -paths.r_squared(shape(paths, duration)).sum()

    start = min(((a, b) for a in (0.1, 0.3, 0.6, 1.2) for b in (0.0, 0.5, 2.0)), key=loss)
    a, b = minimize(loss, start, method="Powell", options={"xtol": 1e-2}).x.tolist()
    return a, b
