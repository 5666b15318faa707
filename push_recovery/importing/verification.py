"""Trying an imported robot before anyone trains on it. Each fault names its cause and its cure."""

from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from push_recovery.errors import UserError
from push_recovery.importing.maker import listed
from push_recovery.robot.actuator import SERVO_RATE, Servos
from push_recovery.robot.checks import robot_fault
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array
from push_recovery.robot.mjcf import FIRST_LINK, build_mjcf, compile_mjcf
from push_recovery.robot.state import standing_state
from push_recovery.robot.symmetry import joint_mirror
from push_recovery.robot.unwelding import unweld
from push_recovery.xml_tools import add_element, format_numbers

DURATION = 2.5  # s, of each simulation
NUDGE = 0.05  # rad
SETTLED = 0.25  # rad/s
MOST_SAG = 0.1  # of the height of the centre of mass


def import_fault(robot: Robot) -> str | None:
    """Return the first reason why a robot could not learn to stand, if there is one."""
    for check in (_stance, _mirror, _clearance, _hanging, _bearing):
        if fault := check(robot):
            return fault
    return None


def _stance(robot: Robot) -> str | None:
    fault = robot_fault(robot) or _balance(robot)
    lower, upper = robot.joint_range
    at_stop = np.minimum(robot.stance - lower, upper - robot.stance) < 0.051
    if fault and "stance" in fault and at_stop.any():
        names = [robot.joint_names[index] for index in np.flatnonzero(at_stop)]
        return f"{fault}, or check the range of {listed(names)}, which it has used up"
    return fault


def _balance(robot: Robot) -> str | None:
    state = standing_state(robot)
    soles, long = state.soles.position, robot.foot_boxes[0].size[0]
    ahead, aside, _ = state.com_position - soles.mean(axis=0)
    if abs(ahead) < 0.35 * long and abs(aside) < np.ptp(soles[:, 1]) / 4:
        return None
    return (
        f"the centre of mass is {ahead:+.3f} m ahead and {aside:+.3f} m left of the middle of the "
        "soles. Check the links' masses, and mend `stance`, `sole` or the angles in `locked`"
    )


def _mirror(robot: Robot) -> str | None:
    try:
        joint_mirror(robot)
    except UserError as error:
        return str(error)
    return None


def _clearance(robot: Robot) -> str | None:
    """In the stance, nothing but the soles may touch anything."""
    model = compile_mjcf(build_mjcf(robot))
    data = mujoco.MjData(model)
    data.qpos[2], data.qpos[7:] = robot.stance_placements[0][0, 2], robot.stance
    mujoco.mj_fwdPosition(model, data)
    names = ["the ground"] * FIRST_LINK + [f"'{link.name}'" for link in robot.links]
    for first, second in np.sort(model.geom_bodyid[data.contact.geom]):
        if first >= FIRST_LINK or second - FIRST_LINK not in robot.foot_indices:
            return (
                f"in the stance {names[second]} touches {names[first]}. Mend `stance` or `sole`, "
                "or that link's shape in the reduced URDF"
            )
    return None


def _hanging(robot: Robot) -> str | None:
    """Hung by its pelvis and nudged, it must come to rest, with its arms on their servos too."""
    robot = unweld(robot) if robot.unwelded else robot
    root = _held(robot, slides=False)
    root.remove(root.findall("contact")[0])
    _, speeds, _ = _simulate(root, robot, np.clip(robot.stance + NUDGE, *robot.joint_range))
    if speeds.max() < SETTLED:
        return None
    return (
        f"hung up, '{robot.joint_names[speeds.argmax()]}' still moves at {speeds.max():.2g} rad/s "
        f"after {DURATION:g} s. Check its motor under `actuators` and its link's inertia, and "
        "raise its kd or lower its kp"
    )


def _bearing(robot: Robot) -> str | None:
    """On the ground, and kept from toppling as a policy would keep it, it must stay up."""
    position, _, torques = _simulate(_held(robot, slides=True), robot, robot.stance)
    sag, errors = -position[0], np.abs(position[1:] - robot.stance)
    if sag < MOST_SAG * robot.com_height and errors.max() < 0.4:
        return None
    fault = f"it cannot bear its {robot.mass:.3g} kg: it sinks by {sag:.2f} m"
    limits = np.array([each.driving_torque for each in robot.actuators])
    saturated = torques > 0.99 * limits
    if saturated.any():
        joint = (errors * saturated).argmax()
        return (
            f"{fault}, with '{robot.joint_names[joint]}' at its limit of {limits[joint]:g} N·m. "
            "Give its real `max_torque` under `actuators`, or check the links' masses"
        )
    return f"{fault}, as '{robot.joint_names[errors.argmax()]}' gives way. Raise its kp"


def _held(robot: Robot, slides: bool) -> Element:
    """Return the model with its pelvis fixed at its standing height, or on a vertical rail."""
    root = build_mjcf(robot, timestep=1 / SERVO_RATE)
    pelvis = root.findall(".//body[freejoint]")[0]
    pelvis.remove(pelvis.findall("freejoint")[0])
    pelvis.set("pos", format_numbers(robot.stance_placements[0][0]))
    if slides:
        add_element(pelvis, "joint", type="slide", axis=(0, 0, 1))
    return root


def _simulate(root: Element, robot: Robot, start: Array) -> tuple[Array, Array, Array]:
    """Hold the stance. Return the last qpos, and the joints' greatest late speeds and torques."""
    model, servos = compile_mjcf(root), Servos(robot.actuators)
    data, joints = mujoco.MjData(model), slice(-len(start), None)
    data.qpos[joints] = start
    command, steps = robot.command(robot.stance), int(DURATION * SERVO_RATE)
    speeds, torques = np.zeros((2, steps, len(start)))
    for step in range(steps):
        torques[step] = servos.torque(command, data.qpos[joints], data.qvel[joints])
        data.qfrc_applied[joints] = torques[step]
        mujoco.mj_step(model, data)
        speeds[step] = data.qvel[joints]
    late = slice(-steps // 10, None)
    return data.qpos, np.abs(speeds[late]).max(axis=0), np.abs(torques[late]).max(axis=0)
