"""The Unitree node's hold on `lowcmd`: who else commands, and who damps if the node cannot."""

import math
import time
from collections import deque

from rclpy.node import Node

from push_recovery.nodes.motion_switcher import SwitcherClient
from push_recovery.nodes.runtime import FLUSH
from push_recovery.nodes.standby import Standby
from push_recovery.nodes.unitree_topics import LOWCMD, advertise, subscribe
from push_recovery.unitree.loop import UnitreeLoop

RIVAL_SECONDS = 1.0  # for which another's command refuses `enable`
RIVAL_COMMANDS = 5  # within that time stop a running robot. A stray one does not drop it.
YIELD_SECONDS = 0.1  # for which another's command keeps our damping back
BEAT_SECONDS = 0.02
FROZEN = "the node was frozen, and its standby damped the robot"
LAST_WORDS = 25  # repeats of the last command, 2 ms apart: the robot reads with best effort


class LowCmdOutput:
    """Publishes commands. A rival shows by its traffic, since a robot may have idle publishers."""

    def __init__(self, node: Node, interface: str, standby_timeout: float) -> None:
        """Advertise, listen, and start the standby."""
        self._node, self._publisher = node, advertise(node, LOWCMD)
        self._topic = self._publisher.topic_name
        self._own: deque[bytes] = deque([b""], maxlen=32)
        self._rival_times = deque([-math.inf] * RIVAL_COMMANDS, maxlen=RIVAL_COMMANDS)
        subscribe(node, LOWCMD, self._hear, depth=4)
        self.switcher = SwitcherClient(node)
        self._standby = Standby(node.get_namespace(), self._topic, interface, standby_timeout)
        self._beat_at, self._armed = -math.inf, False
        self._was_running, self._listeners = False, 0

    def _hear(self, command: bytes) -> None:
        if command not in self._own:
            self._rival_times.append(time.monotonic())

    def _rival_within(self, seconds: float, commands: int = 1) -> bool:
        return time.monotonic() - self._rival_times[-commands] < seconds

    def supervise(self, loop: UnitreeLoop) -> bool:
        """Keep the standby informed, and stop the loop if it must. Return whether it may command.

        Call it often, and before each `publish`.
        """
        frozen, running = self._standby.has_damped(), loop.control.controller.running
        if running and (fault := FROZEN if frozen else self._rival(RIVAL_COMMANDS)):
            loop.stop(fault)
        # A stop goes out once in any case. After that, damping would only fight who has taken over.
        contested = bool(self.switcher.mode) or self._rival_within(YIELD_SECONDS)
        stopping, self._was_running = self._was_running, loop.control.controller.running
        commanding = bool(loop.command) and (running or stopping or not contested)
        if commanding != self._armed or time.monotonic() - self._beat_at > BEAT_SECONDS:
            self._beat_at, self._armed = time.monotonic(), commanding
            self._standby.beat(loop.damping() if commanding else None)
        return commanding

    def _rival(self, commands: int) -> str | None:
        if self.switcher.mode:
            return (
                f"the built-in controller '{self.switcher.mode}' is on. Hang the robot, and then "
                f"press L2+R2 or call {self._node.resolve_service_name('~/release')}"
            )
        if self._rival_within(RIVAL_SECONDS, commands):
            return f"another program is commanding on {self._topic}"
        return None

    def objection(self) -> str | None:
        """Say why `enable` must be refused."""
        if rival := self._rival(commands=1):
            return rival
        if self.switcher.mode is None and self.switcher.present:
            return "the robot has not said whether its built-in controller is on"
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        if sum(each.node_name == self._node.get_name() for each in publishers) > 1:
            return f"a second {self._node.get_name()} would obey the same remote. Stop it"
        self._listeners = self._publisher.get_subscription_count()
        if self._listeners < 2:  # this node is one
            return f"the robot is not listening on {self._topic}"
        return None if self._standby_ready else "the standby has not found the robot yet"

    @property
    def _standby_ready(self) -> bool:
        """Whether it reaches all who listened before `enable`, and still do. One is the robot."""
        wanted = min(self._listeners, self._publisher.get_subscription_count())
        return self._standby.listeners is not None and self._standby.listeners >= wanted

    @property
    def warning(self) -> str | None:
        """Say so if nothing would damp the robot, should this process die now."""
        return "its standby is down" if self._armed and not self._standby_ready else None

    def publish(self, command: bytes) -> None:
        """Send a command."""
        if command is not self._own[-1]:
            self._own.append(command)
        self._publisher.publish(command)

    def close(self, loop: UnitreeLoop) -> None:
        """Make sure of a stopped loop's last command, and dismiss the standby."""
        if self.supervise(loop) and (last := loop.command):
            for _ in range(LAST_WORDS):
                self._publisher.publish(last)
                time.sleep(0.002)
            self._publisher.wait_for_all_acked(FLUSH)
        self._standby.close()
