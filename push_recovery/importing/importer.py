"""Writing a maker's robot as a reduced URDF and a robot file."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml

from push_recovery.errors import UserError
from push_recovery.formats import FORMATS
from push_recovery.importing.anatomy import Anatomy, Body, find_anatomy
from push_recovery.importing.maker_file import listed, read_maker_file
from push_recovery.importing.posture import arm_angles, joint_name, tuned
from push_recovery.importing.sensors import Site
from push_recovery.importing.shapes import fit_shapes, level_soles
from push_recovery.outputs import Kind, Output
from push_recovery.robot.checks import check_robot
from push_recovery.robot.description import Drive, Robot
from push_recovery.robot.geometry import Shape, moved_shapes, vector
from push_recovery.robot.links import Inertial, Joint, Link
from push_recovery.robot.robot_file import Hold, RobotFile, Sensor, assemble
from push_recovery.robot.urdf import write_urdf

LEAST_MASS = 1e-5  # of the robot's, for a link that moves
LEAST_RADIUS = 0.003  # m, of gyration
TOKEN = 1e-6  # as a gain, until the real ones are known


def import_robot(
    urdf: Path, out: Path, sole: Sequence[float] = (), arguments: dict[str, str] | None = None
) -> tuple[Robot, list[str]]:
    """Write the robot file `out`, and its URDF beside it. Return the robot, and what was repaired.

    `sole` overrides the length, width, depth below the ankle and forward offset of the soles, in m.
    """
    robot_file = Output(out, Kind.ROBOT, others=[urdf])
    reduced = Output(out.with_suffix(".reduced.urdf"), Kind.URDF, others=[urdf, out])
    notes: list[str] = []
    maker = read_maker_file(urdf, arguments or {}, notes)
    anatomy = find_anatomy(maker, notes)
    driven = [*(body for leg in anatomy.legs for body in leg.bodies), *anatomy.waist]
    driven = [body for body in driven if joint_name(body) not in maker.coupled]
    if coupled := [b for leg in anatomy.legs for b in leg.bodies if b not in driven]:
        raise UserError(
            f"{urdf}: the leg joint '{joint_name(coupled[0])}' mimics another. Legs must be serial"
        )
    anatomy = dataclasses.replace(anatomy, waist=[body for body in anatomy.waist if body in driven])
    if not sole:
        level_soles(anatomy, notes)
    links = _links(anatomy, fit_shapes(anatomy, sole), driven, notes)

    left, right = anatomy.legs
    joints = {link.joint.name: link.joint for link in links if link.joint}
    draft = {
        name: Drive(float(np.clip(0, joints[name].lower, joints[name].upper)), TOKEN, TOKEN, 1)
        for name in map(joint_name, driven)
    }
    imu = _sensor_on([anatomy.pelvis, *anatomy.waist], maker.imus)
    if imu:
        notes.append(f"took '{imu.frame}', on {imu.link}, for the IMU")
    on_left, on_right = (_sensor_on([leg.foot], maker.force_sensors) for leg in anatomy.legs)
    foot_sensors = (on_left, on_right) if on_left and on_right else None
    file = RobotFile(
        name=out.stem,
        urdf=reduced.path.name,
        torso=anatomy.torso.name,
        feet=(left.foot.name, right.foot.name),
        shins=(left.knee.name, right.knee.name),
        drives=draft,
        locked={name: Hold(round(angle, 3)) for name, angle in arm_angles(anatomy).items()},
        imu=imu,
        foot_sensors=bool(foot_sensors),
        foot_sensor_frames=foot_sensors,
    )
    file = dataclasses.replace(file, drives=tuned(assemble(file, links, urdf), anatomy).drives)
    robot = assemble(file, links, urdf)
    check_robot(robot, urdf)
    if robot.foot_boxes[0].size[1] > robot.foot_boxes[0].size[0]:
        notes.append("the soles came out wider than long. If that is wrong, give --sole")
    reduced.write(write_urdf(robot.name, links))
    robot_file.write(_robot_yaml(file, robot))
    return robot, notes


def _sensor_on(bodies: Sequence[Body], sites: Sequence[Site]) -> Sensor | None:
    """Return the sensor on the first of these bodies that has one, in its link's new frame."""
    for body in bodies:
        for site in sites:
            if site.link in body.poses:
                pose = body.frame.inverse @ body.poses[site.link] @ site.pose
                xyz, rpy = (vector(np.round(each, 6) + 0.0) for each in (pose.xyz, pose.rpy))
                return Sensor(body.name, xyz, rpy, frame=site.link)
    return None


