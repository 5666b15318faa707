"""Refusing a robot file that is well formed, but cannot be what its author meant."""

from pathlib import Path

import numpy as np

from push_recovery.errors import UserError
from push_recovery.robot.description import Mount, Robot
from push_recovery.robot.geometry import length, roll_and_pitch
from push_recovery.robot.stability import LIMIT, mobilities, stable_scale, worst_mode
from push_recovery.robot.state import standing_state
from push_recovery.robot.unwelding import unweld

LONGEST_SOLE = 1.0  # of the leg's length
FASTEST = 500.0  # rad/s


def check_robot(robot: Robot, path: Path) -> None:
    """Raise a `UserError` that names `path` and the first fault."""
    if fault := robot_fault(robot):
        raise UserError(f"{path}: {fault}")


def robot_fault(robot: Robot) -> str | None:
    """Return the first fault of a robot and its cure, if it has one."""
    checks = _soles, _stance, _shins, _action_scales, _mounts, _motors, _gains
    return next(filter(None, (check(robot) for check in checks)), None)


def _leg_length(robot: Robot) -> float:
    position, _ = robot.stance_placements
    return float(length(position[robot.foot_indices[0]] - position[0]))


def _soles(robot: Robot) -> str | None:
    leg_length = _leg_length(robot)
    size = max(*robot.foot_boxes[0].size, *np.abs(robot.sole_offsets[0]))
    if size > LONGEST_SOLE * leg_length:
        return f"the sole measures {size:g} m, on a leg of {leg_length:.2f} m. Give it in metres"
    return None


def _shins(robot: Robot) -> str | None:
    for shin, foot in zip(robot.shins, robot.feet, strict=True):
        if shin not in robot.chain(foot):
            return f"`shins`: '{shin}' is not on the leg of '{foot}'. List the left one first"
    return None


def _action_scales(robot: Robot) -> str | None:
    for joint, scale in zip(robot.joints, robot.action_scale, strict=True):
        if scale > max(joint.upper - joint.lower, 1.0):
            return f"the action_scale of '{joint.name}' is {scale:g}. Give it in radians"
    return None


def _stance(robot: Robot) -> str | None:
    state = standing_state(robot)
    soles = state.soles
    tilts, step = roll_and_pitch(soles.rotation), soles.position[0, 2] - soles.position[1, 2]
    uneven = [
        f"'{foot}' is rolled by {roll:+.3f} and pitched by {pitch:+.3f} rad"
        for foot, (roll, pitch), rotation in zip(robot.feet, tilts, soles.rotation, strict=True)
        if rotation[2, 2] < 1 - 1e-3
    ]
    if abs(step) > 0.005:
        uneven.append(f"'{robot.feet[int(step < 0)]}' is {abs(step) * 1000:.0f} mm above the other")
    if uneven:
        return (
            f"in the stance the soles are not flat on one floor: {'; '.join(uneven)}. Mend `stance`"
        )
    if soles.position[0, 1] <= soles.position[1, 1]:
        return "`feet` must list the left foot first"
    if (lean := length(state.torso.rotation[2, :2])) > 0.1:
        angle = np.arcsin(lean.clip(max=1))
        return f"in the stance the torso leans by {angle:.3f} rad, which is over 0.1. Mend `stance`"
    return None


def _mounts(robot: Robot) -> str | None:
    for mount in (robot.imu_mount, *robot.wrench_mounts):
        if fault := mount_fault(robot, mount):
            return fault
    return None


def mount_fault(robot: Robot, mount: Mount) -> str | None:
    """Return why a sensor cannot be where it is said to be, if it cannot."""
    if length(np.array(mount.pose.xyz)) > 2 * _leg_length(robot):
        return f"the sensor '{mount.frame}' is far outside the robot. Give its place in metres"
    if np.abs(mount.pose.rpy).max() > 2 * np.pi:
        return f"the sensor '{mount.frame}' is turned by over 2π. Give its rpy in radians"
    return None


def _motors(robot: Robot) -> str | None:
    for joint in robot.joints:
        actuator, curve = joint.actuator, joint.actuator.curve
        if curve and curve.no_load_speed > min(FASTEST, 5 * actuator.max_speed):
            return f"the curve of '{joint.name}' ends far past its speed limit. Give it in rad/s"
        if actuator.friction >= actuator.driving_torque:
            return f"the friction of '{joint.name}' is more than its motor can overcome"
    return None


def _gains(robot: Robot) -> str | None:
    for each in [robot, unweld(robot)] if robot.unwelded else [robot]:
        mobility = mobilities(each, each.stance[None])
        value, shares = worst_mode(mobility, each.kp, each.kd)
        if value < LIMIT:
            continue
        joint = each.joints[index := shares.argmax()]
        scale = stable_scale(mobility, each.kp, each.kd, np.ones_like(shares))
        assert scale is not None
        kp, kd = scale[index] * each.kp[index], scale[index] * each.kd[index]
        cure = f"Lower them to kp {kp:.3g} and kd {kd:.2g}"
        if not joint.actuator.armature:
            cure += ", or give its motor's rotor inertia as `armature` under `actuators`"
        return f"the gains of '{joint.name}' are unstable at 1 kHz, and would shake it. {cure}"
    return None
