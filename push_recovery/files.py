"""Finding shipped files, and reading users' files."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from push_recovery.errors import UserError

DEFAULT_ROBOT, DEFAULT_UNITREE = "valkyrie", "g1"
MEGABYTE = 1_000_000


def shipped_folder(name: str) -> Path:
    """Return `models`, `urdf` or `config`, in a checkout or under the install prefix."""
    package = Path(__file__).resolve().parent
    roots = [package.parent, *(prefix / "share" / "push_recovery" for prefix in package.parents)]
    return next(root for root in roots if (root / "package.xml").is_file()) / name


def cache_folder() -> Path:
    """Return the folder for what can be made again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "push_recovery"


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
    """YAML without the surprises of version 1.1, where 0200 is 128, 1:30 is 90 and `no` is false.

    Only nulls and decimal numbers are recognised. Records convert the rest by their fields' types.
    """

    yaml_implicit_resolvers = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuse a repeated key. PyYAML would keep the last, and drop a block of settings."""
        keys = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        for key, count in keys.items():
            if count > 1:
                raise yaml.YAMLError(f"the key '{key}' is given {count} times")
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "merge": r"<<",
    "int": r"[-+]?\d+",
    "float": r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?\.inf|\.nan",
}.items():
    _StrictLoader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None
    )
_StrictLoader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))
# Isaac Lab dumps these two Python types. They are read as data: a slice there means "all joints".
_PYTHON, _SEQUENCE = "tag:yaml.org,2002:python/", "tag:yaml.org,2002:seq"
_StrictLoader.add_constructor(_PYTHON + "tuple", _StrictLoader.yaml_constructors[_SEQUENCE])
_StrictLoader.add_constructor(_PYTHON + "object/apply:builtins.slice", lambda *_: None)


def read_yaml(path: Path) -> Any:
    """Return a YAML file's content as plain data. An empty file is an empty mapping."""
    try:
        data = yaml.load(read_bytes(path, MEGABYTE // 4), _StrictLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return {} if data is None else data
