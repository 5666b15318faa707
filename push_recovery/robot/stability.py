"""Whether PD gains are stable when their torque is computed once a millisecond.

A joint is lightest with the robot in the air, so that is where a servo first starts to shake.
"""

import numpy as np

from push_recovery.robot.actuator import SERVO_RATE
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, cross, rotate

LIMIT = 2.0
"""A mode diverges once step·M⁻¹·(Kd + step·Kp/2) has an eigenvalue above this."""
SAFE = 1.8 / 1.05  # leaves room for other poses, and for rounding to two figures


def mass_matrix(robot: Robot, angles: Array, rotors_on_links: bool = False) -> Array:
    """Return the inertia for the pelvis's velocity, its angular velocity and the joints' speeds.

    With `rotors_on_links`, each rotor turns with its whole link, as in Gazebo.
    """
    position, rotation = robot.link_placements(angles)
    coms, count = position + rotate(rotation, robot.link_coms), len(robot.links)
    joint_axes = rotate(rotation[1:], np.array([joint.axis for joint in robot.joints]))
    axes, origins = np.vstack([np.eye(3), joint_axes]), np.vstack([np.zeros((3, 3)), position[1:]])
    moves = np.zeros((count, len(axes), 1))  # whether each axis moves each link
    moves[:, :3] = 1
    for index, link in enumerate(robot.links):
        moves[index, [robot.link_index[each] + 2 for each in robot.chain(link.name)]] = 1
    sliding = np.broadcast_to(np.eye(3), (count, 3, 3))
    linear = np.concatenate([sliding, moves * cross(axes, coms[:, None] - origins)], axis=1)
    angular = np.concatenate([0 * sliding, moves * axes], axis=1)
    inertias = rotation @ robot.link_inertias @ rotation.swapaxes(1, 2)
    armature = np.array([each.armature for each in robot.actuators])
    matrix = np.einsum("l,lai,lbi->ab", robot.link_masses, linear, linear)
    if rotors_on_links:
        inertias[1:] += np.einsum("j,ja,jb->jab", armature, joint_axes, joint_axes)
    else:
        matrix[6:, 6:] += np.diag(armature)
    return matrix + np.einsum("lai,lij,lbj->ab", angular, inertias, angular, optimize=True)


def mobilities(robot: Robot, poses: Array) -> Array:
    """Return the joints' change of speed in one step for unit torques, in each pose and engine."""
    engines = {False, any(each.armature for each in robot.actuators)}
    matrices = [mass_matrix(robot, pose, on_links) for pose in poses for on_links in engines]
    return np.linalg.inv(matrices)[:, 6:, 6:] / SERVO_RATE


def worst_mode(mobility: Array, kp: Array, kd: Array) -> tuple[float, Array]:
    """Return the largest eigenvalue to compare with `LIMIT`, and each joint's share in its mode."""
    root = np.sqrt(kd + kp / SERVO_RATE / 2)
    values, modes = np.linalg.eigh(np.outer(root, root) * mobility)
    worst = values[:, -1].argmax()
    return float(values[worst, -1]), modes[worst, :, -1] ** 2


def stable_scale(mobility: Array, kp: Array, kd: Array, free: Array) -> Array | None:
    """Return a factor on the gains of each `free` joint that makes all stable, if any does."""
    scale = np.ones_like(kd)
    while True:
        value, shares = worst_mode(mobility, scale * kp, scale * kd)
        if value < SAFE:
            return scale
        if shares @ free < 0.05:  # the mode belongs to the other joints
            return scale if value < LIMIT else None
        scale *= 1 - 0.1 * free * shares / (free * shares).max()
