"""One trial's motion as arrays, which is what the analysis reads and what users export."""

import dataclasses
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from typing_extensions import Self

from push_recovery.evaluation.scenarios import PUSH_SECONDS
from push_recovery.evaluation.trial import Snapshot
from push_recovery.outputs import write_atomically
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, Mask, length
from push_recovery.robot.state import angular_momentum

LOADED = 0.05  # of the weight. With less on the soles, there is no centre of pressure.


@dataclass(frozen=True)
class Trajectory:
    """From the last reading before the push to the outcome. SI units, in the world's axes."""

    seconds: Array
    """Since the push began. This is the first axis of every array."""
    com_position: Array
    com_velocity: Array
    angular_momentum: Array
    """About the centre of mass."""
    pressure_centre: Array
    """Of both soles together. NaN in flight."""
    sole_position: Array
    """(time, 2, 3): left, right."""
    sole_tilt: Array
    """(time, 2), from the horizontal."""
    feet_down: Mask
    pelvis_position: Array
    pelvis_rotation: Array
    joint_position: Array
    """(time, joints), in the model's order."""
    joint_velocity: Array
    joint_effort: Array

    @classmethod
    def of(cls, robot: Robot, snapshots: list[Snapshot]) -> Self:
        """Summarise a recorded trial."""
        first = max(0, sum(snapshot.seconds <= 0 for snapshot in snapshots) - 1)
        rows = [_row(robot, snapshot) for snapshot in snapshots[first:]]
        return cls(*map(np.array, zip(*rows, strict=True)))

    @property
    def push_end(self) -> int:
        """The first row after the push."""
        return int(self.seconds.searchsorted(PUSH_SECONDS))

    def until_stop(self, direction: Array) -> "Trajectory":
        """Return the part up to where the CoM, after its fastest along `direction`, first stops."""
        speed = self.com_velocity[:, :2] @ direction
        rows = np.arange(len(speed))
        stopped = (speed <= 0) & (rows > max(int(speed.argmax()), self.push_end))
        end = stopped.argmax() + 1 if stopped.any() else len(speed)
        return Trajectory(*(values[:end] for values in vars(self).values()))

    def save(self, path: Path) -> None:
        """Write a NumPy .npz file with one array for each field."""
        file = io.BytesIO()
        np.savez(file, **vars(self))
        write_atomically(path, file.getvalue())

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        with np.load(path) as arrays:
            return cls(*(arrays[field.name] for field in dataclasses.fields(cls)))


def _row(robot: Robot, snapshot: Snapshot) -> tuple[Array | Mask | float, ...]:
    state = snapshot.state
    loads = np.maximum(state.sole_wrenches[:, 2], 0.0) * snapshot.feet_down
    total = loads.sum() if loads.sum() > LOADED * robot.weight else np.nan
    return (
        snapshot.seconds,
        state.com_position,
        state.com_velocity,
        angular_momentum(robot, snapshot.links),
        loads @ state.pressure_centres / total,
        state.soles.position,
        np.arctan2(length(state.soles.rotation[:, 2, :2]), state.soles.rotation[:, 2, 2]),
        snapshot.feet_down,
        state.pelvis.position,
        state.pelvis.rotation,
        state.joints.position,
        state.joints.velocity,
        state.joints.effort,
    )
