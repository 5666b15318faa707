"""The one description of a robot, from which every simulator's model is generated."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat
from transforms3d.axangles import axangle2mat

from push_recovery.records import record
from push_recovery.robot.actuator import Actuator, JointCommand
from push_recovery.robot.geometry import (
    GRAVITY,
    UP,
    Array,
    Box,
    Pose,
    Shape,
    Vector,
    moved_shapes,
    rotate,
    vector,
)

SIDES = ("left", "right")


@record
class Inertial:
    """Mass properties in a link's frame."""

    mass: NonNegativeFloat = 0.0
    com: Vector = (0.0, 0.0, 0.0)
    inertia: tuple[Vector, Vector, Vector] = ((0.0, 0.0, 0.0),) * 3
    """About the centre of mass, in kg·m²."""

    def moved(self, pose: Pose) -> "Inertial":
        """Return the same body as seen from the parent of `pose`."""
        inertia = pose.rotation @ self.inertia @ pose.rotation.T
        return Inertial(self.mass, vector(pose.apply(self.com)), inertia.tolist())

    def __add__(self, other: "Inertial") -> "Inertial":
        """Return the two bodies as one, by the parallel-axis theorem."""
        if other.mass == 0:
            return self
        mass = self.mass + other.mass
        apart = np.subtract(other.com, self.com)
        spread = (
            self.mass * other.mass / mass * (apart @ apart * np.eye(3) - np.outer(apart, apart))
        )
        inertia = np.add(self.inertia, other.inertia) + spread
        return Inertial(mass, vector(self.com + apart * other.mass / mass), inertia.tolist())


@record
class Joint:
    """A hinge between a link and its parent. Without a range it is fixed."""

    name: str
    parent: str
    origin: Pose = Pose()
    axis: Vector = (1.0, 0.0, 0.0)
    """Unit vector in the link's frame."""
    lower: float = 0.0
    upper: float = 0.0
    actuator: Actuator = Actuator()

    @property
    def fixed(self) -> bool:
        """Whether the joint cannot move."""
        return self.lower == self.upper

    def pose_at(self, angle: float) -> Pose:
        """Return the link's pose in its parent."""
        return self.origin @ Pose.of(np.zeros(3), axangle2mat(self.axis, angle))


@record
class Link:
    """A rigid body, with the joint that holds it. Only the root has none."""

    name: str
    inertial: Inertial = Inertial()
    shapes: tuple[Shape, ...] = ()
    """Both what collides and what is drawn."""
    joint: Joint | None = None
    push_point: Vector = (0.0, 0.0, 0.0)
    """Where pushes land: the centre of mass of the maker's link, before others were merged in."""


@record
class Drive:
    """How a policy drives one joint. The hardware is the joint's `Actuator`."""

    stance: float
    """Angle in the nominal stance, in rad."""
    kp: PositiveFloat
    """N·m/rad."""
    kd: PositiveFloat
    """N·m·s/rad."""
    action_scale: PositiveFloat
    """How far one unit of the actor's output moves the target from the stance, in rad."""


@record
class Lock:
    """A joint that the policy does not drive, and that a real robot must hold at `angle`."""

    angle: float
    lower: float
    upper: float

    def __post_init__(self) -> None:
        """Check that the joint can get there."""
        if not self.lower <= self.angle <= self.upper:
            raise ValueError(f"the angle {self.angle} is outside [{self.lower}, {self.upper}]")


def link_poses(links: Sequence[Link], angles: Mapping[str, float]) -> dict[str, Pose]:
    """Return each link's pose in the root's frame. Joints not in `angles` are at zero."""
    poses: dict[str, Pose] = {}
    for link in links:
        if joint := link.joint:
            poses[link.name] = poses[joint.parent] @ joint.pose_at(angles.get(joint.name, 0.0))
        else:
            poses[link.name] = Pose()
    return poses


