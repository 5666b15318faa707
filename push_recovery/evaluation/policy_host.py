"""`policy_node` around a user's `Policy`, which `evaluate` has left in a private folder."""

import pickle
import sys
import traceback
from pathlib import Path

from push_recovery.errors import exit_status
from push_recovery.nodes.policy_node import PolicyNode
from push_recovery.nodes.runtime import ros_context
from push_recovery.policy.policy import Policy, WalkingPolicy
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.geometry import Array
from push_recovery.robot.state import RobotState


class Unforgiven:
    """Ends the process if the policy raises. A bug in it is an error of the run, and not a fall."""

    def __init__(self, policy: Policy) -> None:
        """Wrap the policy."""
        self._policy = policy

    def reset(self) -> None:
        """Reset the policy."""
        self._policy.reset()

    def steer(self, velocity: Array) -> None:
        """Keep the command for `act`."""
        self._velocity = velocity

    def act(self, state: RobotState) -> JointCommand:
        """Return the policy's command."""
        try:
            if isinstance(self._policy, WalkingPolicy):
                self._policy.steer(self._velocity)
            return self._policy.act(state)
        except Exception:
            traceback.print_exc()
            sys.exit(1)


def _serve(path: Path) -> None:
    sys.path[:], pickled = pickle.loads(path.read_bytes())
    with ros_context():
        node = PolicyNode(Unforgiven(pickle.loads(pickled)))
        try:
            node.spin()
        finally:
            node.destroy_node()


if __name__ == "__main__":
    sys.exit(exit_status(lambda: _serve(Path(sys.argv[1])), interrupted=0))