def _links(
    anatomy: Anatomy, shapes: dict[Body, list[Shape]], driven: list[Body], notes: list[str]
) -> list[Link]:
    """Return one link a body, in the robot's axes. The parts where pushes land keep their own."""
    links, mended, bodies = [], [], anatomy.pelvis.subtree()
    least_mass = LEAST_MASS * anatomy.pelvis.carried().mass
    if not least_mass:
        raise UserError("no link has a mass: the file needs <inertial> elements")
    pushed = [anatomy.pelvis, anatomy.torso, *(leg.knee for leg in anatomy.legs)]
    for body in bodies:
        local = body.frame.inverse
        others = [part for name, part in body.parts.items() if name != body.name and part.mass]
        split = body in pushed and others
        inertial = (body.parts[body.name] if split else body.inertial).moved(local)
        if body in driven or body is anatomy.pelvis:
            if (valid := _physical(inertial, least_mass)) is not inertial:
                mended.append(body.name)
            inertial = valid
        joint = None
        if body.parent and body.joint:
            origin, axis = body.parent.frame.inverse @ body.frame, vector(body.axis @ body.rotation)
            joint = dataclasses.replace(
                body.joint, parent=body.parent.name, origin=origin, axis=axis
            )
        own_shapes = moved_shapes(shapes.get(body, []), local)
        links.append(Link(body.name, inertial, own_shapes, joint, inertial.com))
        if split:
            name = f"{body.name}_attachments"
            links.append(
                Link(name, sum(others, Inertial()).moved(local), (), Joint(name, body.name))
            )
    if merged := sum(len(body.parts) - 1 for body in bodies):
        notes.append(f"merged {merged} fixed links and frames into the links that carry them")
    if mended:
        notes.append(f"gave a physically possible mass and inertia to {listed(mended)}")
    return links


def _physical(inertial: Inertial, least_mass: float) -> Inertial:
    """Return the same inertial if a real body could have it, or else the nearest that one could."""
    mass = max(inertial.mass, least_mass)
    moments, axes = np.linalg.eigh(inertial.inertia)
    valid = np.maximum(moments, mass * LEAST_RADIUS**2)
    valid[:2] += max(0.0, 1.001 * valid[2] - valid[0] - valid[1]) / 2  # the triangle inequality
    if mass == inertial.mass and (valid == moments).all():
        return inertial
    com = inertial.com if inertial.mass else (0.0, 0.0, 0.0)
    return Inertial(mass, com, (axes * valid @ axes.T).tolist())


def _robot_yaml(file: RobotFile, robot: Robot) -> str:
    width = max(len(_flow(name)) for name in file.drives) + 1
    drives = [
        f"  {_flow(name) + ':':{width}} {_flow(vars(drive))}" for name, drive in file.drives.items()
    ]
    sole = {
        "size": np.round(robot.foot_boxes[0].size[:2], 4).tolist(),
        "middle": (robot.sole_offsets[0].round(4) + 0.0).tolist(),
    }
    lines = [
        "# Made by `push-recovery import`. Every value is a guess that you may change.",
        f"format: {FORMATS['robot']}",
        f"name: {_flow(file.name)}",
        f"urdf: {_flow(file.urdf)}  # masses, limits and collision shapes",
        f"torso: {_flow(file.torso)}",
        f"feet: {_flow(file.feet)}  # left, right",
        f"shins: {_flow(file.shins)}",
        f"foot_sensors: {_flow(file.foot_sensors)}  # without them, joint efforts give the forces",
        *_sensor_lines(file),
        "",
        "# The left sole, in m: its length and width, and its middle in the foot's frame.",
        f"sole: {_flow(sole)}",
        "",
        "# The policy's joints. Angles are in rad, kp in N·m/rad and kd in N·m·s/rad.",
        "drives:",
        *drives,
        "",
        "# All other joints are locked: at these angles, or else as near to zero as they go.",
        f"locked: {_flow({name: hold.angle for name, hold in file.locked.items()})}",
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


def _flow(value: object) -> str:
    """Return a value as one line of YAML, in which any name stays text."""
    text = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=math.inf
    )
    return text.strip()[1:-1]
