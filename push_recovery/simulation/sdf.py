"""The robot and its world as SDF. Parts are named by index: `link3` hangs on `joint3`."""

import uuid
from collections.abc import Iterable
from xml.etree.ElementTree import Element, tostring

from push_recovery.robot.description import Joint, Link, Robot, link_poses
from push_recovery.robot.geometry import GRAVITY, Box, Pose, Shape
from push_recovery.robot.urdf import INERTIA_ENTRIES
from push_recovery.simulation.interface import PHYSICS_RATE, World
from push_recovery.xml_tools import add_element, format_numbers


def build_sdf(world: World, sensor_topics: list[str]) -> str:
    """Return the world, with the model `robot` and a force-torque sensor on each ankle."""
    robot = world.true_robot
    root = Element("sdf", version="1.9")
    scene = add_element(root, "world", name=f"push_recovery_{uuid.uuid4().hex[:8]}")
    _set(scene, "gravity", (0, 0, -GRAVITY))
    physics = add_element(scene, "physics", name="dart", type="dart")
    _set(physics, "max_step_size", 1 / PHYSICS_RATE)
    _set(physics, "real_time_factor", 0)  # as fast as it can: the caller sets the pace
    systems = {"physics": "Physics", "forcetorque": "ForceTorque"}
    if world.gui:
        systems["scene-broadcaster"] = "SceneBroadcaster"
        _set(add_element(scene, "light", name="sun", type="directional"), "direction", (1, 1, -2))
        _set(scene, "light/cast_shadows", "true")
    for file, name in systems.items():
        add_element(
            scene, "plugin", filename=f"gz-sim-{file}-system", name=f"gz::sim::systems::{name}"
        )
    _add_ground(add_element(scene, "model", name="ground"), world)

    model = add_element(scene, "model", name="robot")
    _set(model, "self_collide", "true")
    poses, masks = link_poses(robot.links, {}), _collision_masks(robot)
    for index, link in enumerate(robot.links):
        element = add_element(model, "link", name=f"link{index}")
        _set_pose(element, "pose", poses[link.name])
        _fill_link(element, link, world, masks[link.name])
        if link.joint:
            joint = add_element(model, "joint", name=f"joint{index}", type="revolute")
            _fill_joint(joint, link.joint, robot.link_index[link.joint.parent], index)
            if link.name in robot.feet:
                sensor = add_element(joint, "sensor", name="ankle", type="force_torque")
                _set(sensor, "topic", sensor_topics[robot.feet.index(link.name)])
                _set(sensor, "update_rate", PHYSICS_RATE / world.sensor_steps)
                _set(sensor, "force_torque/frame", "child")
                _set(sensor, "force_torque/measure_direction", "parent_to_child")
    return tostring(root, encoding="unicode")


def _set(parent: Element, path: str, value: str | float | Iterable[float]) -> None:
    """Give text to the element at `path`, making it and its parents as needed."""
    for tag in path.split("/"):
        found = parent.find(tag)
        parent = add_element(parent, tag) if found is None else found
    parent.text = value if isinstance(value, str) else format_numbers(value)


def _set_pose(parent: Element, path: str, pose: Pose) -> None:
    _set(parent, path, (*pose.xyz, *pose.rpy))


def _collision_masks(robot: Robot) -> dict[str, int]:
    """Return each link's mask. Two shapes collide when their masks share a bit.

    The ground has every bit. A link that is in no pair takes a bit of its own, and so does each
    pair. There are only 16, so on a robot with more the last is shared, and more links collide.
    """
    paired = {link for pair in robot.colliding_pairs for link in pair}
    alone = [(link.name,) for link in robot.links if link.shapes and link.name not in paired]
    masks = dict.fromkeys(robot.link_index, 0)
    for bit, group in enumerate([*alone, *robot.colliding_pairs]):
        for link in group:
            masks[link] |= 1 << min(bit, 15)
    return masks


def _add_ground(model: Element, world: World) -> None:
    _set(model, "static", "true")
    _set_pose(model, "pose", world.ground)
    link = add_element(model, "link", name="ground")
    collision, visual = (add_element(link, tag, name="plane") for tag in ("collision", "visual"))
    for element in (collision, visual):
        _set(element, "geometry/plane/normal", (0, 0, 1))
        _set(element, "geometry/plane/size", (100, 100))
    _set_surface(collision, world, 0xFFFF)
    _paint(visual, (0.55, 0.58, 0.6, 1))


def _set_surface(collision: Element, world: World, mask: int) -> None:
    friction = world.perturbation.friction
    _set(collision, "surface/friction/ode/mu", friction)
    _set(collision, "surface/friction/ode/mu2", friction)
    _set(collision, "surface/contact/collide_bitmask", mask)


def _paint(visual: Element, colour: tuple[float, ...]) -> None:
    _set(visual, "material/ambient", colour)
    _set(visual, "material/diffuse", colour)


def _fill_link(element: Element, link: Link, world: World, mask: int) -> None:
    _set_pose(element, "inertial/pose", Pose(link.inertial.com))
    _set(element, "inertial/mass", link.inertial.mass)
    for name, (row, column) in INERTIA_ENTRIES.items():
        _set(element, f"inertial/inertia/{name}", link.inertial.inertia[row][column])
    for number, shape in enumerate(link.shapes):
        collision = add_element(element, "collision", name=f"collision{number}")
        _fill_shape(collision, shape)
        _set_surface(collision, world, mask)
        if world.gui:
            visual = add_element(element, "visual", name=f"visual{number}")
            _fill_shape(visual, shape)
            _paint(visual, (0.9, 0.9, 0.92, 1))


def _fill_shape(element: Element, shape: Shape) -> None:
    _set_pose(element, "pose", shape.pose)
    if isinstance(shape, Box):
        _set(element, "geometry/box/size", shape.size)
    elif shape.length:
        _set(element, "geometry/capsule/radius", shape.radius)
        _set(element, "geometry/capsule/length", shape.length)
    else:
        _set(element, "geometry/sphere/radius", shape.radius)


def _fill_joint(element: Element, joint: Joint, parent: int, child: int) -> None:
    """The servos keep to the torque and speed limits. DART's speed limit brakes with any torque."""
    _set(element, "parent", f"link{parent}")
    _set(element, "child", f"link{child}")
    _set(element, "axis/xyz", joint.axis)
    _set(element, "axis/limit/lower", joint.lower)
    _set(element, "axis/limit/upper", joint.upper)
    _set(element, "axis/dynamics/damping", joint.actuator.damping)
    _set(element, "axis/dynamics/friction", joint.actuator.friction)
