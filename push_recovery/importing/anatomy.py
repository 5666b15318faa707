"""Finding the pelvis, legs, waist and arms from the tree and the geometry, never from names."""

import dataclasses
from dataclasses import dataclass, field

import numpy as np

from push_recovery.errors import UserError
from push_recovery.importing.maker_file import MakerRobot
from push_recovery.robot.geometry import Array, Pose, length, vector, yaw_rotation
from push_recovery.robot.links import Inertial, Joint, link_poses

MIN_LEG_JOINTS = 4
NEEDS = "push_recovery needs a biped that stands along z with all joints at zero"


@dataclass(eq=False)
class Body:
    """Links that are fixed together, with all joints at zero, in the axes of the whole robot."""

    origin: Array
    parts: dict[str, Inertial] = field(default_factory=dict)
    surfaces: dict[str, Array] = field(default_factory=dict)
    poses: dict[str, Pose] = field(default_factory=dict)
    """The frames that the maker gave its links."""
    parent: "Body | None" = None
    joint: Joint | None = None
    """To the parent, at `origin`."""
    children: list["Body"] = field(default_factory=list)
    rotation: Array = field(default_factory=lambda: np.eye(3))
    """The axes that its link will get. Only a foot whose sole is tilted at zero has its own."""

    @property
    def frame(self) -> Pose:
        """The frame that its link will get."""
        return Pose.of(self.origin, self.rotation)

    @property
    def name(self) -> str:
        """That of its first link that is more than a frame or a bracket."""
        heaviest = max(part.mass for part in self.parts.values())
        return next(name for name, part in self.parts.items() if part.mass >= heaviest / 10)

    @property
    def inertial(self) -> Inertial:
        """All its links together."""
        return sum(self.parts.values(), Inertial())

    @property
    def surface(self) -> Array:
        """The known points on its surface."""
        return np.concatenate(list(self.surfaces.values()))

    @property
    def axis(self) -> Array:
        """Its joint's axis."""
        assert self.joint
        return np.array(self.joint.axis)

    def subtree(self) -> list["Body"]:
        """Return this body and all that hang on it, depth first."""
        found, pending = [], [self]
        while pending:
            found.append(pending.pop())
            pending += reversed(found[-1].children)
        return found

    def carried(self) -> Inertial:
        """Return the whole subtree as one rigid body."""
        return sum((body.inertial for body in self.subtree()), Inertial())

    def path_to(self, other: "Body") -> list["Body"]:
        """Return the bodies from this one to another, with both ends."""
        ours, theirs = [self], [other]
        for line in (ours, theirs):
            while parent := line[-1].parent:
                line.append(parent)
        while len(ours) > 1 and len(theirs) > 1 and ours[-2] is theirs[-2]:
            ours.pop()
            theirs.pop()
        return ours + theirs[-2::-1]


@dataclass(frozen=True)
class Leg:
    """A leg's bodies, each named for the joint that it hangs on."""

    hips: list[Body]
    knee: Body
    ankles: list[Body]

    @property
    def bodies(self) -> list[Body]:
        """From the hip down to the foot."""
        return [*self.hips, self.knee, *self.ankles]

    @property
    def foot(self) -> Body:
        """The last driven body. Toes are locked."""
        return self.ankles[-1]


@dataclass(frozen=True)
class Anatomy:
    """The parts of a humanoid that faces along x."""

    pelvis: Body
    legs: tuple[Leg, Leg]
    waist: list[Body]
    """From the pelvis, which is left out, up to the torso."""
    arms: list[Body]
    """The first body of each."""

    @property
    def torso(self) -> Body:
        """The body that carries the arms."""
        return [self.pelvis, *self.waist][-1]


