"""Left-right symmetry, found from the robot's geometry and not from its names."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from push_recovery.errors import UserError
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, cross, length, rotate
from push_recovery.robot.state import resting_links

FLIP_Y = np.array([1.0, -1.0, 1.0])


@dataclass(frozen=True)
class Mirror:
    """How a list of values looks in the robot's mirror image: `values[source] * sign`."""

    source: NDArray[np.intp]
    sign: Array


def joint_mirror(robot: Robot) -> Mirror:
    """Pair each joint with the one on its mirrored axis line, which may be itself."""
    links = resting_links(robot, robot.stance)
    anchors = links.position[1:]
    axes = rotate(links.rotation[1:], np.array([joint.axis for joint in robot.joints]))
    alignment = (axes * -FLIP_Y) @ axes.T  # a mirror reverses the sense of a rotation
    offsets = length(cross((anchors * FLIP_Y)[:, None] - anchors, axes))
    mismatch = offsets + 1 - np.abs(alignment)

    # Two hips or shoulders often share one line. What they carry tells them apart.
    parents = np.array([robot.link_index[joint.parent] - 1 for joint in robot.joints])
    masses = robot.link_masses[1:].copy()
    moments = masses[:, None] * links.shifted(robot.link_coms).position[1:]
    for joint in np.flatnonzero(parents >= 0)[::-1]:
        masses[parents[joint]] += masses[joint]
        moments[parents[joint]] += moments[joint]
    loads = moments / masses[:, None]
    cost = mismatch + length((loads * FLIP_Y)[:, None] - loads)

    joints, source = np.arange(len(parents)), np.zeros(len(parents), dtype=np.intp)
    for joint, parent in enumerate(parents):  # a joint's image hangs on its parent's image
        siblings = parents == (source[parent] if parent >= 0 else parent)
        source[joint] = np.where(siblings, cost[joint], np.inf).argmin()
    unpaired = (source[source] != joints) | (mismatch[joints, source] > 0.05)
    # A lone shoulder's line is its own image, but its arm is not.
    unpaired |= (source == joints) & (
        np.abs(loads[:, 1]) > np.abs(links.position[robot.foot_indices[0], 1])
    )
    if unpaired.any():
        name = robot.joint_names[unpaired.argmax()]
        raise UserError(f"joint '{name}' has no mirror image: drive its partner too, or lock it")
    return Mirror(source, np.sign(alignment[joints, source]))
