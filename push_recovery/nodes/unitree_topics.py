"""The topics of Unitree's protocol. They are relative, and at the root they are the robot's own."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from push_recovery.nodes.interfaces import message_module

LOWSTATE, LOWCMD = "lowstate", "lowcmd"
REQUEST, RESPONSE = "api/motion_switcher/request", "api/motion_switcher/response"
_TYPES = {
    LOWSTATE: ("unitree_hg", "LowState"),
    LOWCMD: ("unitree_hg", "LowCmd"),
    REQUEST: ("unitree_api", "Request"),
    RESPONSE: ("unitree_api", "Response"),
}


def message_type(topic: str) -> Any:
    """Return the class of one of these topics' messages."""
    package, name = _TYPES[topic]
    return getattr(message_module(package), name)


def advertise(node: Node, topic: str, prefix: str = "") -> Publisher:
    """Write reliably, as the maker's SDK does. A state or a command replaces the last."""
    depth = 1 if topic in (LOWSTATE, LOWCMD) else 10
    return node.create_publisher(message_type(topic), prefix + topic, depth)


def subscribe(
    node: Node, topic: str, callback: Callable[[Any], None], depth: int = 10, prefix: str = ""
) -> Subscription:
    """Read with best effort, as the SDK does. States and commands stay bytes."""
    qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
    raw = topic in (LOWSTATE, LOWCMD)
    return node.create_subscription(message_type(topic), prefix + topic, callback, qos, raw=raw)
