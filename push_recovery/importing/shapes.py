"""Primitive collision shapes, from a maker's geometry or else from masses and joint origins."""

import math

import numpy as np

from push_recovery.importing.anatomy import Anatomy
from push_recovery.importing.bodies import Body
from push_recovery.importing.maker import outline
from push_recovery.robot.geometry import (
    Array,
    Box,
    Capsule,
    Pose,
    Shape,
    length,
    moved_shapes,
    vector,
)
from push_recovery.robot.robot_file import Sole

DENSITY = 1000.0  # kg/m³. Robots' limbs, covers included, come out close to that of water.
NOTABLE_MASS = 0.012  # of the robot's: a lighter link of the trunk or head gets no shape
NOTABLE_LENGTH = 0.1  # of the leg's: likewise for a shorter part of an arm


def fit_shapes(anatomy: Anatomy, sole: Sole) -> dict[Body, list[Shape]]:
    """Return the shapes of the bodies that get any, in the frame of the whole robot."""
    left, right = anatomy.legs
    shapes: dict[Body, list[Shape]] = {}
    widest = 0.42 * math.dist(left.shin.origin, right.shin.origin)  # so that they start apart
    for side, leg in enumerate(anatomy.legs):
        thigh, shin = leg.hips[-1], leg.shin
        thigh_mass = sum(body.inertial.mass for body in leg.hips[-2:])
        top = np.array([leg.hip[0], shin.origin[1], leg.hip[2]])  # a thigh hangs beside its hip
        shapes[thigh] = [_bone(thigh, top, leg.knees[0].origin, thigh_mass, widest)]
        # The shin stops short of the ankle, or it would meet the ground at every tilt of the foot.
        end = leg.ankle + 0.25 * (shin.origin - leg.ankle)
        clearance = end[2] - leg.foot.frame.apply(sole.middle)[2]
        thickest = min(widest, 0.7 * clearance)
        shapes[shin] = [_bone(shin, shin.origin, end, 0.75 * shin.inertial.mass, thickest)]
        shapes[leg.foot] = list(moved_shapes([sole.box(side)], leg.foot.frame))

    in_arms = [body for arm in anatomy.arms for body in arm.subtree()]
    for body in in_arms:
        ends = [child.origin for child in body.children] or [
            2 * np.array(body.inertial.com) - body.origin
        ]
        end = max(ends, key=lambda point: float(length(point - body.origin)))
        if length(end - body.origin) > NOTABLE_LENGTH * left.length and body.inertial.mass:
            shapes[body] = [_bone(body, body.origin, end, body.inertial.mass, left.length / 10)]

    in_legs = [body for leg in anatomy.legs for body in leg.hips[0].subtree()]
    notable = NOTABLE_MASS * anatomy.pelvis.carried().mass
    for body in (b for b in anatomy.pelvis.subtree() if b not in in_arms + in_legs):
        shapes[body] = [
            _block(body, name)
            for name, part in body.parts.items()
            if part.mass > notable
            or (body in (anatomy.pelvis, anatomy.torso) and name == body.name)
        ]
    return shapes


def _bone(body: Body, start: Array, end: Array, mass: float, widest: float) -> Capsule:
    span = float(length(end - start))
    along = (end - start) / span
    if len(surface := body.surface()):
        offsets = surface - start
        radius = np.percentile(length(offsets - np.outer(offsets @ along, along)), 70)
    else:
        radius = np.sqrt(mass / (DENSITY * np.pi * span))
    x, y, z = along if along[2] > 0 else -along
    pose = Pose(vector((start + end) / 2), (-np.arcsin(y), np.arctan2(x, z), 0.0))
    return Capsule(float(np.clip(radius, span / 20, max(widest, span / 20))), span, pose)


def _block(body: Body, link: str) -> Box:
    """Return the box around a link's surface, and around its mass where that lies elsewhere."""
    part, points = body.parts[link], body.surface(link)
    moments = np.diag(part.inertia) / max(part.mass, 1e-9)
    solid = np.sqrt(6 * np.maximum(moments.sum() - 2 * moments, 0))  # a box of the same inertia
    solid = solid.clip(max=2.5 * np.cbrt(part.mass / DENSITY))  # some inertias are far too large
    core, whole = (part.com + np.outer((-half, half), solid) for half in (0.25, 0.5))
    if not _surrounds(points, core):  # makers often let only a part of the trunk collide
        points = np.vstack([points, outline(body.pieces(link, visual=True))])
    if not _surrounds(points, np.array(part.com)):
        points = np.vstack([points, whole])
    size, centre = np.ptp(points, axis=0), (points.min(axis=0) + points.max(axis=0)) / 2
    return Box(vector(np.maximum(size, 0.02)), Pose(vector(centre)))


def _surrounds(points: Array, inner: Array) -> bool:
    """Return whether the box around some points holds the `inner` ones."""
    return bool(len(points) and ((points.min(0) <= inner) & (inner <= points.max(0))).all())
