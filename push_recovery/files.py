"""Finding shipped files, reading users' files and writing ours without ever losing one."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import yaml

from push_recovery.errors import UserError
from push_recovery.records import parse

T = TypeVar("T")

DEFAULT_ROBOT = "valkyrie"
MEGABYTE = 1_000_000


def shipped_folder(name: str) -> Path:
    """Return `models`, `urdf` or `config`, in a checkout or under the install prefix."""
    package = Path(__file__).resolve().parent
    roots = [package.parent, *(prefix / "share" / "push_recovery" for prefix in package.parents)]
    return next(root for root in roots if (root / "package.xml").is_file()) / name


def locate(name: str | Path, folder: str, suffix: str) -> Path:
    """Return the file at the path `name`, or else the shipped one of that name."""
    if Path(name).is_file():
        return Path(name)
    shipped = {path.stem: path for path in sorted(shipped_folder(folder).glob(f"*{suffix}"))}
    if str(name).lower() in shipped:
        return shipped[str(name).lower()]
    raise UserError(
        f"'{name}' is not a file. Give the path of a {suffix} file, or one of: {', '.join(shipped)}"
    )


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > limit:
        raise UserError(f"{path} is larger than the limit of {limit / MEGABYTE:g} MB")
    return content


class _StrictLoader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would silently drop a block of settings."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        for key, count in keys.items():
            if count > 1:
                raise yaml.YAMLError(f"the key '{key}' is given {count} times")
        return super().construct_mapping(node, deep)


def read_yaml(path: Path, cls: type[T], defaults: dict[str, Any] | None = None) -> T:
    """Read a YAML file as a record. What it leaves out, at any depth, comes from `defaults`."""
    try:
        data = yaml.load(read_bytes(path, MEGABYTE // 4), _StrictLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return parse(cls, _overlaid(defaults, {} if data is None else data), path)


def _overlaid(below: object, above: object) -> object:
    if isinstance(below, dict) and isinstance(above, dict):
        return below | {key: _overlaid(below.get(key), value) for key, value in above.items()}
    return above


def check_writable(path: Path, keep: Iterable[Path] = ()) -> None:
    """Refuse an output path before the work that it would lose, and one that is among `keep`."""
    if path.resolve() in [other.resolve() for other in keep]:
        raise UserError(f"cannot write {path}: this command also uses that file for something else")
    if path.exists() and not path.is_file():
        raise UserError(f"cannot write {path}: it is a folder or a device")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None


def make_folder(path: Path) -> None:
    """Make a folder to write in, unless it is there."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise UserError(f"cannot write in the folder {path}: {error.strerror}") from None


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace a file, so that a crash or a full disk leaves the old one whole."""
    path = path.resolve()  # so that a link stays a link
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)
