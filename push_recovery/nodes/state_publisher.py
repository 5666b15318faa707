"""Publishing the state topics, for the bridge and the estimator alike."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.node import Node

from push_recovery.nodes import messages
from push_recovery.robot.description import SOLE_FRAMES, Robot
from push_recovery.robot.geometry import Array
from push_recovery.robot.state import Frame, RobotState

ODOMETRY = (messages.PELVIS, messages.TORSO, *messages.SOLES, messages.COM)


class StatePublisher:
    """Owns one publisher and one reused message for each of its topics."""

    def __init__(
        self, node: Node, robot: Robot, topics: Iterable[str], sensed: bool = False
    ) -> None:
        """Advertise these state topics. `sensed` wrenches are in their sensors' frames."""
        frames = dict(zip(ODOMETRY, (robot.pelvis, robot.torso, *SOLE_FRAMES, "com"), strict=True))
        wrench_frames = [mount.frame for mount in robot.wrench_mounts] if sensed else SOLE_FRAMES
        frames |= dict(zip(messages.WRENCHES, wrench_frames, strict=True))
        frames |= {messages.PELVIS_IMU: robot.imu_mount.frame, "torso/imu": robot.torso}
        self._channels = {}
        for topic in topics:
            message = messages.TYPES[topic]()
            if topic in ODOMETRY:
                message.header.frame_id, message.child_frame_id = (
                    messages.WORLD_FRAME,
                    frames[topic],
                )
            else:
                message.header.frame_id = frames[topic]
            self._channels[topic] = node.create_publisher(type(message), topic, 10), message

    def send(self, topic: str, stamp: Time, write: Callable[[Any, Any], None], value: Any) -> None:
        """Publish a value, if the topic is one of ours and anyone listens."""
        if topic not in self._channels:
            return
        publisher, message = self._channels[topic]
        if publisher.get_subscription_count():
            message.header.stamp = stamp
            write(message, value)
            publisher.publish(message)

    def send_odometry(self, stamp: Time, state: RobotState) -> None:
        """Publish the pelvis, the torso, the soles and the centre of mass."""
        com = Frame(state.com_position, np.eye(3), state.com_velocity, np.zeros(3))
        frames = state.pelvis, state.torso, state.soles[0], state.soles[1], com
        for topic, frame in zip(ODOMETRY, frames, strict=True):
            self.send(topic, stamp, messages.write_odometry, frame)

    def send_wrenches(self, stamp: Time, wrenches: Array) -> None:
        """Publish the ground's wrench on each sole."""
        for topic, wrench in zip(messages.WRENCHES, wrenches, strict=True):
            self.send(
                topic, stamp, lambda out, each: messages.write_wrench(out.wrench, each), wrench
            )
