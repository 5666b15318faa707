"""What a node that holds the whole control loop shows of it, as standard messages."""

from rclpy.node import Node
from sensor_msgs.msg import JointState

from push_recovery.nodes import messages
from push_recovery.nodes.interfaces import message_module
from push_recovery.nodes.state_publisher import ODOMETRY, StatePublisher, publish_description
from push_recovery.robot.description import Robot
from push_recovery.robot.readings import SensorReading
from push_recovery.robot.state import RobotState
from push_recovery.robot.unwelding import unweld


class Telemetry:
    """Publishes the sensors, the estimate and /tf, each only if someone listens."""

    def __init__(self, node: Node, robot: Robot) -> None:
        """Advertise them, and publish the robot's description."""
        self._node, self._pelvis = node, robot.pelvis
        self._last_state: RobotState | None = None
        topics = messages.PELVIS_IMU, *ODOMETRY, *messages.WRENCHES
        self._states = StatePublisher(node, robot, topics)
        self._joints = node.create_publisher(JointState, messages.JOINTS, 10)
        self._transforms = message_module("tf2_msgs").TFMessage
        self._tf = node.create_publisher(self._transforms, "/tf", 10)
        publish_description(node, unweld(robot) if robot.unwelded else robot)

    def publish(self, reading: SensorReading, state: RobotState | None) -> None:
        """Send a reading, and the state if it is new. The robot has no clock to stamp them by."""
        now = self._node.get_clock().now().nanoseconds
        if self._joints.get_subscription_count():
            joints = JointState()
            joints.header.stamp = messages.stamp_at(now)
            messages.write_joints(joints, reading.joints)
            self._joints.publish(joints)
        if reading.imu:
            self._states.send_imu(messages.PELVIS_IMU, now, reading.imu)
        if state is self._last_state or not state:
            return
        self._last_state = state
        self._states.send_wrenches(now, state.sole_wrenches)
        self._states.send_odometry(now, state)
        if self._tf.get_subscription_count():
            pelvis = messages.transform(self._pelvis, state.pelvis, messages.stamp_at(now))
            self._tf.publish(self._transforms(transforms=[pelvis]))