def find_anatomy(maker: MakerRobot, notes: list[str]) -> Anatomy:
    """Return the robot's parts, with the tree rooted at the pelvis and turned to face along x."""
    bodies = _rigid_bodies(maker)
    first, second = _lowest_pair(bodies)
    between = first.path_to(second)
    pelvis = between[len(between) // 2]
    if len(between) % 2 == 0:
        raise UserError(
            f"the legs from '{first.name}' and '{second.name}' differ in length. {NEEDS}"
        )
    if pelvis.parent:
        notes.append(f"made '{pelvis.name}' the root, in place of '{bodies[0].name}'")
        _make_root(pelvis)
    chains = [pelvis.path_to(end)[1:] for end in (first, second)]
    if abs(yaw := _facing(chains)) > 0.1:
        notes.append(f"turned the robot by {-np.degrees(yaw):.0f}° to face along x")
        _rotate(bodies, Pose.of(np.zeros(3), yaw_rotation(-yaw)))
    chains.sort(key=lambda chain: -chain[-1].origin[1])
    left, right = map(_leg, chains)

    middle, width = (
        (left.foot.origin[1] + right.foot.origin[1]) / 2,
        np.ptp([c[-1].origin[1] for c in chains]),
    )
    limbs = {
        body: [c for c in body.children if abs(c.carried().com[1] - middle) > width / 4]
        for body in bodies
    }
    spine = [pelvis]
    while central := [c for c in spine[-1].children if c not in limbs[spine[-1]]]:
        spine.append(max(central, key=lambda body: body.carried().mass))
    limbs[pelvis] = [body for body in limbs[pelvis] if body not in (left.hips[0], right.hips[0])]
    torso = max(spine, key=lambda body: (len(limbs[body]) >= 2, body.inertial.mass))
    return Anatomy(pelvis, (left, right), spine[1 : spine.index(torso) + 1], limbs[torso])


def _rigid_bodies(maker: MakerRobot) -> list[Body]:
    poses = link_poses(maker.links, {})
    hosts: dict[str, Body] = {}
    for link in maker.links:
        pose, joint = poses[link.name], link.joint
        body = hosts[joint.parent] if joint and joint.fixed else Body(np.array(pose.xyz))
        if joint and not joint.fixed:
            body.parent = hosts[joint.parent]
            body.joint = dataclasses.replace(joint, axis=vector(pose.rotation @ joint.axis))
            body.parent.children.append(body)
        hosts[link.name] = body
        body.parts[link.name] = link.inertial.moved(pose)
        body.poses[link.name] = pose
        body.surfaces[link.name] = pose.apply(maker.surfaces[link.name])
    root = hosts[maker.links[0].name]
    root.origin = np.array(poses[root.name].xyz)  # and not that of a `world` link
    return root.subtree()


def _lowest_pair(bodies: list[Body]) -> tuple[Body, Body]:
    """Return the ends of the two legs: the lowest joints that are two legs' lengths apart."""
    ends = sorted((body for body in bodies if not body.children), key=lambda body: body.origin[2])
    first = ends[0]
    height = max(body.origin[2] for body in bodies) - first.origin[2]
    low = [body for body in ends if body.origin[2] - first.origin[2] < 0.15 * height + 0.01]
    far = [body for body in low if len(first.path_to(body)) > 2 * MIN_LEG_JOINTS]
    if not far:
        raise UserError(f"found no two legs of at least {MIN_LEG_JOINTS} joints each. {NEEDS}")
    if any(len(far[0].path_to(body)) > 2 * MIN_LEG_JOINTS for body in far):
        raise UserError(f"found more than two legs. {NEEDS}")
    depth = [len(bodies[0].path_to(body)) for body in (first, *far)]
    return first, min(far, key=lambda body: abs(depth[far.index(body) + 1] - depth[0]))


def _make_root(body: Body) -> None:
    """Reverse the joints above a body. Their axes flip, so that every angle keeps its meaning."""
    parent, joint, anchor = body.parent, body.joint, body.origin
    body.parent = body.joint = None
    while parent and joint:
        above = parent.parent, parent.joint, parent.origin
        parent.children.remove(body)
        body.children.append(parent)
        parent.parent, parent.origin = body, anchor
        parent.joint = dataclasses.replace(joint, axis=vector(np.negative(joint.axis)))
        body, (parent, joint, anchor) = parent, above


def _facing(chains: list[list[Body]]) -> float:
    """Return the robot's yaw. It is square to the line between the feet, and toes point forward.

    If the foot reaches as far either way, the knees bend forward.
    """
    x, y, _ = chains[0][-1].origin - chains[1][-1].origin
    yaw = (np.arctan2(y, x) + np.pi) % np.pi - np.pi / 2  # the way that is nearer to x
    foot = chains[0][-1]
    middle = (
        (foot.surface.min(0) + foot.surface.max(0)) / 2 if len(foot.surface) else foot.inertial.com
    )
    ahead = (middle - foot.origin) @ yaw_rotation(yaw)[:, 0]
    if abs(ahead) < 0.05 * np.hypot(x, y):
        halfway, left = (chains[0][0].origin + foot.origin) / 2, yaw_rotation(yaw)[:, 1]
        knee = min(chains[0], key=lambda body: length(body.origin - halfway))
        assert knee.joint
        ahead = np.round((knee.joint.lower + knee.joint.upper) * (knee.axis @ left))
    return float(yaw + np.pi * (ahead < 0))


def _rotate(bodies: list[Body], rotation: Pose) -> None:
    for body in bodies:
        body.origin = rotation.apply(body.origin)
        body.parts = {name: part.moved(rotation) for name, part in body.parts.items()}
        body.poses = {name: rotation @ pose for name, pose in body.poses.items()}
        body.surfaces = {name: rotation.apply(points) for name, points in body.surfaces.items()}
        if body.joint:
            body.joint = dataclasses.replace(body.joint, axis=vector(rotation.apply(body.axis)))


def _leg(chain: list[Body]) -> Leg:
    """The knee is the pitch joint nearest to halfway down. Below it, a second pitch is a toe."""
    halfway = (chain[0].origin + chain[-1].origin) / 2
    pitches = [body for body in chain if abs(body.axis[1]) > 0.7]
    knee = min(pitches, key=lambda body: length(body.origin - halfway), default=chain[0])
    below = [body for body in pitches if chain.index(body) > chain.index(knee)]
    if knee is chain[0] or not below:
        raise UserError(f"the leg of '{chain[-1].name}' lacks a hip, a knee or an ankle. {NEEDS}")
    end = chain.index(below[1]) if below[1:] else len(chain)
    return Leg(chain[: chain.index(knee)], knee, chain[chain.index(knee) + 1 : end])
