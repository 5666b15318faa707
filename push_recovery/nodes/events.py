"""Running a node's callbacks, for loops that do so several times each control period."""

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from push_recovery.robot.readings import SECOND


class Events:
    """Waits on a node's subscriptions and services, which must all exist by now.

    rclpy's executor takes stock of every entity before each wait, which costs more than the actor
    and the observation together. So messages are taken directly, and only services go through it.
    """

    def __init__(self, node: Node) -> None:
        """Build the wait set once."""
        self._subscriptions, self._services = list(node.subscriptions), list(node.services)
        self._wait_set = rclpy_implementation.WaitSet(
            len(self._subscriptions), 0, 0, 0, len(self._services), 0, node.context.handle
        )
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        node.context.on_shutdown(self._close)

    def _close(self) -> None:
        self._executor.shutdown()  # left to the interpreter's exit, this can raise

    def spin_once(self, seconds: float) -> bool:
        """Wait up to `seconds`, and handle what has come. Return whether any message has."""
        waiting = self._wait_set
        waiting.clear_entities()
        for subscription in self._subscriptions:
            waiting.add_subscription(subscription.handle)
        for service in self._services:
            waiting.add_service(service.handle)
        waiting.wait(max(0, round(seconds * SECOND)))
        heard = False
        for index, subscription in enumerate(self._subscriptions):
            if waiting.is_ready("subscription", index) and (
                taken := subscription.handle.take_message(subscription.msg_type, subscription.raw)
            ):
                subscription.callback(taken[0])
                heard = True
        if waiting.get_ready_entities("service"):
            self._executor.spin_once(0)
        return heard
