"""Making a user's MJCF safe to hand to MuJoCo: one bounded document, with only the robot in it."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from push_recovery.errors import UserError
from push_recovery.files import MEGABYTE, read_bytes
from push_recovery.xml_tools import MAX_BYTES, parse_xml

MAX_INCLUDES = 100
MAX_ELEMENTS = 10_000
MAX_DEPTH = 100
NUMBERS_WITH_COMMAS = re.compile(r"[-+.\de]+(, +[-+.\de]+)+")  # which makers' files still have

# None of these bears on the robot's mechanics, and many name files or ask for memory.
SCENERY = {
    "camera", "custom", "hfield", "light", "material", "option", "size", "skin", "statistic",
    "texture", "visual",
}  # fmt: skip
UNMODELLED = {"composite", "deformable", "flexcomp"}


def mjcf_document(root: Element, path: Path, notes: list[str]) -> Element:
    """Put the included files in place, and take out the scenery and all plugins."""
    _Includes(path).expand(root, (path.resolve(),))
    if root.find(".//attach") is not None or root.find("asset/model") is not None:
        raise UserError(
            f"{path} attaches other models, which are not followed. Save it from MuJoCo as one "
            "file, with mj_saveLastXML or `simulate`'s Save xml, and import that"
        )
    if plugins := sum(each.tag == "plugin" for each in root.iter()):
        notes.append(f"ignored {plugins} uses of plugins, which are never loaded")
    if unread := sorted(set(_unmodelled(root))):
        notes.append(f"not modelled, though it may bear on the physics: {', '.join(unread)}")
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if _wanted(child, parent)]
        parent.attrib.pop("material", None)
        for name, text in parent.items():
            if "nan" in text.lower().split():
                raise UserError(f'{path}: <{parent.tag} {name}="{text}"> needs numbers')
            if NUMBERS_WITH_COMMAS.fullmatch(text):
                parent.set(name, text.replace(",", ""))
    for key in root.findall("keyframe/key"):  # its controls may be those of a plugin
        key.attrib = {name: text for name, text in key.items() if name in ("name", "qpos")}
    if _copies(root) > MAX_ELEMENTS:
        raise UserError(f"{path} describes more than the limit of {MAX_ELEMENTS} elements")
    return root


class _Includes:
    """Follows <include>, within limits on the files' number and their size together."""

    def __init__(self, path: Path) -> None:
        self.path, self.files, self.size = path, 0, path.stat().st_size

    def expand(self, element: Element, open_files: tuple[Path, ...], depth: int = 0) -> None:
        if depth > MAX_DEPTH:
            raise UserError(f"{self.path} nests deeper than the limit of {MAX_DEPTH} elements")
        children: list[Element] = []
        for child in element:
            if child.tag == "include":
                file, included = self._read(child.get("file", ""), open_files)
                self.expand(included, (*open_files, file), depth + 1)
                children += included
            else:
                self.expand(child, open_files, depth + 1)
                children.append(child)
        element[:] = children

    def _read(self, name: str, open_files: tuple[Path, ...]) -> tuple[Path, Element]:
        # MuJoCo looks beside the main file first, and then beside the one that includes.
        places = [each.parent / name.replace("\\", "/") for each in (self.path, open_files[-1])]
        file = next((each.resolve() for each in places if each.is_file()), None)
        if not file:
            raise UserError(f"{open_files[-1]} includes '{name}', which is not a file")
        if file in open_files:
            raise UserError(f"{file} includes itself, through {open_files[-1].name}")
        content = read_bytes(file, MAX_BYTES)
        self.files, self.size = self.files + 1, self.size + len(content)
        if self.files > MAX_INCLUDES or self.size > MAX_BYTES:
            raise UserError(
                f"{self.path} includes more than the limit of {MAX_INCLUDES} files or "
                f"{MAX_BYTES // MEGABYTE} MB"
            )
        return file, parse_xml(content, file)


def _wanted(element: Element, parent: Element) -> bool:
    if element.tag in SCENERY | UNMODELLED | {"extension", "plugin"}:
        return False
    if element.tag == "mesh" and element.get("builtin"):
        return False  # it is generated at any resolution that the file asks for
    if element.tag == "geom" and (parent.tag == "worldbody" or element.get("hfield")):
        return False  # the floor and the terrain
    return not (element.tag in ("geom", "mesh") and element.find("plugin") is not None)


def _unmodelled(root: Element) -> Iterator[str]:
    yield from (f"<{each.tag}>" for each in root.iter() if each.tag in UNMODELLED)
    if root.find("asset/mesh[@builtin]") is not None:
        yield "<mesh builtin>"
    for name in ("density", "viscosity", "wind"):
        if root.find(f"option[@{name}]") is not None:
            yield f"<option {name}>"


def _copies(element: Element) -> int:
    """Return how many elements one stands for, once each <replicate> has run."""
    count = element.get("count", "1").strip().lstrip("+") if element.tag == "replicate" else "1"
    times = int(count) if count.isdecimal() and len(count) < 9 else MAX_ELEMENTS
    return max(times, 1) * (1 + sum(map(_copies, element)))
