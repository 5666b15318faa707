"""Reading and writing URDF that is made of hinges, fixed joints and primitive shapes."""

import math
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np
from transforms3d.quaternions import quat2mat

from push_recovery.errors import UserError
from push_recovery.robot.actuator import Actuator
from push_recovery.robot.geometry import Box, Capsule, Pose, Shape, Vector, vector
from push_recovery.robot.links import Inertial, Joint, Link
from push_recovery.xml_tools import add_element

MAX_LINKS = 1000
INERTIA_ENTRIES = {
    "ixx": (0, 0), "ixy": (0, 1), "ixz": (0, 2), "iyy": (1, 1), "iyz": (1, 2), "izz": (2, 2),
}  # fmt: skip


def parse_links(root: Element, path: Path) -> tuple[Link, ...]:
    """Return a URDF's links: the root first, then depth first. Plugins and visuals are ignored."""
    elements = root.findall("link")
    if not 0 < len(elements) <= MAX_LINKS:
        raise UserError(f"{path} has {len(elements)} links; a robot has 1 to {MAX_LINKS}")
    joints = {_attribute(joint, "child", "link"): joint for joint in root.findall("joint")}
    links = []
    for element in elements:
        try:
            links.append(_read_link(element, joints.get(element.get("name", ""))))
        except ValueError as error:
            reason = " ".join(str(error).split())
            raise UserError(f"{path}: link '{element.get('name')}': {reason}") from None
    ordered = _tree_order(links)
    if len(ordered) != len(links) or len(root.findall("joint")) != len(links) - 1:
        raise UserError(f"{path}: the links and joints do not form one tree")
    return ordered


def _tree_order(links: Sequence[Link]) -> tuple[Link, ...]:
    """Return the first root and everything that hangs on it, depth first."""
    children: dict[str | None, list[Link]] = {}
    for link in reversed(links):
        children.setdefault(link.joint.parent if link.joint else None, []).append(link)
    ordered, pending = [], children.get(None, [])[-1:]
    while pending:
        ordered.append(pending.pop())
        pending += children.pop(ordered[-1].name, [])
    return tuple(ordered)


def _attribute(element: Element, child: str, name: str, default: str = "") -> str:
    found = element.find(child)
    return default if found is None else found.get(name, default)


def _numbers(element: Element, child: str, name: str, default: str) -> list[float]:
    """Return as many finite numbers as `default` has."""
    text = _attribute(element, child, name, default)
    numbers = [float(word) for word in text.split()]
    if len(numbers) != len(default.split()) or not all(map(math.isfinite, numbers)):
        raise ValueError(f'<{child} {name}="{text}"> needs {len(default.split())} finite numbers')
    return numbers


def read_number(element: Element, child: str, name: str) -> float:
    """Return the number in an attribute of a child element, or zero."""
    return _numbers(element, child, name, "0")[0]


def read_vector(element: Element, child: str, name: str, default: str = "0 0 0") -> Vector:
    """Return the three numbers in an attribute of a child element."""
    return vector(_numbers(element, child, name, default))


def read_origin(element: Element) -> Pose:
    """Return the pose in an element's <origin>, which URDF 1.1 may give as a quaternion."""
    xyz = read_vector(element, "origin", "xyz")
    if not _attribute(element, "origin", "quat_xyzw"):
        return Pose(xyz, read_vector(element, "origin", "rpy"))
    x, y, z, w = _numbers(element, "origin", "quat_xyzw", "0 0 0 1")
    if _attribute(element, "origin", "rpy") or not any((x, y, z, w)):
        raise ValueError("<origin> needs either rpy or a quat_xyzw that is not zero")
    return Pose.of(xyz, quat2mat((w, x, y, z)))


def _read_link(element: Element, joint: Element | None) -> Link:
    found = element.find("inertial")
    inertial = Inertial() if found is None else _read_inertial(found)
    return Link(
        name=element.get("name", ""),
        inertial=inertial,
        shapes=tuple(map(read_shape, element.findall("collision"))),
        joint=None if joint is None else _read_joint(joint),
        push_point=inertial.com,
    )


def _read_inertial(element: Element) -> Inertial:
    inertia = np.zeros((3, 3))
    for name, (row, column) in INERTIA_ENTRIES.items():
        inertia[row, column] = inertia[column, row] = read_number(element, "inertia", name)
    centred = Inertial(
        read_number(element, "mass", "value"),
        inertia=(vector(inertia[0]), vector(inertia[1]), vector(inertia[2])),
    )
    return centred.moved(read_origin(element))


