"""Each episode's disturbance, drawn from a curriculum that grows with the policy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, Mask, rotate, yaw_rotation
from push_recovery.training.physics import Indices
from push_recovery.training.settings import OTHER_KINDS, Pushes

SECTORS = 12
NEAR = (0.8, 1.15)  # the sizes that count as near a level, as shares of it
GENTLE = 0.14  # the largest gentle push, in units of √(g·h)

PELVIS, TORSO, SHIN, LONG, DROP = range(5)
# For each of those kinds: its first size as a share of the level, and its duration in s.
FIRST_SHARE = np.array([1.0, 0.5, 0.45, 0.9, 0.0])
DURATION = np.array([0.1, 0.1, 0.1, 0.5, 0.1])
PERTURBED_SHARE = 0.85  # of the level, in a simulation that is made harder in another way
LOWEST_LEVEL = 0.02


class PushCurriculum:
    """Keeps a level for each direction, and one planned push for each simulation."""

    def __init__(
        self, robot: Robot, settings: Pushes, perturbed: Mask, rate: int, rng: np.random.Generator
    ) -> None:
        """Start every direction at the first level. `perturbed` marks the harder simulations."""
        self._robot, self._settings = robot, settings
        self._perturbed, self._rate, self._rng = perturbed, rate, rng
        self.unit_impulse = robot.mass * robot.pendulum_speed
        """The impulse of a push of size 1, in N·s."""
        first = settings.first_level
        self._bounds = min(LOWEST_LEVEL, first), settings.top_level
        if settings.impulses:
            first = settings.impulses[1] / self.unit_impulse
            self._bounds = first, first
        self.levels = np.full(SECTORS, first)
        self.shares = np.repeat(FIRST_SHARE[:, None], SECTORS, axis=1)
        """Of the level, for each kind of push and direction. Each kind finds its own limit."""
        count = len(perturbed)
        self._size = np.zeros((count, 3))  # in the heading's axes
        self._force = np.zeros((count, 3))  # in the world's, fixed when the push starts
        self._link, self._kind, self._sector = np.zeros((3, count), dtype=np.intp)
        self._duration = np.ones(count, dtype=np.intp)  # in readings of the state
        self._rated = np.zeros(count, dtype=bool)
        self.slight = np.zeros(count, dtype=bool)
        """Which pushes should be met without a step."""
        self.clock = np.zeros(count, dtype=np.intp)
        """Readings of the state since each push started. It is negative before."""

    def plan(self, ids: Indices, fresh: Mask) -> Array:
        """Draw the next push for some simulations. Return the heights to drop the `fresh` from."""
        settings, rng, count = self._settings, self._rng, len(ids)
        odds = self.levels**-settings.weak_focus
        sector = rng.choice(SECTORS, count, p=odds / odds.sum())
        direction = (sector + rng.uniform(-0.5, 0.5, count)) * 2 * np.pi / SECTORS
        others = [TORSO + OTHER_KINDS.index(name) for name in settings.kinds]
        kind = np.where(rng.random(count) < settings.variety, rng.choice(others, count), PELVIS)

        draw = rng.random(count)
        near, gentle = draw < settings.near_share, draw > 1 - settings.gentle_share
        size = np.where(near, rng.uniform(*NEAR, count), rng.uniform(0, NEAR[0], count))
        size *= self.levels[sector] * np.where(self._perturbed[ids], PERTURBED_SHARE, 1.0)
        size = np.where(gentle, rng.uniform(0, GENTLE, count), size)
        if settings.impulses:
            size = rng.uniform(*settings.impulses, count) / self.unit_impulse
        size *= self.shares[kind, sector]

        index = self._robot.link_index
        shins = rng.choice([index[shin] for shin in self._robot.shins], count)
        self._link[ids] = np.select(
            [kind == TORSO, kind == SHIN], [index[self._robot.torso], shins]
        )
        self._size[ids] = size[:, None] * yaw_rotation(direction)[:, :, 0]
        self._kind[ids], self._sector[ids] = kind, sector
        self._duration[ids] = np.maximum(1, np.round(DURATION[kind] * self._rate))
        self._rated[ids] = near & ~gentle & (kind != DROP) & ~self._perturbed[ids] & fresh
        self.slight[ids] = (size < settings.no_step_size) & (kind == PELVIS) & fresh
        self.clock[ids] = -np.round(rng.uniform(0.2, 0.7, count) * self._rate)
        ceiling = min(settings.max_drop, self.levels.min()) * self._robot.com_height
        return np.where(kind == DROP, ceiling * np.sqrt(rng.random(count)), 0.0)

    def advance(self, yaw: Array) -> tuple[Indices, Indices, Array]:
        """Return the simulations, links and forces of the pushes up to the next reading."""
        starting = np.flatnonzero(self.clock == 0)
        newtons = self.unit_impulse * self._rate / self._duration[starting, None]
        self._force[starting] = rotate(yaw_rotation(yaw[starting]), self._size[starting]) * newtons
        active = np.flatnonzero((self.clock >= 0) & (self.clock < self._duration))
        self.clock += 1
        return active, self._link[active], self._force[active]

    def preview(self) -> Array:
        """Return what is still to come of each push, for the critic alone."""
        remaining = np.clip(1 - self.clock / self._duration, 0.0, 1.0)
        wait = np.maximum(-self.clock, 0) / self._rate
        kind = np.eye(5)[self._kind, TORSO:DROP] * remaining[:, None]
        size = 2 * self._size[:, :2] * remaining[:, None]
        return np.column_stack([size, np.hypot(*size.T), 2 * wait, kind])

    def score(self, ended: Mask, fell: Mask) -> None:
        """Raise the level of each direction that was survived, and lower those that were not."""
        settings, counted = self._settings, ended & self._rated
        change = np.zeros_like(self.shares)
        np.add.at(
            change,
            (self._kind[counted], self._sector[counted]),
            settings.level_step * (~fell[counted] - settings.survival),
        )
        np.clip(self.levels + change[PELVIS], *self._bounds, out=self.levels)
        self.shares[TORSO:DROP] = np.clip(self.shares + change, 0.1, 1.0)[TORSO:DROP]

    @property
    def impulses(self) -> Array:
        """Each direction's level, in N·s."""
        return self.levels * self.unit_impulse

    def average(self, mean: Callable[[Array], Array]) -> None:
        """Agree with the curricula of other processes, given the mean over them all."""
        self.levels, self.shares = mean(self.levels), mean(self.shares)

    def state(self) -> dict[str, Any]:
        """Return what a checkpoint keeps."""
        return {"levels": self.levels.tolist(), "shares": self.shares.tolist()}

    def restore(self, state: dict[str, Any]) -> None:
        """Take up the result of `state`."""
        self.levels[:] = state["levels"]
        if state["shares"]:
            self.shares[:] = state["shares"]
