"""The one description of a robot, from which every simulator's model is generated."""

from collections.abc import Sequence
from dataclasses import field
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from push_recovery.records import record
from push_recovery.robot.actuator import Actuator, JointCommand
from push_recovery.robot.geometry import (
    GRAVITY,
    UP,
    Array,
    Box,
    Pose,
    rotate,
    vector,
)
from push_recovery.robot.links import Joint, Link, link_poses

SIDES = ("left", "right")
SOLE_FRAMES = ("l_sole", "r_sole")  # REP 120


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
    kp: PositiveFloat | None = None
    kd: PositiveFloat | None = None
    """The gains that hold it. Without them, it is welded in every simulation."""

    def __post_init__(self) -> None:
        """Check that the joint can get there."""
        if not self.lower <= self.angle <= self.upper:
            raise ValueError(f"the angle {self.angle} is outside [{self.lower}, {self.upper}]")


@record
class Mount:
    """Where a sensor sits."""

    link: str
    """A moving link."""
    pose: Pose = Pose()
    frame: str = ""
    """The `frame_id` of its messages."""


@record
class Unwelded:
    """The links of a robot whose locked joints move too, and the one that is then its torso."""

    links: tuple[Link, ...]
    torso: str


@record
class UnitreeMotors:
    """How Unitree's protocol addresses the robot."""

    motors: Annotated[tuple[str | None, ...], Field(max_length=35)]
    """The joint of each motor in `LowState` and `LowCmd`, or None where there is no motor."""
    mode_machine: Annotated[int, Field(ge=0, le=255)] | None = None
    """The variant that the robot must report."""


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
    imu: Mount | None = None
    foot_mounts: tuple[Mount, Mount] | None = None
    """Of those sensors. `imu_mount` and `wrench_mounts` fill in the defaults."""
    unwelded: Unwelded | None = None
    unitree: UnitreeMotors | None = field(default=None, compare=False)
    """It changes no motion, so it does not make this another robot."""
    foreign: bool = False
    """Whether another's controller drives it, with any gains, and targets beyond the ranges."""

    def __post_init__(self) -> None:
        """Check that the parts fit together."""
        names = [link.name for link in self.links]
        for part in (self.torso, *self.feet, *self.shins, self.imu_mount.link):
            if part not in names:
                raise ValueError(f"'{part}' is not a moving link. Those are: {', '.join(names)}")
        if self.foot_mounts and tuple(mount.link for mount in self.foot_mounts) != self.feet:
            raise ValueError("the foot sensors' frames must be fixed to the feet, the left first")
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
            if not link.inertial.physical:
                raise ValueError(f"link '{link.name}' moves, so it needs a real mass and inertia")
            if link.name in self.feet and [shape.kind for shape in link.shapes] != ["box"]:
                raise ValueError(f"foot '{link.name}' needs exactly one collision shape, a box")
        if self.unitree:
            self._check_motors([name for name in self.unitree.motors if name])

    def _check_motors(self, motors: list[str]) -> None:
        for name in (*motors, *self.joint_names):
            if name not in self.pose:
                raise ValueError(f"unitree: no joint '{name}'. Valid: {', '.join(self.pose)}")
            if motors.count(name) != 1:
                raise ValueError(f"unitree: `motors` must list '{name}' once")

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
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The same by name, for the locked joints too."""
        driven = {joint.name: (joint.lower, joint.upper) for joint in self.joints}
        return driven | {name: (lock.lower, lock.upper) for name, lock in self.locked.items()}

    @cached_property
    def pose(self) -> dict[str, float]:
        """The stance by name, with the angles of the locked joints."""
        driven = {name: self.drives[name].stance for name in self.joint_names}
        return driven | {name: lock.angle for name, lock in self.locked.items()}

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
        """Return the same for any joints. Those without gains get the softest driven ones."""
        if names == self.joint_names:
            return self.command(targets)
        gains = [self._gains.get(name) or self._gains[""] for name in names]
        return JointCommand(names, targets, *np.reshape(gains, (-1, 2)).T)

    @cached_property
    def _gains(self) -> dict[str, tuple[float, float]]:
        held = {
            name: (each.kp, each.kd) for name, each in self.locked.items() if each.kp and each.kd
        }
        driven = {name: (each.kp, each.kd) for name, each in self.drives.items()}
        return {"": (self.kp.min(), self.kd.min())} | held | driven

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

    @property
    def imu_mount(self) -> Mount:
        """Where the IMU sits: by default at the pelvis's origin."""
        return self.imu or Mount(self.pelvis, frame=self.pelvis)

    @cached_property
    def wrench_mounts(self) -> tuple[Mount, Mount]:
        """The frames in which the foot wrenches are reported: by default the soles'."""
        poses = (Pose(vector(offset)) for offset in self.sole_offsets)
        left, right = map(Mount, self.feet, poses, SOLE_FRAMES)
        return self.foot_mounts or (left, right)

    @property
    def has_motor_figures(self) -> bool:
        """Whether any actuator has a rotor inertia or a torque-speed curve."""
        return any(each.armature or each.curve for each in self.actuators)

    def chain(self, link: str) -> list[str]:
        """Return the links from the pelvis, which is left out, down to `link`."""
        joint = self.links[self.link_index[link]].joint
        return [*self.chain(joint.parent), link] if joint else []
