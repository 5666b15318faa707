"""The robot file: the few decisions that turn a URDF into a robot that can be trained."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat

from push_recovery.errors import UserError
from push_recovery.files import locate, read_yaml
from push_recovery.formats import migrate
from push_recovery.records import parse, record
from push_recovery.robot.actuator import Curve
from push_recovery.robot.checks import check_robot
from push_recovery.robot.description import Drive, Mount, Robot, UnitreeMotors, Unwelded
from push_recovery.robot.geometry import Box, Pose, Vector, vector
from push_recovery.robot.links import Link, carriers, merge_links
from push_recovery.robot.unwelding import holdable, with_holds
from push_recovery.robot.urdf import parse_links
from push_recovery.xml_tools import read_xml

T = TypeVar("T")

DEFAULT_ACTION_SCALE = 0.25  # rad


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
class Motor:
    """A type of motor. The fields are those of `Actuator`, and what is left out is the URDF's."""

    joints: Annotated[tuple[str, ...], Field(min_length=1)]
    """Names, in which `*` stands for any text."""
    max_torque: PositiveFloat | None = None
    max_speed: PositiveFloat | None = None
    damping: NonNegativeFloat | None = None
    friction: NonNegativeFloat | None = None
    armature: NonNegativeFloat | None = None
    curve: Curve | None = None


@record
class Hold:
    """A locked joint's angle in rad, and the gains that hold it. A bare number is the angle."""

    angle: float
    kp: PositiveFloat | None = None
    kd: PositiveFloat | None = None


@record
class Sensor:
    """Where a sensor sits: a pose in the frame of any link of the URDF."""

    link: str
    xyz: Vector = (0.0, 0.0, 0.0)
    rpy: Vector = (0.0, 0.0, 0.0)
    frame: str = ""
    """The `frame_id` of its messages, if that is not the link's name."""


def _as_hold(value: object) -> object:
    return value if isinstance(value, dict | Hold) else {"angle": value}


def _as_drive(value: object) -> object:
    """Let a line of `locked` be moved to `drives` as it is."""
    if not isinstance(value, dict) or "angle" not in value or "stance" in value:
        return value
    fields = {"stance" if key == "angle" else key: each for key, each in value.items()}
    return {"action_scale": DEFAULT_ACTION_SCALE} | fields


def _none_as_empty(value: object) -> object:
    return {} if value is None else value


Holds = dict[str, Annotated[Hold, BeforeValidator(_as_hold)]]


@record
class RobotFile:
    """The keys of a robot's YAML file."""

    name: str
    urdf: str
    """Relative to this file. Its root link is the pelvis, with x forward and z up."""
    torso: str
    feet: tuple[str, str]
    shins: tuple[str, str]
    drives: dict[str, Annotated[Drive, BeforeValidator(_as_drive)]]
    locked: Annotated[Holds, BeforeValidator(_none_as_empty)] = field(default_factory=dict)
    """The joints that are not driven. Those not listed lock nearest to zero."""
    actuators: dict[Annotated[str, BeforeValidator(str)], Motor] = field(default_factory=dict)
    """By a name of your choice for each type."""
    imu: Sensor | None = None
    """By default it is at the pelvis's origin, in its axes."""
    foot_sensors: bool = False
    foot_sensor_frames: tuple[Sensor, Sensor] | None = None
    """By default the wrenches are in the soles' frames."""
    sole: Sole | None = None
    """Takes the place of the feet's shapes in the URDF."""
    unitree: UnitreeMotors | None = None
    """For `unitree_node`."""


def load_robot(name: str | Path) -> Robot:
    """Read and check a robot file, given its path or the name of a shipped robot."""
    path = locate(name, "urdf", ".yaml")
    file = parse(RobotFile, migrate("robot", read_yaml(path), path), path)
    urdf = path.parent / file.urdf
    links = parse_links(read_xml(urdf), urdf)
    robot = assemble(_spelt_as_in(links, file), links, path)
    check_robot(robot, path)
    return robot


def _spelt_as_in(links: Sequence[Link], file: RobotFile) -> RobotFile:
    """Return the file with its links and joints in the URDF's letter case, where that is clear."""
    link = partial(_spelt, [each.name for each in links])
    joint = partial(_spelt, [each.joint.name for each in links if each.joint])

    def renamed(table: Mapping[str, T]) -> dict[str, T]:
        # A joint that is listed in two spellings keeps both, and one is then refused.
        return {name if joint(name) in table else joint(name): row for name, row in table.items()}

    def placed(sensor: Sensor) -> Sensor:
        return replace(sensor, link=link(sensor.link))

    frames, unitree = file.foot_sensor_frames, file.unitree
    if unitree:
        unitree = replace(unitree, motors=tuple(name and joint(name) for name in unitree.motors))
    return replace(
        file,
        torso=link(file.torso),
        feet=(link(file.feet[0]), link(file.feet[1])),
        shins=(link(file.shins[0]), link(file.shins[1])),
        drives=renamed(file.drives),
        locked=renamed(file.locked),
        actuators={
            kind: replace(motor, joints=tuple(map(joint, motor.joints)))
            for kind, motor in file.actuators.items()
        },
        imu=placed(file.imu) if file.imu else None,
        foot_sensor_frames=(placed(frames[0]), placed(frames[1])) if frames else None,
        unitree=unitree,
    )


