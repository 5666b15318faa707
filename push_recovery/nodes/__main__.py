"""The nodes' executables. Each imports its node late, so that a missing module is one message."""

import pkgutil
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


def run(name: str) -> None:
    """Spin a node until Ctrl-C, which is its normal end."""

    def spin() -> None:
        from push_recovery.nodes.runtime import ros_context

        first_attempt = network.LOOPBACK if name == "unitree_node" else None
        with network.restartable(first_attempt), ros_context():
            node = pkgutil.resolve_name(f"push_recovery.nodes.{name}:{NODES[name]}")()
            try:
                node.spin()
            finally:
                node.destroy_node()

    sys.exit(exit_status(spin, interrupted=0))


gazebo_bridge, policy_node, state_estimator, unitree_node = (partial(run, name) for name in NODES)

if __name__ == "__main__":
    run(sys.argv[1])
