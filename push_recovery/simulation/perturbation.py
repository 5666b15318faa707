"""How a simulated world differs from the nominal one. The policy only ever knows the nominal."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from push_recovery.robot.actuator import Actuator
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, vector
from push_recovery.robot.links import Inertial


@dataclass(frozen=True)
class Perturbation:
    """A scenario names one. Training draws many, as one whose fields have a leading batch axis."""

    friction: Array | float = 1.0
    """Between the robot and the ground."""
    slope: Array | float = 0.0
    """The ground's tilt about the world's y axis, in rad."""
    payload: Array | float = 0.0
    """A point mass at the centre of mass of the maker's torso link, as a share of the robot's."""
    strength: Array | float = 1.0
    """The share of each torque limit that is left."""
    delay: Array | float = 0.0
    """From a command to the servos, in s."""
    link_mass: Array | float = 1.0
    """A factor on each link's mass, (..., links)."""
    link_com: Array | float = 0.0
    """A shift of each link's centre of mass, in m, (..., links, 3)."""
    stiffness: Array | float = 1.0
    """A factor on the kp that each joint is commanded, (..., joints)."""
    armature: Array | float = 1.0
    """A factor on each rotor's inertia, (..., joints)."""
    joint_friction: Array | float = 1.0
    """A factor on each joint's dry and viscous friction, (..., joints)."""
    plain_drive: bool = False
    """Whether the servos are plain PD, as commercial drives are."""
    unwelded: bool = False
    """Whether the locked joints move, held by servos of their own."""

    @property
    def normal(self) -> Array:
        """The ground's unit normal, (..., 3)."""
        return np.stack([np.sin(self.slope), np.zeros_like(self.slope), np.cos(self.slope)], -1)

    def masses_and_coms(self, robot: Robot) -> tuple[Array, Array]:
        """Return the links' masses (..., links) and centres of mass (..., links, 3)."""
        on_torso = np.arange(len(robot.links)) == robot.link_index[robot.torso]
        added = np.multiply.outer(self.payload * robot.mass, on_torso)
        masses, coms = robot.link_masses * self.link_mass + added, robot.link_coms + self.link_com
        points = np.array([link.push_point for link in robot.links])
        return masses, coms + (added / masses)[..., None] * (points - coms)

    def apply(self, robot: Robot) -> Robot:
        """Return the robot that is really simulated, for one perturbation and not a batch."""
        links, count = [], len(robot.joints)
        factors = zip(
            np.broadcast_to(self.armature, count),
            np.broadcast_to(self.joint_friction, count),
            strict=True,
        )
        for link, mass, com in zip(robot.links, *self.masses_and_coms(robot), strict=True):
            payload = self.payload * robot.mass if link.name == robot.torso else 0.0
            inertia = (link.inertial + Inertial(float(payload), link.push_point)).inertia
            if joint := link.joint:
                actuator = self._actuator(joint.actuator, *next(factors))
                joint = dataclasses.replace(joint, actuator=actuator)
            inertial = Inertial(mass, vector(com), inertia)
            links.append(dataclasses.replace(link, inertial=inertial, joint=joint))
        return dataclasses.replace(robot, links=tuple(links))

    def _actuator(self, nominal: Actuator, armature: float, friction: float) -> Actuator:
        weakened = float(self.strength * nominal.driving_torque)
        return dataclasses.replace(
            nominal,
            max_torque=nominal.max_torque if self.strength == 1 else weakened,
            armature=armature * nominal.armature,
            friction=friction * nominal.friction,
            damping=friction * nominal.damping,
        )
