"""Reading a maker's URDF or xacro, and repairing it into the plain URDF that `robot` reads."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from xml.etree.ElementTree import Element

from push_recovery.errors import UserError
from push_recovery.importing.maker import Geometry, MakerRobot, Piece, listed, one_line
from push_recovery.importing.meshes import package_folders, read_mesh
from push_recovery.importing.sensors import urdf_force_sites, urdf_imu_sites
from push_recovery.robot.geometry import Capsule
from push_recovery.robot.urdf import parse_links, read_number, read_origin, read_shape, read_vector
from push_recovery.xml_tools import add_element, parse_xml, read_xml

# For each element, the attributes and children that are read, or that do not bear on the physics.
UNDERSTOOD = {
    "robot": "link joint material gazebo transmission ros2_control sensor mujoco name version",
    "mujoco": "compiler",
    "link": "inertial collision visual name",
    "inertial": "origin mass inertia name",
    "inertia": "ixx ixy ixz iyy iyz izz",
    "collision": "origin geometry material name",
    "geometry": "box cylinder sphere capsule mesh name",
    "joint": "origin parent child axis limit dynamics mimic safety_controller calibration "
    "name type dont_collapse",
    "origin": "xyz rpy quat_xyzw",
    "limit": "lower upper effort velocity",
    "dynamics": "damping friction armature",
    "gazebo": "reference plugin sensor material visual",
}


def read_urdf(root: Element, path: Path, notes: list[str]) -> MakerRobot:
    """Read a URDF from `path`, adding a line to `notes` for each kind of repair."""
    macros = {str(each.tag).partition("}")[2] for each in root.iter() if "xacro}" in str(each.tag)}
    if macros & {"macro", "include", "property", "arg"}:
        raise UserError(
            f"{path} has xacro macros. They can run code, so only files named *.xacro are "
            "expanded: if you trust it, rename it"
        )
    if macros:
        notes.append(f"ignored calls of undefined xacro macros: {listed(sorted(macros))}")
    if plugins := len(root.findall(".//plugin")):
        notes.append(f"ignored {plugins} plugins, which are never loaded")
    if unread := sorted({*_not_understood(root), *_reductions(root)}):
        notes.append(f"not modelled, though it may bear on the physics: {', '.join(unread)}")
    repairs, geometry = defaultdict[str, list[str]](list), {}
    try:
        for joint in root.findall("joint"):
            culprit = f"joint '{joint.get('name')}'"
            for repair in _repair_joint(joint):
                repairs[repair].append(joint.get("name", ""))
        for link in root.findall("link"):
            culprit = f"link '{link.get('name')}'"
            geometry[link.get("name", "")] = _take_geometry(link, path.parent)
        culprit = "sensors"
        imus, force_sensors = urdf_imu_sites(root), urdf_force_sites(root)
    except ValueError as error:
        raise UserError(f"{path}: {culprit}: {one_line(error)}") from None
    notes += [f"{repair}: {listed(names)}" for repair, names in repairs.items()]
    mimics = {joint.get("name", "") for joint in root.findall("joint[mimic]")}
    frozen = [name for kind, names in repairs.items() if kind.startswith("fixed") for name in names]
    links, name = parse_links(root, path), root.get("name", "")
    return MakerRobot(links, geometry, imus, force_sensors, mimics, frozen, name=name)


def expand_xacro(path: Path, arguments: dict[str, str], notes: list[str]) -> Element:
    """Return the URDF that a xacro file stands for. This runs any Python in the file."""
    import xacro

    read_xml(path)  # for its limits on size and entities
    notes.append("expanded xacro, which runs any Python in the file: import only files you trust")

    def find(package: str) -> str:
        for folder in package_folders(package, path.parent):
            if folder.is_dir():
                return str(folder)
        raise FileNotFoundError(f"the package '{package}' is neither around the file nor installed")

    # xacro asks the ament index, which needs ROS and knows only installed packages. A maker's
    # package is most often just a checkout.
    index = SimpleNamespace(get_package_share_directory=find)
    try:
        with mock.patch.dict(sys.modules, {"ament_index_python.packages": index}):
            text = xacro.process_file(str(path), mappings=arguments).toxml()
    except Exception as error:  # macros can raise anything
        raise UserError(
            f"xacro cannot expand {path}: {error}. (--arg gives it arguments)"
        ) from None
    root = parse_xml(text.encode(), path)
    if root.find("link") is None:
        raise UserError(f"{path} only defines macros. Import the file that uses them")
    return root


def _not_understood(element: Element) -> Iterator[str]:
    known = UNDERSTOOD.get(element.tag, "").split()
    if not known:
        return
    for name in element.attrib:
        if name not in known and not name.startswith("{"):  # that of another XML namespace
            yield f"<{element.tag} {name}>"
    for child in element:
        if child.tag in known:
            yield from _not_understood(child)
        elif "xacro}" not in child.tag:
            yield f"<{element.tag}><{child.tag.rpartition('}')[2]}>"


def _reductions(root: Element) -> list[str]:
    """Limits are taken to be at the joint, whatever gear a transmission declares."""
    ratios = {(each.text or "1").strip() for each in root.iter("mechanicalReduction")}
    return ["<mechanicalReduction>"] if ratios - {"1", "1.0"} else []


def _repair_joint(joint: Element) -> Iterator[str]:
    """Make a joint fixed, or revolute with the range that it may use. Yield what that took."""
    kind = joint.get("type")
    if kind in ("prismatic", "planar", "floating", "spherical"):
        joint.set("type", "fixed")
        yield f"fixed {kind} joints"
    if kind not in ("revolute", "continuous"):
        return
    if joint.find("mimic") is not None:
        yield "locked mimic joints"
    lower, upper = (read_number(joint, "limit", end) for end in ("lower", "upper"))
    if kind == "continuous" or min(-lower, upper) > 2.1 * math.pi:
        lower, upper = -math.pi, math.pi
        yield "limited continuous joints to ±π"
    if lower > upper:
        raise ValueError(f"its lower limit, {lower:g}, is above its upper, {upper:g}. Swap them")
    if lower == upper:
        yield "fixed joints that have no range"
    soft = joint.find("safety_controller")
    if soft is not None:
        soft_lower = max(lower, float(soft.get("soft_lower_limit", lower)))
        soft_upper = min(upper, float(soft.get("soft_upper_limit", upper)))
        if soft_lower < soft_upper and (soft_lower, soft_upper) != (lower, upper):
            lower, upper = soft_lower, soft_upper
            yield "narrowed ranges to their <safety_controller>'s"
    limit = joint.find("limit")
    limit = add_element(joint, "limit") if limit is None else limit
    limit.attrib |= {"lower": str(lower), "upper": str(upper)}
    for name in ("effort", "velocity"):
        if not 0 <= float(limit.get(name, 0)) < math.inf:  # -1 and inf both mean "no limit"
            limit.set(name, "0")
    joint.set("type", "revolute")


def _take_geometry(link: Element, folder: Path) -> Geometry:
    """Return a link's geometry, and leave the link without any."""
    readers: dict[str, list[Callable[[], Piece]]] = {"collision": [], "visual": []}
    for kind, found in readers.items():
        for element in link.findall(kind):
            link.remove(element)
            if reader := _reader(element, folder):
                found.append(reader)
    return Geometry(readers["collision"], readers["visual"])


def _reader(element: Element, folder: Path) -> Callable[[], Piece] | None:
    pose = read_origin(element)
    if (mesh := element.find("geometry/mesh")) is not None:
        scale = read_vector(element, "geometry/mesh", "scale", "1 1 1")
        return partial(read_mesh, mesh.get("filename", ""), folder, scale, pose)
    try:
        shape = read_shape(element)
    except ValueError:  # a shape of no size, or of a kind that URDF does not have
        return None
    if isinstance(shape, Capsule) and element.find("geometry/cylinder") is not None:
        return partial(Piece.cylinder(shape.radius, shape.length).moved, pose)
    return partial(Piece, shape.corners, shape.radius)
