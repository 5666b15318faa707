"""The nodes' executables. Each imports its node late, so that a missing module is one message."""

import pkgutil
import re
import sys
from functools import partial

from push_recovery.errors import exit_status
from push_recovery.nodes import network

NODES = {
    "gazebo_bridge": "Bridge",
    "policy_node": "PolicyNode",
    "state_estimator": "EstimatorNode",
    "unitree_node": "UnitreeNode",
}
UNITREE_BRIDGE = re.compile(r"""interface:=["']?unitree["']?""")


def run(name: str) -> None:
    """Spin a node until Ctrl-C, which is its normal end."""

    def spin() -> None:
        from push_recovery.nodes.runtime import ros_context

        # A bridge that learns its interface from a file confines itself once it has read that.
        unitree = name == "unitree_node" or any(map(UNITREE_BRIDGE.fullmatch, sys.argv))
        with network.restartable(network.LOOPBACK if unitree else None), ros_context():
            node = pkgutil.resolve_name(f"push_recovery.nodes.{name}:{NODES[name]}")()
            try:
                node.spin()
            finally:
                node.destroy_node()

    sys.exit(exit_status(spin, interrupted=0))


gazebo_bridge, policy_node, state_estimator, unitree_node = (partial(run, name) for name in NODES)

if __name__ == "__main__":
    run(sys.argv[1])
