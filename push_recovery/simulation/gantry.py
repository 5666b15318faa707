"""What holds a robot up before a policy does: a rope from a winch on a rail, or stiff joints."""

import numpy as np

from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import UP, Array, length
from push_recovery.simulation.interface import PHYSICS_RATE, Load
from push_recovery.simulation.plant import Plant

ROPE_LENGTH = 1.0  # m
STRETCH = 0.02  # m, under the whole weight
DAMPING_RATE = 20.0  # 1/s, times the robot's mass
HOOK_HEIGHT = 0.6  # above the CoM, as a share of its height: about the shoulders
RAIL_RATE = 1.0  # 1/s: how quickly the winch comes to be above the robot
HOLD_RATE = 200.0  # 1/s: the most kp for each kd that does not ring
HOLD_ARM = 2.0  # m: kp for each newton of weight


def stiff_hold(robot: Robot, angles: Array) -> JointCommand:
    """Return a command so stiff that the robot stands by it, as under a controller of its own."""
    kp = np.maximum(robot.kp, np.minimum(HOLD_RATE * robot.kd, HOLD_ARM * robot.weight))
    return JointCommand(robot.joint_names, angles, kp, robot.kd)


class Gantry:
    """Holds a plant's robot by its torso. It starts with the rope just taut."""

    def __init__(self, plant: Plant) -> None:
        """Hook the robot as it is now."""
        self._plant, robot = plant, plant.robot
        torso = plant.links[robot.link_index[robot.torso]]
        above_com = plant.state.com_position + HOOK_HEIGHT * robot.com_height * UP
        self._hook = (above_com - torso.position) @ torso.rotation
        self.winch = above_com + (ROPE_LENGTH + STRETCH) * UP
        self.speed = 0.0
        """Of the winch, in m/s. Up is positive."""
        self.tension = robot.weight
        """In N."""
        self._moved_at = plant.now
        plant.attachment = self._load

    @property
    def rope(self) -> Array:
        """Its two ends in the world, (2, 3)."""
        robot = self._plant.robot
        hook = self._plant.links[robot.link_index[robot.torso]].shifted(self._hook)
        return np.array([hook.position, self.winch])

    def _load(self) -> Load:
        plant, robot = self._plant, self._plant.robot
        hook = plant.links[robot.link_index[robot.torso]].shifted(self._hook)
        seconds, self._moved_at = (plant.now - self._moved_at) / PHYSICS_RATE, plant.now
        velocity = RAIL_RATE * (hook.position - self.winch) * (1 - UP) + self.speed * UP
        self.winch = self.winch + seconds * velocity
        rope = self.winch - hook.position
        along, stretch = rope / length(rope), float(length(rope)) - ROPE_LENGTH
        damping = DAMPING_RATE * robot.mass * (velocity - hook.velocity) @ along
        self.tension = max(0.0, robot.weight * stretch / STRETCH + damping) if stretch > 0 else 0.0
        return Load(robot.torso, self._hook, self.tension * along)
