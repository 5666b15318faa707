"""The message packages that `unitree_node` needs, built on first use where they are not installed.

DDS matches topics by their types' names, and rclpy needs generated code for each name. ROS's own
generators make it, for whichever release and middleware are at hand.
"""

import ctypes
import fcntl
import hashlib
import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from push_recovery.errors import UserError
from push_recovery.files import cache_folder
from push_recovery.outputs import make_folder

SOURCES = Path(__file__).with_name("msg")
"""The templates of a package, and a folder of definitions for each package."""


@cache
def message_module(package: str) -> ModuleType:
    """Return `package.msg`: the installed one, or else our own build of it."""
    if not importlib.util.find_spec(package):
        prefix = _built() / package
        for library in sorted(prefix.glob("lib/*.so")):  # ROS then finds them by their names
            ctypes.CDLL(str(library))
        sys.path.append(str(prefix / "python"))
    return importlib.import_module(f"{package}.msg")


def _built() -> Path:
    """Return the folder with a build of each package that is not installed."""
    root = _home()
    make_folder(root)
    with (root / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        missing = [
            source.name
            for source in SOURCES.iterdir()
            if source.is_dir() and not importlib.util.find_spec(source.name)
            if not (root / source.name / "done").exists()
        ]
        if missing:
            print(f"Building {', '.join(sorted(missing))} in {root}, once", file=sys.stderr)
            with ThreadPoolExecutor() as pool:
                list(pool.map(partial(_build, root), missing))
    return root


def _home() -> Path:
    """A build holds only for one Python and one ROS, so it lives with them if it may."""
    files = sorted(path for path in SOURCES.rglob("*") if path.is_file())
    identity = [sys.version, sys.prefix, os.environ.get("ROS_DISTRO"), *map(Path.read_text, files)]
    name = f"interfaces-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"
    own_environment = sys.prefix != sys.base_prefix or Path(sys.prefix, "conda-meta").is_dir()
    if own_environment and os.access(sys.prefix, os.W_OK):
        return Path(sys.prefix, "var", "push_recovery", name)
    return cache_folder() / name


def _build(root: Path, package: str) -> None:
    prefix, log = root / package, root / f"{package}.log"
    shutil.rmtree(prefix, ignore_errors=True)
    source = shutil.copytree(SOURCES / package, prefix / "source" / "msg").parent
    for template in SOURCES.glob("*.in"):
        (source / template.stem).write_text(template.read_text().replace("@NAME@", package))
    work = prefix / "build"
    options = {
        "CMAKE_PREFIX_PATH": sys.prefix,
        "CMAKE_INSTALL_PREFIX": prefix,
        "CMAKE_INSTALL_RPATH": prefix / "lib",
        "PYTHON_INSTALL_DIR": "python",
        "PYTHON_EXECUTABLE": sys.executable,
        "Python3_EXECUTABLE": sys.executable,
    }
    configure = ["-S", source, "-B", work, *(f"-D{key}={value}" for key, value in options.items())]
    install = ["--build", work, "--target", "install", "--parallel", os.cpu_count() or 1]
    environment = {"AMENT_PREFIX_PATH": sys.prefix} | os.environ  # the ROS wheels set none
    with log.open("w") as output:
        for arguments in (configure, install):
            command = ["cmake", *map(str, arguments)]
            try:
                subprocess.run(command, stdout=output, stderr=output, env=environment, check=True)
            except (OSError, subprocess.CalledProcessError):
                raise UserError(
                    f"could not build the messages {package}: see {log}. That takes cmake, g++ and "
                    "ROS's rosidl_default_generators. Install those, or source a workspace that "
                    "has the package"
                ) from None
    shutil.rmtree(work)
    (prefix / "done").touch()