def merge_links(links: Sequence[Link], locked: Mapping[str, float]) -> tuple[Link, ...]:
    """Merge the links on fixed joints, and on joints locked at an angle, into their parents."""
    kept: dict[str, Link] = {}
    placed: dict[str, tuple[str, Pose]] = {}  # each link's host, and its pose there
    for link in links:
        placed[link.name] = link.name, Pose()
        if not (joint := link.joint):
            kept[link.name] = link
            continue
        host, parent_pose = placed[joint.parent]
        if joint.fixed or joint.name in locked:
            pose = parent_pose @ joint.pose_at(locked.get(joint.name, joint.lower))
            placed[link.name] = host, pose
            kept[host] = dataclasses.replace(
                kept[host],
                inertial=kept[host].inertial + link.inertial.moved(pose),
                shapes=kept[host].shapes + moved_shapes(link.shapes, pose),
            )
        else:
            joint = dataclasses.replace(joint, parent=host, origin=parent_pose @ joint.origin)
            kept[link.name] = dataclasses.replace(link, joint=joint)
    return tuple(kept.values())


@record
class Robot:
    """A humanoid reduced to its driven joints. Joint arrays everywhere follow `joint_names`."""

    name: str
    links: tuple[Link, ...]
    """The pelvis first, and parents before children."""
    drives: dict[str, Drive]
    locked: dict[str, Lock]
    """The joints that were merged away."""
    torso: str
    feet: tuple[str, str]
    """Left, then right. Each has one box, whose underside is the sole."""
    shins: tuple[str, str]
    foot_sensors: bool
    """Whether the real robot measures the wrench on its feet."""

    def __post_init__(self) -> None:
        """Check that the parts fit together."""
        names = [link.name for link in self.links]
        for part in (self.torso, *self.feet, *self.shins):
            if part not in names:
                raise ValueError(f"'{part}' is not a moving link. Those are: {', '.join(names)}")
        if len(self.joints) != len(names) - 1 or set(self.drives) != set(self.joint_names):
            raise ValueError("each link but the pelvis needs one joint, and each joint one drive")
        for index, (link, joint) in enumerate(zip(self.links[1:], self.joints, strict=True), 1):
            if joint.parent not in names[:index]:
                raise ValueError(f"link '{link.name}' comes before its parent")
            if not joint.lower <= self.drives[joint.name].stance <= joint.upper:
                raise ValueError(
                    f"the stance of '{joint.name}' is outside [{joint.lower}, {joint.upper}]"
                )
            if not (joint.actuator.max_torque and joint.actuator.max_speed):
                raise ValueError(f"joint '{joint.name}' needs an effort and a velocity limit")
        for link in self.links:
            least, middle, most = np.linalg.eigvalsh(link.inertial.inertia)
            if link.inertial.mass < 1e-6 or least < 1e-12 or least + middle < most:
                raise ValueError(f"link '{link.name}' moves, so it needs a real mass and inertia")
            if link.name in self.feet and [shape.kind for shape in link.shapes] != ["box"]:
                raise ValueError(f"foot '{link.name}' needs exactly one collision shape, a box")

    @property
    def pelvis(self) -> str:
        """The name of the root link."""
        return self.links[0].name

    @cached_property
    def link_index(self) -> dict[str, int]:
        """Each link's place in `links`. Link i hangs on joint i − 1."""
        return {link.name: index for index, link in enumerate(self.links)}

    @cached_property
    def foot_indices(self) -> list[int]:
        """The places of the feet in `links`."""
        return [self.link_index[foot] for foot in self.feet]

    @cached_property
    def joints(self) -> tuple[Joint, ...]:
        """The driven joints."""
        return tuple(link.joint for link in self.links[1:] if link.joint)

    @cached_property
    def joint_names(self) -> list[str]:
        """The names of the driven joints."""
        return [joint.name for joint in self.joints]

    @cached_property
    def actuators(self) -> list[Actuator]:
        """The hardware of the driven joints."""
        return [joint.actuator for joint in self.joints]

    @cached_property
    def joint_range(self) -> tuple[Array, Array]:
        """The lowest and the highest angles."""
        lower, upper = np.array([(joint.lower, joint.upper) for joint in self.joints]).T
        return lower, upper

    @cached_property
    def stance(self) -> Array:
        """The joint angles of the nominal stance."""
        return np.array([self.drives[name].stance for name in self.joint_names])

    @cached_property
    def action_scale(self) -> Array:
        """Radians of target per unit of action."""
        return np.array([self.drives[name].action_scale for name in self.joint_names])

    @cached_property
    def kp(self) -> Array:
        """The policy's stiffness, in N·m/rad."""
        return np.array([self.drives[name].kp for name in self.joint_names])

    @cached_property
    def kd(self) -> Array:
        """The policy's damping, in N·m·s/rad."""
        return np.array([self.drives[name].kd for name in self.joint_names])

    def command(self, targets: Array) -> JointCommand:
        """Return targets for the driven joints as a command, with the policy's gains."""
        return JointCommand(self.joint_names, targets, self.kp, self.kd)

    def named_command(self, names: Sequence[str], targets: Array) -> JointCommand:
        """Return the same for any joints. Those that are not driven get the softest gains."""
        softest = self.kp.min(), self.kd.min()
        drives = (self.drives.get(name) for name in names)
        gains = [(drive.kp, drive.kd) if drive else softest for drive in drives]
        return JointCommand(names, targets, *np.reshape(gains, (-1, 2)).T)

    @cached_property
    def link_masses(self) -> Array:
        """In kg."""
        return np.array([link.inertial.mass for link in self.links])

    @cached_property
    def link_coms(self) -> Array:
        """Each link's centre of mass in its own frame, (links, 3)."""
        return np.array([link.inertial.com for link in self.links])

    @cached_property
    def link_inertias(self) -> Array:
        """About each link's centre of mass, in its own axes, (links, 3, 3)."""
        return np.array([link.inertial.inertia for link in self.links])

    @cached_property
    def mass(self) -> float:
        """In kg."""
        return float(self.link_masses.sum())

    @property
    def weight(self) -> float:
        """In N."""
        return self.mass * GRAVITY

    @cached_property
    def foot_boxes(self) -> list[Box]:
        """The shape of each foot."""
        shapes = (self.links[index].shapes[0] for index in self.foot_indices)
        return [shape for shape in shapes if isinstance(shape, Box)]

    @cached_property
    def sole_offsets(self) -> Array:
        """The middle of each sole in its foot's frame, (2, 3). The two frames share their axes."""
        return np.array([box.pose.apply((0, 0, -box.size[2] / 2)) for box in self.foot_boxes])

    def link_placements(self, angles: Array) -> tuple[Array, Array]:
        """Return the links' positions (links, 3) and rotations (links, 3, 3) in the pelvis."""
        poses = link_poses(self.links, dict(zip(self.joint_names, angles, strict=True))).values()
        return np.array([pose.xyz for pose in poses]), np.array([pose.rotation for pose in poses])

    @cached_property
    def stance_placements(self) -> tuple[Array, Array]:
        """The same in the stance, but from the level ground under the pelvis."""
        position, rotation = self.link_placements(self.stance)
        feet = self.foot_indices
        soles = position[feet] + rotate(rotation[feet], self.sole_offsets)
        return position - UP * soles[:, 2].min(), rotation

    @cached_property
    def com_height(self) -> float:
        """The height of the centre of mass in the stance, in m."""
        position, rotation = self.stance_placements
        coms = position + rotate(rotation, self.link_coms)
        return float(((self.link_masses / self.mass) @ coms)[2])

    @property
    def pendulum_time(self) -> float:
        """√(h/g), in s: how quickly the standing robot topples."""
        return float(np.sqrt(self.com_height / GRAVITY))

    @property
    def pendulum_speed(self) -> float:
        """√(g·h), in m/s: the unit in which speeds suit a robot of any size."""
        return float(np.sqrt(GRAVITY * self.com_height))

    def chain(self, link: str) -> list[str]:
        """Return the links from the pelvis, which is left out, down to `link`."""
        joint = self.links[self.link_index[link]].joint
        return [*self.chain(joint.parent), link] if joint else []

    @cached_property
    def colliding_pairs(self) -> list[tuple[str, str]]:
        """The links that collide with each other: leg with leg, and driven arms with the trunk."""
        left, right = map(self.chain, self.feet)
        trunk = [self.pelvis, *self.chain(self.torso)]
        arms = [link.name for link in self.links if link.name not in left + right + trunk]
        solid = {link.name: link.joint for link in self.links if link.shapes}
        return [
            (first, second)
            for first, second in (*itertools.product(left, right), *itertools.product(trunk, arms))
            if first in solid and (joint := solid.get(second)) and joint.parent != first
        ]
