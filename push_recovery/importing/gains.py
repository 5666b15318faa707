"""Servo gains for every joint: the maker's or else scaled to the robot, and always stable."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from push_recovery.importing.anatomy import Anatomy
from push_recovery.importing.maker import listed
from push_recovery.robot.description import Drive, Robot
from push_recovery.robot.geometry import Array
from push_recovery.robot.robot_file import DEFAULT_ACTION_SCALE
from push_recovery.robot.stability import SAFE, mobilities, stable_scale
from push_recovery.robot.unwelding import FULL_TORQUE_ERROR, unweld

DAMPING_TIME = 0.2  # kd / kp, in units of the pendulum's time √(h/g)
SHORTEST_DAMPING_TIME = 0.02  # s: with less, a stiff joint rings
TRAINING_STEP = 0.005  # s: with a kd / kp below this, a servo shakes in the trainer
SOFTEST = 0.05  # of our own kp. A maker's that is softer is a default that nobody has tuned.
STIFFEST_HOLD = 0.3  # kp of an arm or a neck, in units of m·g·h
POSES = 24  # in which the gains must be stable

# For a roll, a pitch and a yaw joint of each part: kp in units of m·g·h, and the action's scale.
ROLES = {
    "hip": ((1.05, 0.25), (1.2, 0.45), (0.45, 0.3)),
    "ankle": ((0.25, 0.2), (0.45, 0.3), (0.25, 0.2)),
    "waist": ((0.85, 0.12), (0.85, 0.2), (0.45, 0.25)),
}


def tuned(
    robot: Robot, anatomy: Anatomy, makers: Mapping[str, tuple[float, float]], notes: list[str]
) -> dict[str, Drive]:
    """Return a drive for each driven joint, and for each locked one that a servo can hold.

    A joint's own damping counts towards instability as kd does. More of it than the trainer's long
    steps can take is moved into kd, and so is lowered in `anatomy`.
    """
    whole = unweld(robot) if robot.unwelded else robot
    names = np.array(whole.joint_names)
    kp, kd, scale = _scaled(whole, anatomy)
    given_kp, makers_kd = np.transpose([makers.get(name, (0.0, 0.0)) for name in names])
    given = given_kp > SOFTEST * kp
    if soft := names[np.isin(names, robot.joint_names) & (given_kp > 0) & ~given].tolist():
        notes.append(f"left the file's gains, which are too soft to stand on: {listed(soft)}")
        given[:] = False
    elif given.any():
        notes.append(f"took the gains of {given.sum()} position servos from the file")
    # Where the maker's servo has no kd, ours keeps its damping ratio.
    given_kd = np.where(makers_kd > 0, makers_kd, kd * np.sqrt(given_kp / kp))
    given_kd = np.maximum(given_kd, TRAINING_STEP * given_kp)
    kp, kd = np.where(given, (given_kp, given_kd), (kp, kd))
    damping_time = np.where(given, kd / kp, np.inf).clip(max=SHORTEST_DAMPING_TIME)

    own = np.array([each.damping for each in whole.actuators])
    total, capacity = _stable_damping(whole, kp, kd + own, damping_time, scale)
    left, right = (
        [whole.joint_names.index(b.hinge.name) for b in leg.bodies] for leg in anatomy.legs
    )
    total[left] = total[right] = np.minimum(total[left], total[right])
    if lowered := names[given & (total < 0.95 * (kd + own))].tolist():
        notes.append(f"lowered those that would be unstable at 1 kHz: {listed(lowered)}")
    # The trainer steadies kd, but not this, at steps that are five times as long.
    kept = np.minimum(own, total / 5 + capacity / 10)
    kept = np.where(total < kd + own, np.minimum(kept, total / 2), kept)
    _lower_damping(
        anatomy,
        dict(zip(names[kept < own].tolist(), _rounded(kept[kept < own], 2), strict=True)),
        notes,
    )

    # Derived values get two figures, and the maker's stay as they are.
    kp, kd = np.minimum(kp, total / damping_time), total - kept
    kp = np.where(np.isclose(kp, given_kp), _rounded(kp, 5), _rounded(kp, 2))
    kd = np.where(np.isclose(kd, makers_kd), _rounded(kd, 5), _rounded(kd, 2))
    return dict(
        zip(whole.joint_names, map(Drive, whole.stance, kp, kd, _rounded(scale, 2)), strict=True)
    )


def _lower_damping(anatomy: Anatomy, damping: dict[str, float], notes: list[str]) -> None:
    for body in (each for each in anatomy.pelvis.subtree()[1:] if each.hinge.name in damping):
        actuator = replace(body.hinge.actuator, damping=damping[body.hinge.name])
        body.joint = replace(body.hinge, actuator=actuator)
    if damping:
        notes.append(
            "lowered joint damping that would make the simulation unstable, and gave kd what it "
            f"can take of the rest: {listed(list(damping))}"
        )


def _rounded(values: Array, digits: int) -> Array:
    return np.array([float(f"{value:.{digits}g}") for value in values])


def _stable_damping(
    robot: Robot, kp: Array, kd: Array, damping_time: Array, scale: Array
) -> tuple[Array, Array]:
    """Return `kd` lowered until all is stable in flight, and the most that each takes alone."""
    offsets = scale * np.random.default_rng(0).uniform(-3, 3, (POSES, len(kd)))
    mobility = mobilities(
        robot, np.clip([robot.stance, *(robot.stance + offsets)], *robot.joint_range)
    )
    capacity = SAFE / np.diagonal(mobility, axis1=1, axis2=2).max(axis=0)
    kd = np.minimum(kd, capacity)
    factors = stable_scale(mobility, np.minimum(kp, kd / damping_time), kd, free=np.ones_like(kd))
    assert factors is not None
    return kd * factors, capacity


def _scaled(robot: Robot, anatomy: Anatomy) -> tuple[Array, Array, Array]:
    """Return kp, kd and the action's scale, from the robot's weight, height and motors."""
    parts = dict.fromkeys(anatomy.waist, "waist")
    for leg in anatomy.legs:
        parts |= {body: "ankle" if body in leg.ankles else "hip" for body in leg.bodies}
    roles = {
        body.hinge.name: ROLES[part][np.abs(body.axis).argmax()] for body, part in parts.items()
    }
    mgh, rows = robot.weight * robot.com_height, []
    for joint in robot.joints:
        motor = joint.actuator
        held = min(motor.max_torque / FULL_TORQUE_ERROR / mgh, STIFFEST_HOLD), DEFAULT_ACTION_SCALE
        stiffness, scale = roles.get(joint.name, held)
        # Above this, damping alone would take all of a motor's torque at half its top speed.
        strongest = 2 * motor.max_torque / motor.max_speed
        kd = min(stiffness * mgh * DAMPING_TIME * robot.pendulum_time, strongest)
        rows.append((stiffness * mgh, kd, min(scale, (joint.upper - joint.lower) / 3)))
    kp, kd, scales = np.transpose(rows)
    return kp, kd, scales
