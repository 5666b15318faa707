"""The robot file: the few decisions that turn a URDF into a robot that can be trained."""

from collections.abc import Sequence
from dataclasses import field, replace
from pathlib import Path

from pydantic import PositiveFloat

from push_recovery.errors import UserError
from push_recovery.files import locate, read_yaml
from push_recovery.formats import migrate
from push_recovery.records import parse, record
from push_recovery.robot.checks import check_robot
from push_recovery.robot.description import Drive, Link, Robot, merge_links
from push_recovery.robot.geometry import Box, Pose, Vector, vector
from push_recovery.robot.urdf import parse_links
from push_recovery.xml_tools import read_xml


@record
class Sole:
    """The left sole, in m. The right one is its mirror image."""

    size: tuple[PositiveFloat, PositiveFloat]
    middle: Vector
    """In the foot's frame."""

    def box(self, side: int) -> Box:
        """Return the shape of the left foot, which is side 0, or of the right."""
        (x, y, z), thickness = self.middle, self.size[0] / 6
        return Box((*self.size, thickness), Pose((x, -y if side else y, z + thickness / 2)))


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
    sole: Sole | None = None
    """Takes the place of the feet's shapes in the URDF."""


def load_robot(name: str | Path) -> Robot:
    """Read a robot file, given its path or the name of a shipped robot."""
    path = locate(name, "urdf", ".yaml")
    file = parse(RobotFile, migrate("robot", read_yaml(path), path), path)
    urdf = path.parent / file.urdf
    robot = assemble(file, parse_links(read_xml(urdf), urdf), path)
    check_robot(robot, path)
    return robot


def assemble(file: RobotFile, links: Sequence[Link], path: Path) -> Robot:
    """Lock and merge a URDF's links as a robot file says. Errors name `path`."""
    hinges = {each.joint.name: each.joint for each in links if each.joint and not each.joint.fixed}
    for joint_name in (*file.drives, *file.locked):
        if joint_name not in hinges:
            raise UserError(f"{path}: no joint '{joint_name}'. Valid joints: {', '.join(hinges)}")
        if joint_name in file.drives and joint_name in file.locked:
            raise UserError(f"{path}: '{joint_name}' is both driven and locked")
    angles, locks = {}, {}
    for joint in (joint for joint in hinges.values() if joint.name not in file.drives):
        angles[joint.name] = file.locked.get(joint.name, min(max(0.0, joint.lower), joint.upper))
        locks[joint.name] = {
            "angle": angles[joint.name],
            "lower": joint.lower,
            "upper": joint.upper,
        }
    merged = {link.name: link for link in merge_links(links, angles)}
    for side, foot in enumerate(file.feet):
        if file.sole and foot in merged:
            merged[foot] = replace(merged[foot], shapes=(file.sole.box(side),))
    torso, point = _carrier(file.torso, links, angles)
    if torso not in (file.torso, links[0].name):
        merged[torso] = replace(merged[torso], push_point=point)
    parts = {key: value for key, value in vars(file).items() if key not in ("urdf", "sole")}
    return parse(
        Robot, parts | {"links": [*merged.values()], "locked": locks, "torso": torso}, path
    )


def _carrier(name: str, links: Sequence[Link], locked: dict[str, float]) -> tuple[str, Vector]:
    """Return the moving link that a link is merged into, and where pushes on it land there."""
    by_name = {link.name: link for link in links}
    link = by_name.get(name, Link(name))
    point = link.push_point
    while (joint := link.joint) and (joint.fixed or joint.name in locked):
        point = vector(joint.pose_at(locked.get(joint.name, joint.lower)).apply(point))
        link = by_name[joint.parent]
    return link.name, point
