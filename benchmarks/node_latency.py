"""The policy node's latency and CPU use, against a bare rclpy node that echoes the same topics.

A standing robot's state is published at the control rate. The latency runs from just before the
joints are published, which go last, until the targets are back.
"""

import sys
import time
import uuid

import numpy as np
import psutil
import rclpy
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from push_recovery.nodes import messages
from push_recovery.nodes.events import Events
from push_recovery.nodes.launching import node_command, ros_arguments
from push_recovery.nodes.runtime import ros_context
from push_recovery.nodes.state_publisher import ODOMETRY, StatePublisher
from push_recovery.policy.model_file import Model
from push_recovery.processes import child_process
from push_recovery.robot.state import standing_state

TOPICS = (*ODOMETRY, *messages.WRENCHES)
PERIOD, PERIODS = 0.02, 750


def echo() -> None:
    """Be the baseline: take every topic, and send the joints straight back."""
    rclpy.init()
    node = Node("echo")
    publisher = node.create_publisher(JointState, messages.TARGETS, 1)
    for topic in TOPICS:
        node.create_subscription(
            messages.TYPES[topic], topic, lambda _: None, qos_profile_sensor_data
        )
    node.create_subscription(
        JointState, messages.JOINTS, publisher.publish, qos_profile_sensor_data
    )
    rclpy.spin(node)


def measure(command: list[str], namespace: str) -> np.ndarray:
    """Return the latency's median and 99th percentile, and the CPU time a period, in ms."""
    robot, node = Model("valkyrie").robot, Node("driver", namespace=namespace)
    state, states = standing_state(robot), StatePublisher(node, robot, TOPICS)
    joints = JointState(name=robot.joint_names, position=robot.stance, velocity=0 * robot.stance)
    publisher = node.create_publisher(JointState, messages.JOINTS, 10)
    answered: dict[int, float] = {}

    def note(message: JointState) -> None:
        answered[messages.nanoseconds(message.header.stamp)] = time.perf_counter()

    node.create_subscription(JointState, messages.TARGETS, note, 10)
    events, sent = Events(node), {}

    def cycle() -> None:
        began, stamp = time.perf_counter(), round((len(sent) + 1) * PERIOD * 1e9)
        joints.header.stamp = messages.stamp_at(stamp)
        states.send_wrenches(stamp, state.sole_wrenches)
        states.send_odometry(stamp, state)
        sent[stamp] = time.perf_counter()
        publisher.publish(joints)
        while (left := began + PERIOD - time.perf_counter()) > 0:
            events.spin_once(left)

    with child_process(command) as child:
        while len(answered) < 50:
            cycle()
        answered.clear()
        process = psutil.Process(child.pid)
        before = sum(process.cpu_times()[:2])
        for _ in range(PERIODS):
            cycle()
        cpu = (sum(process.cpu_times()[:2]) - before) / PERIODS
        child.kill()
    node.destroy_node()
    if len(answered) < 0.99 * PERIODS:
        sys.exit(f"only {len(answered)} of {PERIODS} states were answered")
    latencies = [arrived - sent[stamp] for stamp, arrived in answered.items()]
    return 1000 * np.array([*np.percentile(latencies, (50, 99)), cpu])


def main() -> None:
    """Measure both nodes, and print the ratios."""
    first, second = (f"/latency_{uuid.uuid4().hex[:8]}" for _ in range(2))
    with ros_context([]):
        bare = measure([sys.executable, __file__, *ros_arguments({}, first)], first)
        arguments = [*ros_arguments({"autostart": True}, second), "--log-level", "error"]
        ours = measure(node_command("policy_node", arguments), second)
    for name, mine, theirs in zip(("median", "p99", "CPU"), ours, bare, strict=True):
        print(f"{name}: {mine / theirs:.2f} × the bare node ({mine:.2f} ms against {theirs:.2f})")


if __name__ == "__main__":
    echo() if "--ros-args" in sys.argv else main()
