"""`push-recovery sim`."""

import contextlib
import os

from push_recovery.nodes.launching import node_command, ros_arguments
from push_recovery.policy.model_file import Model
from push_recovery.processes import child_process


def run(model: str, simulator: str, gui: bool, namespace: str, interface: str) -> int:
    """Run the bridge and the node that drives it until Ctrl-C, or until either ends."""
    shared = {"model": str(Model(model).path)}
    bridge = ros_arguments(
        shared | {"simulator": simulator, "gui": gui, "interface": interface}, namespace
    )
    driver = node_command("policy_node", ros_arguments(shared, namespace))
    if interface == "unitree":
        driver = node_command(
            "unitree_node", ros_arguments(shared | {"autostart": True}, namespace)
        )
    with (
        contextlib.suppress(KeyboardInterrupt),
        child_process(node_command("gazebo_bridge", bridge)),
        child_process(driver),
    ):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
        return 1  # the node has said why
    return 0
