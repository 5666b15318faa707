"""The bridge's clock, description, sensors and state, as standard messages."""

from typing import Literal

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from push_recovery.nodes import messages
from push_recovery.nodes.outbox import Outbox
from push_recovery.policy.cadence import SECOND
from push_recovery.robot.urdf import write_urdf
from push_recovery.simulation.interface import PHYSICS_RATE
from push_recovery.simulation.plant import Plant
from push_recovery.simulation.sensors import Imu, SensorErrors

STEP_NANOSECONDS = SECOND // PHYSICS_RATE
Sensors = Literal["truth", "raw", "raw_without_feet"]


class BridgeTopics:
    """`measure` takes the readings once a period. `publish` sends them, as often as needed."""

    def __init__(self, node: Node, plant: Plant, sensors: Sensors) -> None:
        """Advertise the topics that `sensors` allows."""
        self._plant, self._raw, robot = plant, sensors != "truth", plant.robot
        feet = messages.WRENCHES if sensors == "raw" and robot.foot_sensors else []
        self._outbox = Outbox(
            node, robot, [messages.PELVIS_IMU, *feet] if self._raw else messages.TYPES
        )
        self._joint_publisher = node.create_publisher(JointState, messages.JOINTS, 10)
        self._joints = JointState(name=robot.joint_names)
        self._clock = node.create_publisher(Clock, "/clock", 10)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        description = node.create_publisher(String, "robot_description", latched)
        description.publish(String(data=write_urdf(robot.name, robot.links)))

    def reset(self, rng: np.random.Generator) -> None:
        """Restart the sensors, drawing their errors from `rng`."""
        period = self._plant.world.sensor_steps / PHYSICS_RATE
        self._imus = Imu(period), Imu(period)
        self._errors = SensorErrors(self._plant.robot, rng)

    def measure(self) -> None:
        """Read the sensors."""
        self.step, self._state = self._plant.now, self._plant.state
        """The physics step of the readings."""
        state, joints, self._wrenches = self._state, self._state.joints, self._state.sole_wrenches
        self._readings = [self._imus[0].read(state.pelvis), self._imus[1].read(state.torso)]
        if self._raw:
            joints, self._wrenches = (
                self._errors.joints(joints),
                self._errors.wrenches(self._wrenches),
            )
            self._readings[0] = self._errors.imu(self._readings[0])
        self._joints.position = joints.position.tolist()
        self._joints.velocity = joints.velocity.tolist()
        self._joints.effort = joints.effort.tolist()

    def publish(self) -> None:
        """Send the readings under one stamp. The joints go last, since they start the policy."""
        stamp = self._joints.header.stamp = messages.stamp_at(self.step * STEP_NANOSECONDS)
        if self._clock.get_subscription_count():
            self._clock.publish(Clock(clock=stamp))
        for topic, reading in zip((messages.PELVIS_IMU, "torso/imu"), self._readings, strict=True):
            self._outbox.send(topic, stamp, messages.write_imu, reading)
        self._outbox.send_wrenches(stamp, self._wrenches)
        self._outbox.send_odometry(stamp, self._state)
        self._joint_publisher.publish(self._joints)
