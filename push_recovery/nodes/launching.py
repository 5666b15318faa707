"""The command lines of our nodes. Building one needs no ROS."""

import json
from typing import Any

from push_recovery.processes import python_command


def ros_arguments(parameters: dict[str, Any], namespace: str | None = None) -> list[str]:
    """Return a node's arguments. Values go as JSON, which is YAML, so that text stays text."""
    arguments = ["--ros-args"]
    if namespace:
        arguments += "-r", f"__ns:={namespace}"
    for name, value in parameters.items():
        arguments += "-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"
    return arguments


def node_command(name: str, arguments: list[str]) -> list[str]:
    """Return the command that runs one of our nodes under this interpreter."""
    return python_command("push_recovery.nodes", name, *arguments)
