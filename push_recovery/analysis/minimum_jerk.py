"""The article's model of the CoM: a point that comes to rest with the least ½∫jerk² dt.

It starts from the state at the end of the push, and is told where the CoM ends. Each axis lasts
a + b·displacement. A straight line at constant speed, which is told the same and has durations of
its own, is the baseline.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from typing_extensions import Self

from push_recovery.analysis.trajectory import Trajectory
from push_recovery.robot.geometry import Array

SHORTEST = 0.02  # s, of any duration
Duration = tuple[float, float]
"""a in s, and b in s/m."""
Durations = tuple[Duration, Duration]
"""For x, and for z."""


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

    def phase(self, durations: Durations) -> tuple[Array, Array]:
        """Return each sample's duration, and the share of it that has passed, both (n, 2)."""
        a, b = np.transpose(durations)
        total = a + b * np.abs(self.goal)
        return total, np.minimum(self.seconds[:, None] / total, 1.0)

    def r_squared(self, predicted: Array) -> Array:
        """Return R² for x and z. Variance is about each path's own mean, which earns nothing."""
        _, path, counts = np.unique(self.trial, return_inverse=True, return_counts=True)
        sums = np.array([np.bincount(path, axis) for axis in self.position.T]).T
        spread = np.square(self.position - (sums / counts[:, None])[path]).sum(axis=0)
        return 1 - np.square(self.position - predicted).sum(axis=0) / np.maximum(spread, 1e-18)


Shape = Callable[[Paths, Durations], Array]


def quintic(paths: Paths, durations: Durations) -> Array:
    """Return the minimum-jerk positions."""
    total, s = paths.phase(durations)
    start = paths.velocity * total * s * (1 + 3 * s) + paths.acceleration * (total * s) ** 2 / 2
    return paths.goal * s**3 * (10 - 15 * s + 6 * s**2) + start * (1 - s) ** 3


def straight_line(paths: Paths, durations: Durations) -> Array:
    """Return the baseline's positions."""
    return paths.goal * paths.phase(durations)[1]


def fit_durations(shape: Shape, paths: Paths) -> Durations:
    """Return the duration with the best R², for each axis."""

    def loss(duration: Duration, axis: int) -> float:
        return -paths.r_squared(shape(paths, (duration, duration)))[axis]

    def fit(axis: int) -> Duration:
        guesses = ((a, b) for a in (0.1, 0.3, 0.6, 1.2) for b in (0.0, 0.5, 2.0, 8.0))
        start = min(guesses, key=lambda guess: loss(guess, axis))
        a, b = minimize(loss, start, axis, bounds=[(SHORTEST, None), (0, None)]).x.tolist()
        return a, b

    return fit(0), fit(1)
