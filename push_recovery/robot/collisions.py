"""Which links collide with each other. Both engines take their pairs from here."""

import itertools

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, Box, Pose, Shape, length, moved_shapes

NEAR = 0.005  # m. Shapes this close in the stance stand for parts that a joint keeps apart.


def colliding_pairs(robot: Robot) -> list[tuple[str, str]]:
    """Return leg with leg, and each moving arm or head with the trunk, the legs and the others."""
    left, right = map(robot.chain, robot.feet)
    body = [robot.pelvis, *robot.chain(robot.torso), *left, *right]
    position, rotation = robot.stance_placements
    shapes = {
        link.name: moved_shapes(link.shapes, Pose.of(position[index], rotation[index]))
        for index, link in enumerate(robot.links)
        if link.shapes
    }
    limbs = {  # each link outside the body, and the first link of its limb
        name: next(each for each in robot.chain(name) if each not in body)
        for name in shapes
        if name not in body
    }

    def apart(first: str, second: str) -> bool:
        if adjacent(robot, first, second):
            return False
        return all(_gap(*two) > NEAR for two in itertools.product(shapes[first], shapes[second]))

    legs = [pair for pair in itertools.product(left, right) if shapes.keys() >= set(pair)]
    others = [(first, second) for first in body if first in shapes for second in limbs]
    others += [(a, b) for a, b in itertools.combinations(limbs, 2) if limbs[a] != limbs[b]]
    return legs + [pair for pair in others if apart(*pair)]


def adjacent(robot: Robot, first: str, second: str) -> bool:
    """Return whether a joint connects two links. Such links never collide."""
    return [first] == _parent(robot, second) or [second] == _parent(robot, first)


def _parent(robot: Robot, name: str) -> list[str]:
    joint = robot.links[robot.link_index[name]].joint
    return [joint.parent] if joint else []


def _gap(first: Shape, second: Shape) -> float:
    """Return about the distance between two shapes, from points on the cores of both."""
    cores = min(_distance(_core(first), second), _distance(_core(second), first))
    return cores - first.radius - second.radius


def _core(shape: Shape) -> Array:
    """Return points along every line between two corners."""
    starts, ends = zip(*itertools.combinations(shape.corners, 2), strict=True)
    return np.linspace(starts, ends, 17).reshape(-1, 3)


def _distance(points: Array, shape: Shape) -> float:
    """Return the least distance from these points to a box, or to a capsule's segment."""
    size = shape.size if isinstance(shape, Box) else (0.0, 0.0, shape.length)
    outside = np.abs(shape.pose.inverse.apply(points)) - np.divide(size, 2)
    return float(length(np.maximum(outside, 0.0)).min())
