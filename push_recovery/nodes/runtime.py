"""What every node needs: parameters, diagnostics and a ROS context."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from push_recovery.errors import UserError
from push_recovery.records import parse

T = TypeVar("T")

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


def read_parameters(node: Node, cls: type[T]) -> T:
    """Declare a record's fields as read-only parameters, and return their values as that record.

    The node must have declared the parameters that it was given, automatically.
    """
    fields = cls.__pydantic_fields__  # type: ignore[attr-defined]
    given = {name: node.get_parameter(name).value for name in fields if node.has_parameter(name)}
    for name in given:
        node.undeclare_parameter(name)
    # An empty list has no type in ROS, so it arrives as None.
    values = parse(cls, {k: v for k, v in given.items() if v is not None}, "bad parameter")
    for name, field in fields.items():
        descriptor = ParameterDescriptor(description=field.description, read_only=True)
        value = getattr(values, name)
        if isinstance(value, float):
            lowest, highest = field.metadata
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(lowest.ge), to_value=float(highest.le))
            ]
        declared = rclpy.Parameter.Type.STRING_ARRAY if value == () else value
        node.declare_parameter(name, declared, descriptor, ignore_override=True)
    return values


class Health:
    """One node's line on /diagnostics: sent and logged when it changes, and sent each second."""

    def __init__(self, node: Node) -> None:
        """Advertise the topic."""
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._last, self._sent_at = "", -math.inf

    def report(self, level: bytes, message: str) -> None:
        """State how the node is doing."""
        if message == self._last and time.monotonic() - self._sent_at < 1.0:
            return
        status = DiagnosticStatus(
            level=level, name=self._node.get_fully_qualified_name(), message=message
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
        if message != self._last:
            log = self._node.get_logger()  # rclpy ties each line of code to one severity
            if level == OK:
                log.info(message)
            elif level == WARN:
                log.warning(message)
            else:
                log.error(message)
        self._last, self._sent_at = message, time.monotonic()


@contextmanager
def ros_context(arguments: list[str] | None = None) -> Iterator[None]:
    """Have rclpy running. Signals are left to Python, which unwinds through this block."""
    try:
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise UserError(f"ROS could not start: {error}") from None
    try:
        yield
    finally:
        rclpy.try_shutdown()
