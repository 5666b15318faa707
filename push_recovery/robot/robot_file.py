"""The robot file: the few decisions that turn a URDF into a robot that can be trained."""

from dataclasses import field
from pathlib import Path

import numpy as np

from push_recovery.errors import UserError
from push_recovery.files import locate, read_yaml
from push_recovery.records import parse, record
from push_recovery.robot.description import Drive, Robot, merge_links
from push_recovery.robot.geometry import length
from push_recovery.robot.state import standing_state
from push_recovery.robot.urdf import read_urdf


@record
class RobotFile:
    """The keys of a robot's YAML file."""

    name: str
    urdf: str
    """Relative to this file. Its root link is the pelvis, with x forward and z up."""
    torso: str
    feet: tuple[str, str]
    shins: tuple[str, str]
    drives: dict[str, Drive]
    locked: dict[str, float] = field(default_factory=dict)
    """Angles of the joints that are not driven. Those not listed lock nearest to zero."""
    foot_sensors: bool = False


def load_robot(name: str | Path) -> Robot:
    """Read a robot file, given its path or the name of a shipped robot."""
    path = locate(name, "urdf", ".yaml")
    file = read_yaml(path, RobotFile)
    links = read_urdf(path.parent / file.urdf)
    hinges = {each.joint.name: each.joint for each in links if each.joint and not each.joint.fixed}
    for joint_name in (*file.drives, *file.locked):
        if joint_name not in hinges:
            raise UserError(f"{path}: no joint '{joint_name}'. Valid joints: {', '.join(hinges)}")
        if joint_name in file.drives and joint_name in file.locked:
            raise UserError(f"{path}: '{joint_name}' is both driven and locked")
    angles, locks = {}, {}
    for joint in (joint for joint in hinges.values() if joint.name not in file.drives):
        angles[joint.name] = file.locked.get(joint.name, min(max(0.0, joint.lower), joint.upper))
        locks[joint.name] = {"angle": angles[joint.name], "lower": joint.lower, "upper": joint.upper}
    parts = {**vars(file), "links": merge_links(links, angles), "locked": locks}
    del parts["urdf"]
    robot = parse(Robot, parts, path)
    _check_stance(robot, path)
    return robot


def _check_stance(robot: Robot, path: Path) -> None:
    state = standing_state(robot)
    soles = state.soles
    if np.abs(soles.rotation[:, 2, 2] - 1).max() > 1e-3 or np.ptp(soles.position[:, 2]) > 0.005:
        raise UserError(f"{path}: in the stance the soles are not flat on one floor; mend `stance`")
    if soles.position[0, 1] <= soles.position[1, 1]:
        raise UserError(f"{path}: `feet` must list the left foot first")
    if length(state.torso.rotation[2, :2]) > 0.1:
        raise UserError(f"{path}: in the stance the torso leans more than 0.1 rad; mend `stance`")
