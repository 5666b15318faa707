"""What a trial asks of the hardware: of its joints, of its feet, and of the room around it."""

from typing import Any

import numpy as np

from push_recovery.robot.geometry import GRAVITY, Array, heading
from push_recovery.simulation.interface import PHYSICS_RATE
from push_recovery.simulation.plant import Plant

FORCE_STEPS = round(0.02 * PHYSICS_RATE)  # over which a foot's force is averaged
AT_LIMIT = 0.999


class LoadMeter:
    """Is shown the plant after each control period of one trial."""

    def __init__(self, plant: Plant) -> None:
        """Start from the plant as it is now."""
        self._plant, self._states = plant, [plant.state]
        self._ankle_forces: list[Array] = []

    def update(self) -> None:
        """Take in the period that has just passed."""
        self._states.append(self._plant.state)
        self._ankle_forces.append(self._plant.simulator.ankle_wrenches()[..., :3])

    def _turn(self) -> float:
        """Return the change of heading, in rad, with any whole turns."""
        headings = np.unwrap(heading(np.array([each.pelvis.rotation for each in self._states])))
        return float(headings[-1] - headings[0])

    def _peak_foot_force(self) -> float:
        """Return the largest mean normal force on one foot, in N.

        The ground's force is the ankle's, which is measured at every step, and what it takes to
        carry and to stop the foot itself, which is known for each period.
        """
        robot, world = self._plant.robot, self._plant.world
        feet = [
            state.soles.shifted(robot.link_coms[robot.foot_indices] - robot.sole_offsets)
            for state in self._states
        ]
        normals = np.array([world.normal @ each.rotation for each in feet])[:, None]  # in the feet
        through = np.linspace(0, 1, world.sensor_steps + 1)[1:, None, None]
        normals = normals[:-1] + through * np.diff(normals, axis=0)
        gained = np.diff([each.velocity @ world.normal for each in feet], axis=0)
        acceleration = gained * PHYSICS_RATE / world.sensor_steps + GRAVITY * world.normal[2]
        own = robot.link_masses[robot.foot_indices] * acceleration
        forces = own[:, None] - (normals * self._ankle_forces).sum(axis=-1)
        impulses = np.cumsum(forces.reshape(-1, 2), axis=0)
        return float(
            np.max(impulses[FORCE_STEPS:] - impulses[:-FORCE_STEPS], initial=0) / FORCE_STEPS
        )

    def fields(self) -> dict[str, Any]:
        """Return the loads, as the fields of a `Trial`."""
        robot = self._plant.robot
        torque, speed = self._plant.simulator.drives.peak_ratios()
        names = np.array(robot.joint_names)
        return {
            "peak_torque_ratio": round(float(torque.max()), 4),
            "peak_speed_ratio": round(float(speed.max()), 4),
            "fastest_joint": robot.joint_names[speed.argmax()],
            "at_torque_limit": names[torque >= AT_LIMIT].tolist(),
            "at_speed_limit": names[speed >= AT_LIMIT].tolist(),
            "peak_foot_force": round(self._peak_foot_force() / robot.weight, 3),
            "turn_deg": round(float(np.degrees(self._turn())), 1) + 0.0,
        }
