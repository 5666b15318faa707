"""Reading a maker's URDF or xacro, and repairing it into the plain URDF that `robot` reads."""

import math
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from push_recovery.errors import UserError
from push_recovery.files import MEGABYTE
from push_recovery.importing.sensors import Site, force_sites, imu_sites
from push_recovery.robot.geometry import Array, Box, yaw_rotation
from push_recovery.robot.links import Link
from push_recovery.robot.urdf import (
    parse_links,
    read_origin,
    read_shape,
    read_vector,
)
from push_recovery.xml_tools import add_element, parse_xml, read_xml

MAX_MESH_BYTES = 100 * MEGABYTE
RING = yaw_rotation(np.linspace(0, 2 * np.pi, 16, endpoint=False))[:, :, 0]
POLES = np.array([(0.0, 0.0, -1.0), (0.0, 0.0, 1.0)])


@dataclass(frozen=True)
class MakerRobot:
    """A maker's links, without shapes, and what is known of their surfaces."""

    links: tuple[Link, ...]
    surfaces: dict[str, Array]
    """Points on each link's surface, in its frame. A link with no usable geometry has none."""
    coupled: set[str]
    """The joints that mimic another, and so cannot be driven."""
    imus: list[Site]
    force_sensors: list[Site]


def read_maker_file(path: Path, arguments: dict[str, str], notes: list[str]) -> MakerRobot:
    """Read the file, adding a line to `notes` for each kind of repair."""
    root = _expand(path, arguments, notes) if path.suffix.lower() == ".xacro" else read_xml(path)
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
    coupled = _repair_joints(root, notes)
    geometry = {}
    for link in root.findall("link"):
        collisions = link.findall("collision")
        geometry[link.get("name", "")] = collisions or link.findall("visual")
        for element in collisions:
            link.remove(element)
    links = parse_links(root, path)
    missing: list[str] = []
    surfaces = {}
    for name, elements in geometry.items():
        try:
            points = [_surface(element, path.parent, missing) for element in elements]
        except ValueError as error:
            raise UserError(f"{path}: link '{name}': {' '.join(str(error).split())}") from None
        surfaces[name] = np.concatenate([np.zeros((0, 3)), *points])
    if missing:
        notes.append(
            f"{len(missing)} meshes are missing or unreadable, such as {missing[0]}; looked beside "
            "the file, in the folders above it and under AMENT_PREFIX_PATH. Their links' shapes "
            "come from masses and joint origins"
        )
    try:
        return MakerRobot(links, surfaces, coupled, imu_sites(root), force_sites(root))
    except ValueError as error:
        raise UserError(f"{path}: {' '.join(str(error).split())}") from None


def _expand(path: Path, arguments: dict[str, str], notes: list[str]) -> Element:
    import xacro

    read_xml(path)  # for its limits on size and entities
    notes.append("expanded xacro, which runs any Python in the file: import only files you trust")

    def find(package: str) -> str:
        for folder in _package_folders(package, path.parent):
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


def _repair_joints(root: Element, notes: list[str]) -> set[str]:
    """Leave only revolute and fixed joints. Return those that mimic another."""
    changed: dict[str, list[str]] = {}
    coupled = set()
    for joint in root.findall("joint"):
        name, kind = joint.get("name", ""), joint.get("type")
        if kind == "continuous":
            limit = joint.find("limit")
            limit = add_element(joint, "limit") if limit is None else limit
            limit.attrib |= {"lower": str(-math.pi), "upper": str(math.pi)}
            joint.set("type", "revolute")
            changed.setdefault("limited continuous joints to ±π", []).append(name)
        elif kind in ("prismatic", "planar", "floating"):
            joint.set("type", "fixed")
            changed.setdefault(f"fixed {kind} joints", []).append(name)
        if joint.find("mimic") is not None:
            coupled.add(name)
            changed.setdefault("locked mimic joints", []).append(name)
    notes += [f"{repair}: {listed(names)}" for repair, names in changed.items()]
    return coupled


def listed(names: list[str]) -> str:
    """Return the first few of some names, and how many more there are."""
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if names[4:] else "")


def _surface(element: Element, folder: Path, missing: list[str]) -> Array:
    """Return points on one piece of geometry, in its link's frame."""
    if (mesh := element.find("geometry/mesh")) is not None:
        vertices = _mesh_vertices(mesh.get("filename", ""), folder)
        if not len(vertices):
            missing.append(mesh.get("filename", ""))
        scale = read_vector(element, "geometry/mesh", "scale", "1 1 1")
        return read_origin(element).apply(vertices * scale)
    try:
        shape = read_shape(element)
    except ValueError:  # a shape of no size, or of a kind that URDF does not have
        return np.zeros((0, 3))
    if isinstance(shape, Box):
        return shape.corners
    if shape.length:
        rims = POLES[:, None] * shape.length / 2 + RING * shape.radius
        return shape.pose.apply(rims.reshape(-1, 3))
    return shape.pose.xyz + np.concatenate([RING, POLES]) * shape.radius


def _package_folders(package: str, folder: Path) -> list[Path]:
    """Return where a package may be: around a file's folder, or installed."""
    around = [folder.resolve(), *folder.resolve().parents]
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(":"))
    declared = [  # a checkout is often not named after its package
        each
        for each in around
        if (each / "package.xml").is_file()
        and read_xml(each / "package.xml").findtext("name", "").strip() == package
    ]
    return declared + [base / package for base in (*around, *(Path(p, "share") for p in prefixes))]


def _mesh_vertices(uri: str, folder: Path) -> Array:
    """Return a mesh's vertices, or none. Only local files are ever opened."""
    scheme, _, name = unquote(uri).rpartition("://")
    folder = folder.resolve()
    candidates = [folder / name, folder.parent / name]
    if scheme in ("package", "model"):
        package, _, inside = name.lstrip("/").partition("/")
        bases = *_package_folders(package, folder), folder, *folder.parents[:3]
        candidates = [base / inside for base in bases]
    found = next((each for each in candidates if each.is_file()), None)
    if not found or found.stat().st_size > MAX_MESH_BYTES:
        return np.zeros((0, 3))
    import trimesh  # slow, and many files need none

    try:
        vertices = np.array(trimesh.load_mesh(found, process=False, skip_materials=True).vertices)
    except Exception:  # each format's reader fails in its own way
        return np.zeros((0, 3))
    return vertices[np.isfinite(vertices).all(axis=1)]
