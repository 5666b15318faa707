"""Pushing the robot of a running bridge."""

import time

import numpy as np
import rclpy
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.parameter_client import AsyncParameterClient
from rclpy.wait_for_message import wait_for_message

from push_recovery.errors import UserError
from push_recovery.nodes import messages
from push_recovery.nodes.launching import ros_arguments
from push_recovery.nodes.runtime import ros_context
from push_recovery.robot.geometry import heading, yaw_rotation

TIMEOUT = 8.0  # s, for each step of finding the bridge


def push(impulse: float, direction_deg: float, namespace: str = "/") -> None:
    """Push the pelvis with `impulse` N·s, in a direction measured from its heading."""
    with ros_context(ros_arguments({}, namespace)):
        node = Node("push")
        publisher = node.create_publisher(WrenchStamped, "push", 1)
        bridge = AsyncParameterClient(node, "gazebo_bridge")
        absent = UserError(
            f"no simulation answers in '{namespace}'. Start `push-recovery sim` first"
        )
        if not bridge.wait_for_services(TIMEOUT):
            raise absent
        answer = bridge.get_parameters(["push_duration"])
        rclpy.spin_until_future_complete(node, answer, timeout_sec=TIMEOUT)
        found, pelvis = wait_for_message(Odometry, node, messages.PELVIS, time_to_wait=TIMEOUT)
        deadline = time.monotonic() + TIMEOUT
        while not publisher.get_subscription_count() and time.monotonic() < deadline:
            time.sleep(0.01)
        if not (answer.done() and found and publisher.get_subscription_count()):
            raise absent

        yaw = heading(messages.read_rotation(messages.PELVIS, pelvis.pose.pose.orientation))
        newtons = impulse / answer.result().values[0].double_value
        message = WrenchStamped()
        message.header.frame_id = messages.WORLD_FRAME
        force = newtons * yaw_rotation(yaw + np.radians(direction_deg))[:, 0]
        messages.write_xyz(message.wrench.force, force)
        publisher.publish(message)
        publisher.wait_for_all_acked(Duration(seconds=TIMEOUT))
        node.destroy_node()
