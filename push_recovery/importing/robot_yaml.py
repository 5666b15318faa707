"""Writing a robot file, laid out for a person to edit."""

import math
from collections.abc import Mapping

import yaml

from push_recovery.formats import FORMATS
from push_recovery.robot.robot_file import Motor, RobotFile


def robot_yaml(file: RobotFile) -> str:
    """Return the text of a robot file."""
    assert file.sole
    lines = [
        "# Made by `push-recovery import`. Every value is a guess that you may change.",
        f"format: {FORMATS['robot']}",
        f"name: {_flow(file.name)}",
        f"urdf: {_flow(file.urdf)}  # masses, ranges and collision shapes",
        f"torso: {_flow(file.torso)}",
        f"feet: {_flow(file.feet)}  # left, right",
        f"shins: {_flow(file.shins)}",
        f"foot_sensors: {_flow(file.foot_sensors)}  # without them, joint efforts give the forces",
        *_sensor_lines(file),
        "",
        "# The left sole, in m: its length and width, and its middle in the foot's frame.",
        f"sole: {_flow(vars(file.sole))}",
        "",
        "# The motors, as seen at their joints. These figures take the place of the URDF's.",
        "actuators:",
        *(line for name, motor in file.actuators.items() for line in _motor_lines(name, motor)),
        "",
        "# The policy's joints. Angles are in rad, kp in N·m/rad and kd in N·m·s/rad.",
        *_table("drives", file.drives),
        "",
        "# The other joints, with the gains that hold them. To drive a pair, move their lines up.",
        *_table("locked", file.locked),
        *_unitree_lines(file),
    ]
    return "\n".join(lines) + "\n"


def _sensor_lines(file: RobotFile) -> list[str]:
    lines = [f"imu: {_flow(vars(file.imu))}"] if file.imu else []
    if file.foot_sensor_frames:
        lines += [
            "foot_sensor_frames:",
            *(f"  - {_flow(vars(each))}" for each in file.foot_sensor_frames),
        ]
    return lines


def _unitree_lines(file: RobotFile) -> list[str]:
    if not file.unitree:
        return []
    return [
        "",
        "# For unitree_node: the variant, and the joint of each motor in the protocol's order.",
        "unitree:",
        f"  mode_machine: {_flow(file.unitree.mode_machine)}",
        "  motors:",
        *(f"    - {_flow(name)}  # {slot}" for slot, name in enumerate(file.unitree.motors)),
    ]


def _motor_lines(name: str, motor: Motor) -> list[str]:
    torque = "N·m" if motor.max_torque else "N·m: the maker's file has none, so give it here"
    return [
        f"  {_flow(name)}:",
        f"    joints: {_flow(motor.joints)}",
        f"    max_torque: {_flow(motor.max_torque)}  # {torque}",
        f"    max_speed: {_flow(motor.max_speed)}  # rad/s",
        f"    armature: {_flow(motor.armature)}  # kg·m²",
        f"    friction: {_flow(motor.friction)}  # N·m",
        f"    damping: {_flow(motor.damping)}  # N·m·s/rad",
    ]


def _table(key: str, rows: Mapping[str, object]) -> list[str]:
    width = max((len(_flow(name)) + 1 for name in rows), default=0)
    lines = [f"{key}:" if rows else f"{key}: {{}}"]
    for name, row in rows.items():
        values = {field: value for field, value in vars(row).items() if value is not None}
        lines.append(f"  {_flow(name) + ':':{width}} {_flow(values)}")
    return lines


def _flow(value: object) -> str:
    """Return a value as one line of YAML, in which any name stays text."""
    text = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=math.inf
    )
    return text.strip()[1:-1]