def _spelt(names: Sequence[str], name: str) -> str:
    matches = [each for each in names if each.casefold() == name.casefold()]
    return matches[0] if len(matches) == 1 else name


def assemble(file: RobotFile, links: Sequence[Link], path: Path) -> Robot:
    """Equip, lock and merge a URDF's links as a robot file says. Errors name `path`."""
    links = _with_motors(links, file.actuators, path)
    locks = _locks(file, links, path)
    for joint in (link.joint for link in links if link.joint and link.joint.name in file.drives):
        if not (joint.actuator.max_torque and joint.actuator.max_speed):
            raise UserError(
                f"{path}: joint '{joint.name}' needs an effort and a velocity limit. Give its "
                "`max_torque` and `max_speed` under `actuators`"
            )
    angles = {name: lock["angle"] for name, lock in locks.items()}
    merged, torso = _merged(file, links, angles)
    fields = {
        key: getattr(file, key) for key in ("name", "feet", "shins", "drives", "foot_sensors")
    }
    fields |= {"links": merged, "torso": torso, "locked": locks, "unitree": file.unitree}
    if file.imu:
        fields["imu"] = _mount(file.imu, links, angles, path)
    if file.foot_sensor_frames:
        sensors = file.foot_sensor_frames
        fields["foot_mounts"] = [_mount(sensor, links, angles, path) for sensor in sensors]
    robot = parse(Robot, fields, path)

    held = holdable(robot, merge_links(links, {}))
    welded = {name: angle for name, angle in angles.items() if name not in held}
    gains = {name: (hold.kp, hold.kd) for name, hold in file.locked.items() if hold.kp or hold.kd}
    if unheld := gains.keys() & welded.keys():
        raise UserError(f"{path}: '{min(unheld)}' needs a mass and a motor's limits to take gains")
    return with_holds(robot, Unwelded(*_merged(file, links, welded)), gains) if locks else robot


def _with_motors(links: Sequence[Link], motors: Mapping[str, Motor], path: Path) -> list[Link]:
    names = [link.joint.name for link in links if link.joint and not link.joint.fixed]
    types: dict[str, str] = {}
    for kind, motor in motors.items():
        for pattern in motor.joints:
            matches = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
            if not matches:
                raise UserError(f"{path}: no joint '{pattern}'. Valid joints: {', '.join(names)}")
            for name in matches:
                if types.setdefault(name, kind) != kind:
                    raise UserError(f"{path}: '{name}' has both motors {types[name]} and {kind}")

    def equipped(link: Link) -> Link:
        if not link.joint or link.joint.name not in types:
            return link
        figures = vars(motors[types[link.joint.name]]).items()
        given = {key: value for key, value in figures if key != "joints" and value is not None}
        actuator = replace(link.joint.actuator, **given)
        return replace(link, joint=replace(link.joint, actuator=actuator))

    return [equipped(link) for link in links]


def _locks(file: RobotFile, links: Sequence[Link], path: Path) -> dict[str, dict[str, Any]]:
    """Return the fields of a `Lock` for each joint that is not driven."""
    hinges = {each.joint.name: each.joint for each in links if each.joint and not each.joint.fixed}
    for name in (*file.drives, *file.locked):
        if name not in hinges:
            raise UserError(f"{path}: no joint '{name}'. Valid joints: {', '.join(hinges)}")
        if name in file.drives and name in file.locked:
            raise UserError(f"{path}: '{name}' is both driven and locked")
    locks = {}
    for name, joint in hinges.items():
        if name not in file.drives:
            hold = file.locked.get(name) or Hold(min(max(0.0, joint.lower), joint.upper))
            locks[name] = {"angle": hold.angle, "lower": joint.lower, "upper": joint.upper}
    return locks


def _merged(
    file: RobotFile, links: Sequence[Link], welded: Mapping[str, float]
) -> tuple[tuple[Link, ...], str]:
    """Return the links that move with these joints welded, and the one that carries the torso."""
    merged = {link.name: link for link in merge_links(links, welded)}
    for side, foot in enumerate(file.feet):
        if file.sole and foot in merged:
            merged[foot] = replace(merged[foot], shapes=(file.sole.box(side),))
    torso, pose = carriers(links, welded).get(file.torso, (file.torso, Pose()))
    if torso not in (file.torso, links[0].name):
        point = next(link.push_point for link in links if link.name == file.torso)
        merged[torso] = replace(merged[torso], push_point=vector(pose.apply(point)))
    return tuple(merged.values()), torso


def _mount(sensor: Sensor, links: Sequence[Link], welded: Mapping[str, float], path: Path) -> Mount:
    placed = carriers(links, welded)
    if sensor.link not in placed:
        raise UserError(f"{path}: no link '{sensor.link}'. Valid links: {', '.join(placed)}")
    carrier, pose = placed[sensor.link]
    own = Pose(sensor.xyz, sensor.rpy)
    return Mount(
        carrier, own if carrier == sensor.link else pose @ own, sensor.frame or sensor.link
    )
