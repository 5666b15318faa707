"""The gantry's robot, as a driver with standard messages presents it."""

import contextlib

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState

from push_recovery.control.checks import angles_of
from push_recovery.nodes import messages
from push_recovery.nodes.bridge_topics import BridgeTopics
from push_recovery.rehearsal.gantry_robot import Cable, GantryRobot
from push_recovery.simulation.plant import Plant
from push_recovery.simulation.sensors import STEP_NANOSECONDS

CABLES = {None: set(), "imu": {messages.PELVIS_IMU}, "all": {messages.JOINTS, *messages.TYPES}}


class TopicRobot(GantryRobot):
    """Publishes raw sensors for `state_estimator`, and takes `policy_node`'s targets."""

    driver = "policy_node"

    def __init__(self, plant: Plant, rng: np.random.Generator) -> None:
        """`rng` draws the sensors' errors."""
        super().__init__(plant)
        self._topics = BridgeTopics(self, plant, "raw")
        self._topics.reset(rng)
        self._unplugged: set[str] = set()
        self._targets: dict[str, float] = {}
        self._reported: list[dict[str, float]] = []  # the angles in each `joint_states`
        self._answered = dict.fromkeys((messages.COM, messages.TARGETS), -1)  # the last stamps
        self.create_subscription(JointState, messages.TARGETS, self._take_targets, 10)
        self.create_subscription(Odometry, messages.COM, self._take_estimate, 10)

    def _take_targets(self, message: JointState) -> None:
        self._answered[messages.TARGETS] = stamp = messages.nanoseconds(message.header.stamp)
        self._targets = dict(zip(message.name, message.position, strict=True))
        self.commands += 1
        with contextlib.suppress(ValueError):  # as any driver would, it goes on to its timeout
            self.plant.command_targets(message.name, message.position, stamp // STEP_NANOSECONDS)

    def _take_estimate(self, message: Odometry) -> None:
        self._answered[messages.COM] = messages.nanoseconds(message.header.stamp)

    def exchange(self) -> None:
        """Wait for whichever node answered the last period."""
        plant, period = self.plant, self.plant.world.sensor_steps
        now, before = plant.now * STEP_NANOSECONDS, (plant.now - period) * STEP_NANOSECONDS
        expected = [topic for topic, stamp in self._answered.items() if stamp == before]
        if self._unplugged:
            expected = []
        self._topics.measure()
        self._reported.append(angles_of(self._topics.reading.joints))
        self._topics.publish(leave_out=self._unplugged)
        self._await_answer(
            lambda: all(self._answered[each] == now for each in expected),
            keep_time=messages.TARGETS not in expected,
        )
        plant.advance(plant.now + period)

    def unplug(self, what: Cable | None) -> None:
        """Leave out these topics."""
        self._unplugged = CABLES[what]

    def damps(self) -> bool:
        """Targets that only damp are exactly the angles that were reported, noise and all."""
        return self._targets in self._reported
