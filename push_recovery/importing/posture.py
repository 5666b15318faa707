"""The pose of the locked joints, the balanced stance, and servo gains that are stable."""

import dataclasses

import mujoco
import numpy as np
from scipy.optimize import least_squares

from push_recovery.importing.anatomy import Anatomy, Body, Leg
from push_recovery.robot.description import Drive, Robot
from push_recovery.robot.geometry import Array
from push_recovery.robot.mjcf import FIRST_LINK, build_mjcf, compile_mjcf
from push_recovery.robot.stability import SAFE, mobilities, stable_scale
from push_recovery.robot.symmetry import joint_mirror

ARM_SPREAD = 0.27  # rad from the vertical, for arms that the maker's zero holds out sideways
ARM_REACH = 1.1  # rad ahead. A bent elbow alone does not raise an arm this far.
KNEE_BEND = 0.7  # rad
DAMPING_TIME = 0.2  # kd / kp, in units of the pendulum's time √(h/g)
SHORTEST_DAMPING_TIME = 0.02  # s: with less, a stiff joint rings

# For a roll, a pitch and a yaw joint of each part: kp in units of m·g·h, and the action's scale.
ROLES = {
    "hip": ((1.05, 0.25), (1.2, 0.45), (0.45, 0.3)),
    "ankle": ((0.25, 0.2), (0.45, 0.3), (0.25, 0.2)),
    "waist": ((0.85, 0.12), (0.85, 0.2), (0.45, 0.25)),
}


def joint_name(body: Body) -> str:
    """Return the name of the joint that a body hangs on."""
    assert body.joint
    return body.joint.name


def arm_angles(anatomy: Anatomy) -> dict[str, float]:
    """Return the shoulder angles that lower arms which are held out sideways, or ahead."""
    angles = {}
    for arm in anatomy.arms:
        for axis, wanted, most in ((0, ARM_SPREAD, 2 * ARM_SPREAD), (1, 0.0, ARM_REACH)):
            for body in [each for each in arm.subtree()[:3] if abs(each.axis[axis]) > 0.7][:1]:
                assert body.joint
                x, y, z = body.carried().com - body.origin
                out = (y, -x)[axis]  # the way that the arm goes when it turns about this axis
                raised = np.arctan2(abs(out), -z)
                if raised > most and abs(out) >= max(abs(x), abs(y)):
                    angle = (wanted - raised) * np.sign(out * body.axis[axis])
                    limits = body.joint.lower, body.joint.upper
                    angles[body.joint.name] = float(np.clip(angle, *limits))
    return angles


def _knee_angle(leg: Leg) -> float:
    """Return the angle that bends the knee forwards, or backwards if that is how it goes."""
    joint = leg.knee.joint
    assert joint
    thigh = leg.knee.origin - np.mean([body.origin for body in leg.hips], axis=0)
    shin = leg.ankles[0].origin - leg.knee.origin
    bent = np.arctan2(thigh[0], -thigh[2]) - np.arctan2(shin[0], -shin[2])
    choices = [np.sign(leg.knee.axis[1]) * (bend - bent) for bend in (KNEE_BEND, -KNEE_BEND)]
    angle = next((each for each in choices if joint.lower < each < joint.upper), choices[0])
    return float(np.clip(angle, max(joint.lower, -0.8), min(joint.upper, 0.8)))


def balanced_stance(robot: Robot, anatomy: Anatomy) -> Array:
    """Return angles with the knees bent, the soles flat and the centre of mass over them."""
    model = compile_mjcf(build_mjcf(robot))
    data, feet = mujoco.MjData(model), np.add(robot.foot_indices, FIRST_LINK)
    angles = np.clip(0.0, *robot.joint_range)
    index = robot.joint_names.index
    free = [index(joint_name(body)) for leg in anatomy.legs for body in leg.hips + leg.ankles]

    def soles_and_com() -> tuple[Array, Array, Array]:
        data.qpos[7:] = angles
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        rotations = data.xmat[feet].reshape(2, 3, 3)
        soles = data.xpos[feet] + np.einsum("fij,fj->fi", rotations, robot.sole_offsets)
        return soles, rotations, data.subtree_com[FIRST_LINK]

    sideways = soles_and_com()[0][:, 1]
    for leg in anatomy.legs:
        angles[index(joint_name(leg.knee))] = _knee_angle(leg)
    # A little behind the middle, which keeps the load nearer to the ankles.
    behind = robot.foot_boxes[0].size[0] / 20

    def errors(values: Array) -> Array:
        angles[free] = values
        soles, rotations, com = soles_and_com()
        placement = [soles[:, 0] - behind - com[0], 0.1 * (soles[:, 1] - sideways)]
        return np.concatenate(
            [10 * rotations[:, 2, :2].ravel(), rotations[:, 1, 0], *placement, 1e-3 * values]
        )

    bounds = [limit[free] for limit in robot.joint_range]
    angles[free] = least_squares(errors, angles[free], bounds=bounds).x
    return np.clip(angles.round(3), *robot.joint_range) + 0.0


def tuned(robot: Robot, anatomy: Anatomy) -> Robot:
    """Return the robot with its stance, and gains scaled to its weight, height and motors."""
    roles = {joint_name(body): (body, "waist") for body in anatomy.waist}
    for leg in anatomy.legs:
        roles |= {
            joint_name(body): (body, "ankle" if body in leg.ankles else "hip")
            for body in leg.bodies
        }
    stance = balanced_stance(robot, anatomy)
    ones = np.ones_like(stance)
    robot = _with_drives(robot, stance, ones, ones, ones)
    chosen = [
        ROLES[part][np.abs(body.axis).argmax()]
        for body, part in (roles[name] for name in robot.joint_names)
    ]
    stiffness, scale = np.transpose(chosen)
    lower, upper = robot.joint_range
    scale = np.minimum(scale, (upper - lower) / 3)
    kp = stiffness * robot.weight * robot.com_height
    # Above this, damping alone would take all of a motor's torque at half its top speed.
    strongest = np.array([2 * each.max_torque / each.max_speed for each in robot.actuators])
    kd = _stable(robot, np.minimum(kp * DAMPING_TIME * robot.pendulum_time, strongest), scale)
    return _with_drives(robot, stance, np.minimum(kp, kd / SHORTEST_DAMPING_TIME), kd, scale)


def _with_drives(robot: Robot, stance: Array, *rest: Array) -> Robot:
    drives = {
        name: Drive(float(angle), *(float(f"{value:.2g}") for value in values))
        for name, angle, *values in zip(robot.joint_names, stance, *rest, strict=True)
    }
    return dataclasses.replace(robot, drives=drives)


def _stable(robot: Robot, kd: Array, scale: Array) -> Array:
    """Lower the damping of the joints in the least stable mode, in flight, until all are stable."""
    offsets = scale * np.random.default_rng(0).uniform(-3, 3, (40, len(kd)))
    mobility = mobilities(robot, np.clip(robot.stance + offsets, *robot.joint_range))
    kd = np.minimum(kd, SAFE / np.diagonal(mobility, axis1=1, axis2=2).max(axis=0))
    factors = stable_scale(mobility, kd / SHORTEST_DAMPING_TIME, kd, free=np.ones_like(kd))
    assert factors is not None
    kd = kd * factors
    return np.minimum(kd, kd[joint_mirror(robot).source])
