"""The robot as it really is, with each locked joint held by a servo of its own and not welded."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from push_recovery.errors import UserError
from push_recovery.robot.description import Drive, Robot, Unwelded
from push_recovery.robot.links import Link
from push_recovery.robot.stability import mobilities, stable_scale

FULL_TORQUE_ERROR = 0.25  # rad: the error at which a joint's default stiffness saturates it
DAMPING_TIME = 0.05  # s: the default kd / kp


def unweld(robot: Robot) -> Robot:
    """Return the robot with a drive on every joint that has hold gains."""
    held = {
        name: Drive(lock.angle, lock.kp, lock.kd, action_scale=1.0)
        for name, lock in robot.locked.items()
        if lock.kp and lock.kd
    }
    if not robot.locked:
        return robot
    if not robot.unwelded:
        raise UserError(
            f"this {robot.name} has no links for its locked joints. To add them to a model from "
            "0.2.0, run `push-recovery train ROBOT --from MODEL --samples 1`, which keeps its actor"
        )
    return dataclasses.replace(
        robot,
        links=robot.unwelded.links,
        torso=robot.unwelded.torso,
        drives=robot.drives | held,
        locked={name: lock for name, lock in robot.locked.items() if name not in held},
        unwelded=None,
    )


def holdable(robot: Robot, links: Sequence[Link]) -> list[str]:
    """Return the locked joints that can be simulated: with a motor and a mass, and not in a foot.

    `links` are the robot's, with only the fixed joints merged.
    """
    in_foot = set(robot.feet)
    for link in links:
        if link.joint and link.joint.parent in in_foot:
            in_foot.add(link.name)
    return [
        joint.name
        for link in links
        if (joint := link.joint) and joint.name in robot.locked and link.name not in in_foot
        if link.inertial.physical and joint.actuator.max_torque and joint.actuator.max_speed
    ]


def with_holds(
    robot: Robot, unwelded: Unwelded, gains: Mapping[str, tuple[float | None, float | None]]
) -> Robot:
    """Return the robot with its unwelded links, and hold gains. Those not given are made stable."""
    joints = {link.joint.name: link.joint for link in unwelded.links if link.joint}
    locks = dict(robot.locked)
    for name in locks.keys() & joints.keys():
        kp, kd = gains.get(name, (None, None))
        kp = kp or joints[name].actuator.max_torque / FULL_TORQUE_ERROR
        locks[name] = dataclasses.replace(locks[name], kp=kp, kd=kd or kp * DAMPING_TIME)
    draft = unweld(dataclasses.replace(robot, locked=locks, unwelded=unwelded))
    free = np.array([name in locks and name not in gains for name in draft.joint_names])
    scale = stable_scale(mobilities(draft, draft.stance[None]), draft.kp, draft.kd, free)
    if scale is not None:
        for index in np.flatnonzero(free):
            name = draft.joint_names[index]
            kp, kd = (float(f"{scale[index] * each[index]:.2g}") for each in (draft.kp, draft.kd))
            locks[name] = dataclasses.replace(locks[name], kp=kp, kd=kd)
    elif not gains:
        return robot  # the driven joints' gains are stable only with the others welded
    return dataclasses.replace(robot, locked=locks, unwelded=unwelded)
