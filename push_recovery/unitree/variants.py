"""Unitree's humanoids: the order of their motors, and the `mode_machine` of each variant.

The figures are from unitree_sdk2's low-level examples and unitree_ros's `g1_description`.
"""

import re
from collections.abc import Collection

from push_recovery.robot.description import SIDES, UnitreeMotors


def _both(joints: str) -> list[str]:
    return [f"{side}_{joint}" for side in SIDES for joint in joints.split()]


_LEGS = _both("hip_pitch hip_roll hip_yaw knee ankle_pitch ankle_roll")
_ARMS = _both("shoulder_pitch shoulder_roll shoulder_yaw elbow wrist_roll wrist_pitch wrist_yaw")
MOTOR_ORDERS = {
    "g1": [*_LEGS, "waist_yaw", "waist_roll", "waist_pitch", *_ARMS],
    "h1_2": [*_both("hip_yaw hip_pitch hip_roll knee ankle_pitch ankle_roll"), "torso", *_ARMS],
    "r1": [*_LEGS, "waist_roll", "waist_yaw", "unused", *_ARMS, "head_pitch", "head_yaw"],
}
"""By how the robot's name begins in the maker's file. A variant leaves gaps for what it lacks."""

G1_VARIANTS = {
    1: "g1_23dof",
    2: "g1_29dof",
    3: "g1_29dof_lock_waist",
    4: "g1_23dof_rev_1_0",
    5: "g1_29dof_rev_1_0",
    6: "g1_29dof_lock_waist_rev_1_0",
    10: "g1_23dof_mode_10",
    **{number: f"g1_29dof_mode_{number}" for number in range(11, 17)},
}
"""The name of the maker's description, for each `mode_machine`."""


def recognise(name: str, joints: Collection[str], driven: Collection[str]) -> UnitreeMotors | None:
    """Return the motors of the robot with this name in the maker's file, if it is Unitree's."""
    name = re.sub(r"_with_hand|_(with_inspire|brainco).*", "", name.lower())
    for family, order in MOTOR_ORDERS.items():
        motors = [f"{each}_joint" if f"{each}_joint" in joints else None for each in order]
        if re.match(f"{family}(_|$)", name) and set(driven) <= set(motors):
            numbers = {description: number for number, description in G1_VARIANTS.items()}
            while not motors[-1]:
                motors.pop()
            return UnitreeMotors(tuple(motors), numbers.get(name))
    return None


def variant_fault(reported: int, expected: int | None) -> str | None:
    """Say why a model for the `mode_machine` `expected` must not drive this robot, and the cure."""
    if reported == expected:
        return None
    if expected is None:
        return (
            f"the robot's mode_machine is {reported}, and the model names none. If it was made for "
            f"this very robot, start with mode_machine:={reported}"
        )
    name = G1_VARIANTS.get(reported, "ROBOT")
    return (
        f"the robot's mode_machine is {reported}, and the model was trained for {expected}. Make "
        f"its own from its description in unitree_ros: `push-recovery import {name}.urdf --out "
        f"{name}.yaml`, `push-recovery train {name}.yaml --minutes 60 --out runs/{name}`, "
        f"`push-recovery rehearse runs/{name}/policy.onnx --interface unitree`"
    )
