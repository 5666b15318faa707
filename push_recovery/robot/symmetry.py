"""Left-right symmetry, found from the robot's geometry and not from its names."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from push_recovery.errors import UserError
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, length, rotate
from push_recovery.robot.state import resting_links

FLIP_Y = np.array([1.0, -1.0, 1.0])


@dataclass(frozen=True)
class Mirror:
    """How a list of values looks in the robot's mirror image: `values[source] * sign`."""

    source: NDArray[np.intp]
    sign: Array


def joint_mirror(robot: Robot) -> Mirror:
    """Pair each joint with the one at its mirrored place and axis, which may be itself."""
    links = resting_links(robot, robot.stance)
    anchors = links.position[1:]
    axes = rotate(links.rotation[1:], np.array([joint.axis for joint in robot.joints]))
    alignment = (axes * -FLIP_Y) @ axes.T  # a mirror reverses the sense of a rotation
    mismatch = length((anchors * FLIP_Y)[:, None] - anchors) + 1 - np.abs(alignment)
    # Two shoulders can share a place and an axis. Their links' masses tell them apart.
    coms = links.shifted(robot.link_coms).position[1:]
    source = (mismatch + 0.01 * length((coms * FLIP_Y)[:, None] - coms)).argmin(axis=1)
    joints = np.arange(len(source))
    unpaired = (source[source] != joints) | (mismatch[joints, source] > 0.05)
    if unpaired.any():
        name = robot.joint_names[unpaired.argmax()]
        raise UserError(f"joint '{name}' has no mirror image: drive its partner too, or lock it")
    return Mirror(source, np.sign(alignment[joints, source]))
