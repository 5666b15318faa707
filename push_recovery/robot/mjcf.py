"""The robot as a MuJoCo model, and MuJoCo's arrays as the robot's state."""

import itertools
from collections.abc import Callable
from xml.etree.ElementTree import Element, tostring

import mujoco
import numpy as np

from push_recovery.robot.collisions import colliding_pairs
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import GRAVITY, Array, Box, Pose, cross
from push_recovery.robot.links import Link
from push_recovery.robot.state import Frame
from push_recovery.xml_tools import add_element, format_numbers

FIRST_LINK = 2
"""The pelvis's body index: the world and the ground come first."""


def build_mjcf(
    robot: Robot,
    timestep: float = 0.001,
    friction: float = 1.0,
    ground: Pose = Pose(),
    feet_only: bool = False,
) -> Element:
    """Return the model, without actuators. With `feet_only`, nothing else meets the ground."""
    root = Element("mujoco")
    add_element(root, "compiler", angle="radian", eulerseq="XYZ")
    option = add_element(root, "option", timestep=timestep, gravity=(0, 0, -GRAVITY))
    add_element(option, "flag", eulerdamp="disable", island="disable")
    default = add_element(root, "default")
    # Contacts, range stops and dry friction are as hard as the time step allows, to be like DART's.
    stiff = (max(2 * timestep, 0.004), 1)
    add_element(default, "geom", contype=0, conaffinity=0)
    stops = {"solreflimit": stiff, "solimplimit": (0.95, 0.99, 0.001)}
    add_element(default, "joint", solreffriction=stiff, solimpfriction=(0.99, 0.99, 0.001), **stops)
    sliding = (friction, friction, 0, 0, 0)
    add_element(default, "pair", solref=stiff, solimp=(0.95, 0.99, 0.001), friction=sliding)

    # Links are named by index, so that no name of the user's can clash with ours.
    bodies = [add_element(root, "worldbody")]
    floor = add_element(bodies[0], "body", mocap="true", euler=ground.rpy)
    add_element(floor, "geom", name="ground", type="plane", size=(0, 0, 1))
    for index, link in enumerate(robot.links):
        parent = robot.link_index[link.joint.parent] + 1 if link.joint else 0
        bodies.append(_add_link(bodies[parent], link, index))

    def geoms(link: str) -> list[str]:
        index = robot.link_index[link]
        return [f"{index}.{each}" for each in range(len(robot.links[index].shapes))]

    grounded = robot.feet if feet_only else robot.link_index
    pairs = [("ground", geom) for link in grounded for geom in geoms(link)]
    for first, second in colliding_pairs(robot):
        pairs += itertools.product(geoms(first), geoms(second))
    contact = add_element(root, "contact")
    for first, second in pairs:
        add_element(contact, "pair", geom1=first, geom2=second)

    sensor = add_element(root, "sensor")
    for index in robot.foot_indices:
        add_element(bodies[index + 1], "site", name=str(index))
        add_element(sensor, "force", site=str(index))
        add_element(sensor, "torque", site=str(index))
    return root


def _add_link(parent: Element, link: Link, index: int) -> Element:
    if joint := link.joint:
        body = add_element(parent, "body", pos=joint.origin.xyz, euler=joint.origin.rpy)
        actuator = joint.actuator
        motor = {
            "armature": actuator.armature,
            "damping": actuator.damping,
            "frictionloss": actuator.friction,
        }
        limits = (joint.lower, joint.upper)
        add_element(body, "joint", name=str(index), axis=joint.axis, range=limits, **motor)
    else:
        body = add_element(parent, "body")
        add_element(body, "freejoint")
    inertial = link.inertial
    entries = np.array(inertial.inertia)[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
    add_element(body, "inertial", pos=inertial.com, mass=inertial.mass, fullinertia=entries)
    for number, shape in enumerate(link.shapes):
        if isinstance(shape, Box):
            kind, size = "box", [side / 2 for side in shape.size]
        else:
            kind, size = "capsule" if shape.length else "sphere", [shape.radius, shape.length / 2]
        pose = {"pos": shape.pose.xyz, "euler": shape.pose.rpy}
        add_element(body, "geom", name=f"{index}.{number}", type=kind, size=size, **pose)
    return body


def add_servos(root: Element, robot: Robot, timestep: float) -> None:
    """Build the law of `Servos` from MuJoCo's actuators, so that it runs inside the engine.

    Each joint gets two. The second is a damper of slope s. The first takes the target, gives the
    PD torque plus s·dq, and is clipped at s times the speed at which the drive has no torque left.
    Their sum is PD within a line that falls to zero at that speed. Unlike `Servos`, it brakes with
    no more torque than it drives with, and always brakes beyond that speed.
    """
    joints = {each.get("name"): each for each in root.iterfind("worldbody//joint")}
    actuators, slopes = add_element(root, "actuator"), {}
    for index, (actuator, kp, kd) in enumerate(
        zip(robot.actuators, robot.kp, robot.kd, strict=True), 1
    ):
        name, gain, slope, speed = str(index), kp, kd, actuator.max_speed
        if curve := actuator.curve:
            slope, speed = curve.slope, curve.no_load_speed
            kd += kp * timestep / 2  # the spring acts at mid-step, or long steps would hurry it
            gain += 1e-8 * max(kp, 1)  # at exactly kp, MuJoCo takes s − kd for a damping ratio
        law = {"gainprm": gain, "biasprm": (0, -kp, slope - kd), "biastype": "affine"}
        add_element(
            actuators, "general", joint=name, forcerange=(-slope * speed, slope * speed), **law
        )
        limit = actuator.driving_torque
        joints[name].set("actuatorfrcrange", format_numbers((-limit, limit)))
        slopes[name] = slope
    for name, slope in slopes.items():
        add_element(actuators, "velocity", joint=name, kv=slope)


def compile_mjcf(root: Element) -> mujoco.MjModel:
    """Compile a model from `build_mjcf`."""
    return mujoco.MjModel.from_xml_string(tostring(root, encoding="unicode"))


def link_frames(field: Callable[[str], Array]) -> Frame:
    """Return the links' frames, given access by name to the arrays of one `MjData` or a batch."""
    position = field("xpos")[..., FIRST_LINK:, :].copy()
    rotation = field("xmat")[..., FIRST_LINK:, :].reshape(*position.shape, 3).copy()
    # cvel is the velocity of the body's point that is at the whole robot's centre of mass.
    angular, linear = np.split(field("cvel")[..., FIRST_LINK:, :].copy(), 2, axis=-1)
    com = field("subtree_com")[..., FIRST_LINK, None, :]
    return Frame(position, rotation, linear + cross(angular, position - com), angular)