def read_shape(element: Element) -> Shape:
    """Return a collision's shape. URDF 1.0 has no capsule, so a cylinder stands for one too."""
    pose = read_origin(element)
    if element.find("geometry/box") is not None:
        return Box(read_vector(element, "geometry/box", "size"), pose)
    for kind in ("geometry/capsule", "geometry/cylinder", "geometry/sphere"):
        if element.find(kind) is not None:
            return Capsule(
                read_number(element, kind, "radius"), read_number(element, kind, "length"), pose
            )
    raise ValueError("collision shapes must be boxes, capsules, cylinders or spheres")


def _read_joint(element: Element) -> Joint:
    name, parent = element.get("name", ""), _attribute(element, "parent", "link")
    if element.get("type") == "fixed":
        return Joint(name, parent, read_origin(element))
    if element.get("type") != "revolute":
        raise ValueError(f"joint '{name}' must be revolute or fixed")
    axis = np.array(read_vector(element, "axis", "xyz", "1 0 0"))
    if not axis.any():
        raise ValueError(f"joint '{name}' has no axis")
    actuator = Actuator(
        max_torque=read_number(element, "limit", "effort"),
        max_speed=read_number(element, "limit", "velocity"),
        damping=read_number(element, "dynamics", "damping"),
        friction=read_number(element, "dynamics", "friction"),
        armature=read_number(element, "dynamics", "armature"),
    )
    return Joint(
        name,
        parent,
        read_origin(element),
        axis=vector(axis / np.linalg.norm(axis)),
        lower=read_number(element, "limit", "lower"),
        upper=read_number(element, "limit", "upper"),
        actuator=actuator,
    )


def write_urdf(name: str, links: Sequence[Link]) -> str:
    """Return the URDF of these links, drawn with their collision shapes."""
    root = Element("robot", name=name)
    add_element(add_element(root, "material", name="shell"), "color", rgba=(0.85, 0.86, 0.88, 1))
    for link in links:
        _write_link(add_element(root, "link", name=link.name), link)
        if link.joint:
            _write_joint(root, link.joint, link.name)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _write_link(element: Element, link: Link) -> None:
    if link.inertial.mass:
        inertial = add_element(element, "inertial")
        add_element(inertial, "origin", xyz=link.inertial.com)
        add_element(inertial, "mass", value=link.inertial.mass)
        entries = {name: link.inertial.inertia[i][j] for name, (i, j) in INERTIA_ENTRIES.items()}
        add_element(inertial, "inertia", **entries)
    for shape in link.shapes:
        _write_shape(add_element(element, "collision"), shape)
        drawn = [shape]
        if isinstance(shape, Capsule) and shape.length:
            drawn += [Capsule(shape.radius, pose=Pose(vector(end))) for end in shape.corners]
        for part in drawn:
            visual = add_element(element, "visual")
            _write_shape(visual, part)
            add_element(visual, "material", name="shell")


def _write_shape(element: Element, shape: Shape) -> None:
    add_element(element, "origin", xyz=shape.pose.xyz, rpy=shape.pose.rpy)
    geometry = add_element(element, "geometry")
    if isinstance(shape, Box):
        add_element(geometry, "box", size=shape.size)
    elif shape.length:
        add_element(geometry, "cylinder", radius=shape.radius, length=shape.length)
    else:
        add_element(geometry, "sphere", radius=shape.radius)


def _write_joint(root: Element, joint: Joint, child: str) -> None:
    element = add_element(
        root, "joint", name=joint.name, type="fixed" if joint.fixed else "revolute"
    )
    add_element(element, "parent", link=joint.parent)
    add_element(element, "child", link=child)
    origin = joint.pose_at(joint.lower) if joint.fixed else joint.origin
    add_element(element, "origin", xyz=origin.xyz, rpy=origin.rpy)
    if not joint.fixed:
        add_element(element, "axis", xyz=joint.axis)
        actuator = joint.actuator
        limits = {"effort": actuator.max_torque, "velocity": actuator.max_speed}
        add_element(element, "limit", lower=joint.lower, upper=joint.upper, **limits)
        dynamics = {"damping": actuator.damping, "friction": actuator.friction}
        if actuator.armature:
            dynamics["armature"] = actuator.armature
        add_element(element, "dynamics", **dynamics)
