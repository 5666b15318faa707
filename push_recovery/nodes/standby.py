"""A second process, which damps a Unitree robot when the node that drives it dies or freezes.

The robot may keep its last command for ever. So while the node commands, it keeps sending the
standby a `LowCmd` that damps, and the standby publishes that once they stop coming.
"""

import contextlib
import signal
import socket
import struct
import subprocess
import sys
import time

from rclpy.node import Node
from rclpy.publisher import Publisher

from push_recovery.errors import exit_status
from push_recovery.nodes import network
from push_recovery.nodes.launching import ros_arguments
from push_recovery.nodes.runtime import ros_context
from push_recovery.nodes.unitree_topics import LOWCMD, advertise
from push_recovery.processes import GRACE_SECONDS, python_command

STAND_DOWN = b"\0"  # in place of a command: the node is not commanding
REPORT = struct.Struct("?I")  # whether it has just damped, and how many listen to it
DAMPING_SECONDS, DAMPING_PERIOD = 1.0, 0.002
LARGEST_MESSAGE = 4096  # bytes


class Standby:
    """The node's end."""

    def __init__(self, namespace: str, topic: str, interface: str, timeout: float) -> None:
        """Start the process. It damps on `topic` after `timeout` s without a `beat`."""
        self._arguments = namespace, topic, interface, str(timeout)
        self._start()

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.setblocking(False)
        # In a session of its own, it outlives whatever is sent to the node's process group.
        with theirs:
            command = python_command(__name__, *self._arguments)
            self._process = subprocess.Popen(command, stdin=theirs.fileno(), start_new_session=True)
        self.listeners: int | None = None
        """How many subscribers it has found. None while it is starting."""

    def beat(self, damping: bytes | None) -> None:
        """Show that the node is alive, with the command to end on, or None if it sends none."""
        with contextlib.suppress(BlockingIOError, ConnectionError):
            self._socket.send(damping or STAND_DOWN, socket.MSG_NOSIGNAL)

    def has_damped(self) -> bool:
        """Return whether it has stepped in since the last call. If it has died, start another."""
        damped = False
        with contextlib.suppress(BlockingIOError):
            with contextlib.suppress(ConnectionError):
                while report := self._socket.recv(REPORT.size):
                    stepped_in, self.listeners = REPORT.unpack(report)
                    damped |= stepped_in
            if self.listeners is not None:  # one that could not even start has said why
                self.close()
                self._start()
        return damped

    def close(self) -> None:
        """End it, without its damping."""
        self.beat(None)
        self._socket.close()
        try:
            self._process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()


def _stand_by(link: socket.socket, publisher: Publisher) -> None:
    damping = STAND_DOWN

    def report(damped: bool) -> None:
        with contextlib.suppress(OSError):
            listeners = publisher.get_subscription_count()
            link.send(REPORT.pack(damped, listeners), socket.MSG_NOSIGNAL)

    while True:
        try:
            heard = link.recv(LARGEST_MESSAGE)
        except TimeoutError:
            heard = None
        except ConnectionResetError:  # the node has ended, and what it last sent is still to come
            continue
        if heard:
            damping = heard
            report(damped=False)
            continue
        if damping != STAND_DOWN:
            report(damped=True)  # first, so that a node that wakes does not command again
            _damp(publisher, damping)
            damping = STAND_DOWN
        if heard is not None:  # the node's end is closed
            return


def _damp(publisher: Publisher, damping: bytes) -> None:
    """Repeat it, since the robot reads with best effort. Then leave the topic to others."""
    end = time.monotonic() + DAMPING_SECONDS
    while time.monotonic() < end:
        publisher.publish(damping)
        time.sleep(DAMPING_PERIOD)
    print("unitree_node fell silent, so its standby has damped the robot", file=sys.stderr)


def _main() -> None:
    namespace, topic, interface, timeout = sys.argv[1:]
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # it ends when the node does
        signal.signal(number, signal.SIG_IGN)
    link = socket.socket(fileno=sys.stdin.fileno())
    link.settimeout(float(timeout))
    arguments = [*ros_arguments({}, namespace), "-r", f"{LOWCMD}:={topic}"]
    with network.confined(interface), ros_context(arguments):
        node = Node("unitree_standby", enable_rosout=False, start_parameter_services=False)
        _stand_by(link, advertise(node, LOWCMD))


if __name__ == "__main__":
    sys.exit(exit_status(_main))
