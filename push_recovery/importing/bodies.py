"""A maker's links, gathered into the rigid bodies that its joints connect."""

import dataclasses
from dataclasses import dataclass, field

import numpy as np

from push_recovery.importing.maker import Geometry, MakerRobot, Piece, outline
from push_recovery.robot.geometry import Array, Pose, vector
from push_recovery.robot.links import Inertial, Joint, link_poses


@dataclass(eq=False)
class Body:
    """Links that are fixed together, with all joints at zero, in the axes of the whole robot."""

    origin: Array
    parts: dict[str, Inertial] = field(default_factory=dict)
    geometry: dict[str, Geometry] = field(default_factory=dict)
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
    def hinge(self) -> Joint:
        """Its joint, which every body but the root has."""
        assert self.joint
        return self.joint

    def pieces(self, link: str, visual: bool = False) -> list[Piece]:
        """Return what one of its links collides with, or else what it looks like."""
        geometry = self.geometry[link]
        pieces = geometry.visual if visual else geometry.collision
        return [piece.moved(self.poses[link]) for piece in pieces]

    def surface(self, link: str | None = None) -> Array:
        """Return the known points on its surface, or on that of one of its links."""
        clouds = []
        for name in [link] if link else self.parts:
            points = outline(self.pieces(name))
            clouds.append(points if len(points) else outline(self.pieces(name, visual=True)))
        return np.concatenate(clouds)

    def nearest_on_axis(self, point: Array) -> Array:
        """Return the point of its joint's axis line that is nearest to `point`."""
        return self.origin + self.axis * (self.axis @ (point - self.origin))

    @property
    def axis(self) -> Array:
        """Its joint's axis."""
        return np.array(self.hinge.axis)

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

    def weld(self) -> None:
        """Make this body, and all that hang on it, part of its parent."""
        assert self.parent
        self.parent.children.remove(self)
        for body in self.subtree():
            self.parent.parts |= body.parts
            self.parent.geometry |= body.geometry
            self.parent.poses |= body.poses


def rigid_bodies(maker: MakerRobot) -> list[Body]:
    """Return a robot's bodies, the root first."""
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
        body.geometry[link.name] = maker.geometry.get(link.name, Geometry())
    root = hosts[maker.links[0].name]
    root.origin = np.array(poses[root.name].xyz)  # and not that of a `world` link
    return root.subtree()


def make_root(body: Body) -> None:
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


def rotate_bodies(bodies: list[Body], rotation: Pose) -> None:
    """Rotate the whole robot about the origin."""
    for body in bodies:
        body.origin = rotation.apply(body.origin)
        body.parts = {name: part.moved(rotation) for name, part in body.parts.items()}
        body.poses = {name: rotation @ pose for name, pose in body.poses.items()}
        if body.joint:
            body.joint = dataclasses.replace(body.joint, axis=vector(rotation.apply(body.axis)))
