"""Primitive collision shapes, from a maker's geometry or else from masses and joint origins."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from push_recovery.errors import UserError
from push_recovery.importing.anatomy import Anatomy, Body, Leg
from push_recovery.robot.geometry import UP, Array, Box, Capsule, Pose, Shape, cross, length, vector
from push_recovery.robot.links import Inertial

DENSITY = 1000.0  # kg/m³. Robots' limbs, covers included, come out close to that of water.
NOTABLE_MASS = 0.012  # of the robot's: a lighter link of the trunk or head gets no shape
NOTABLE_LENGTH = 0.1  # of the leg's: likewise for a shorter part of an arm
LEVEL, STEEPEST = 0.02, 0.6  # rad, of a sole with all joints at zero


def level_soles(anatomy: Anatomy, notes: list[str]) -> None:
    """Give each foot the axes of its largest flat underside, if that is not level at zero."""
    for foot in (leg.foot for leg in anatomy.legs):
        points = np.concatenate([body.surface for body in foot.subtree()])
        if len(points) < 4:
            continue
        hull = ConvexHull(points, qhull_options="QJ")
        under = hull.equations[:, 2] < -np.cos(STEEPEST)
        ups, (first, second, third) = -hull.equations[under, :3], points[hull.simplices[under].T]
        areas = length(cross(second - first, third - first))
        largest = ups[np.argsort(-areas)[:200]]
        up = max(largest, key=lambda up: areas @ (ups @ up > np.cos(LEVEL)), default=UP)
        if (tilt := np.arccos(min(up[2], 1))) > LEVEL:
            foot.rotation = Rotation.align_vectors(up, UP)[0].as_matrix()
            notes.append(f"the sole of '{foot.name}' is tilted {np.degrees(tilt):.0f}° at zero")


def fit_shapes(anatomy: Anatomy, sole: Sequence[float]) -> dict[Body, list[Shape]]:
    """Return the shapes of the bodies that get any, in the frame of the whole robot."""
    left, right = anatomy.legs
    shapes: dict[Body, list[Shape]] = {}
    for leg in anatomy.legs:
        hip = leg.hips[0].origin.copy()
        hip[1:] = leg.knee.origin[1], np.mean([body.origin[2] for body in leg.hips])
        ankle = leg.ankles[0].origin
        thigh_mass = sum(body.inertial.mass for body in leg.hips[-2:])
        widest = 0.42 * math.dist(left.knee.origin, right.knee.origin)  # so they start apart
        shapes[leg.hips[-1]] = [_bone(leg.hips[-1], hip, leg.knee.origin, thigh_mass, widest)]
        # The shin stops short of the ankle, or it would meet the ground at every tilt of the foot.
        end = ankle + 0.25 * (leg.knee.origin - ankle)
        shapes[leg.knee] = [
            _bone(leg.knee, leg.knee.origin, end, 0.75 * leg.knee.inertial.mass, widest)
        ]
        shapes[leg.foot] = [_sole(leg, sole)]

    leg_length = math.dist(left.hips[0].origin, left.foot.origin)
    in_arms = [body for arm in anatomy.arms for body in arm.subtree()]
    for body in in_arms:
        ends = [child.origin for child in body.children] or [
            2 * np.array(body.inertial.com) - body.origin
        ]
        end = max(ends, key=lambda point: float(length(point - body.origin)))
        if length(end - body.origin) > NOTABLE_LENGTH * leg_length and body.inertial.mass:
            shapes[body] = [_bone(body, body.origin, end, body.inertial.mass, leg_length / 10)]

    in_legs = [body for leg in anatomy.legs for body in leg.hips[0].subtree()]
    notable = NOTABLE_MASS * anatomy.pelvis.carried().mass
    for body in (b for b in anatomy.pelvis.subtree() if b not in in_arms + in_legs):
        shapes[body] = [
            _block(part, body.surfaces[name])
            for name, part in body.parts.items()
            if part.mass > notable
            or (body in (anatomy.pelvis, anatomy.torso) and name == body.name)
        ]
    return shapes


def _bone(body: Body, start: Array, end: Array, mass: float, widest: float) -> Capsule:
    span = float(length(end - start))
    along = (end - start) / span
    if len(body.surface):
        offsets = body.surface - start
        radius = np.percentile(length(offsets - np.outer(offsets @ along, along)), 70)
    else:
        radius = np.sqrt(mass / (DENSITY * np.pi * span))
    x, y, z = along if along[2] > 0 else -along
    pose = Pose(vector((start + end) / 2), (-np.arcsin(y), np.arctan2(x, z), 0.0))
    return Capsule(float(np.clip(radius, span / 20, max(widest, span / 20))), span, pose)


def _block(part: Inertial, surface: Array) -> Box:
    """Return the box around a surface, or else the solid box with the same inertia."""
    if len(surface):
        size, centre = np.ptp(surface, axis=0), (surface.min(axis=0) + surface.max(axis=0)) / 2
    else:
        moments = np.diag(part.inertia) / max(part.mass, 1e-9)
        size, centre = np.sqrt(6 * np.maximum(moments.sum() - 2 * moments, 0)), np.array(part.com)
    return Box(vector(np.maximum(size, 0.02)), Pose(vector(centre)))


def _sole(leg: Leg, given: Sequence[float]) -> Box:
    """Return a box whose underside lies within the maker's sole."""
    local = leg.foot.frame.inverse
    surface = local.apply(np.concatenate([body.surface for body in leg.foot.subtree()]))
    if given:
        com = local.apply(leg.foot.inertial.com)
        guesses = [0.0, 0.0, max(-1.5 * com[2], given[0] / 5), com[0]]
        long, wide, depth, ahead = list(given) + guesses[len(given) :]
        aside = 0.0
    else:
        if len(surface):
            depth = -surface[:, 2].min()
            x, y, _ = surface[surface[:, 2] + depth < 0.015 * np.ptp(surface[:, 0])].T
        if not len(surface) or not len(x) or min(np.ptp(x), np.ptp(y)) < 0.005:
            raise UserError(
                f"the sole of link '{leg.foot.name}' is unknown: its mesh is missing, or it has no "
                "flat underside. Give it in metres with --sole LENGTH WIDTH [DEPTH [FORWARD]]"
            )
        long, ahead = np.ptp(x), (x.min() + x.max()) / 2
        heel, toe = y[x <= ahead], y[x >= ahead]
        low, high = max(heel.min(), toe.min()), min(heel.max(), toe.max())
        wide, aside = max(high - low, 0.005), (low + high) / 2
    if min(long, wide) <= 0:
        raise UserError("--sole needs a positive length and width")
    thick = long / 6
    return Box((long, wide, thick), leg.foot.frame @ Pose((ahead, aside, thick / 2 - depth)))
