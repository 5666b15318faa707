"""A simulated robot on a gantry, which the nodes take for a real one."""

import contextlib
import time
from collections.abc import Callable

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from push_recovery.control.checks import angles_of
from push_recovery.errors import UserError
from push_recovery.evaluation.trial import Snapshot
from push_recovery.nodes import messages
from push_recovery.nodes.bridge_topics import BridgeTopics
from push_recovery.robot.actuator import JointCommand
from push_recovery.simulation.gantry import Gantry
from push_recovery.simulation.interface import PHYSICS_RATE, Start
from push_recovery.simulation.plant import Plant
from push_recovery.simulation.sensors import STEP_NANOSECONDS

CLEARANCE = 0.2  # under the soles at the start, as a share of the CoM's height
PATIENCE = 1.0  # s of wall time, for a node that answered the last period
SERVICE_SECONDS = 20.0


class GantryRobot(Node):
    """Publishes raw sensors on its own clock.

    It waits for nodes that are answering, so a slow machine only makes the rehearsal slower.
    """

    def __init__(self, plant: Plant, rng: np.random.Generator) -> None:
        """Hang the robot up, with its drives only damping."""
        super().__init__("gantry_robot")
        self.plant, robot = plant, plant.robot
        plant.reset(Start.upright(plant.world, robot.stance, height=CLEARANCE * robot.com_height))
        plant.command(
            JointCommand(robot.joint_names, robot.stance, 0 * robot.kp, robot.kd), plant.now
        )
        self.gantry = Gantry(plant)
        self._topics = BridgeTopics(self, plant, "raw")
        self._topics.reset(rng)
        self.unplugged: set[str] = set()
        """The topics that are not published now."""
        self.statuses: list[str] = [""]
        """All that the policy node has reported."""
        self.targets: list[dict[str, float]] = []
        self.reported: list[dict[str, float]] = []
        """The angles in each `joint_states`."""
        self.snapshots: list[Snapshot] = []
        self._answered = dict.fromkeys((messages.COM, messages.TARGETS), -1)  # the last stamps
        self.create_subscription(JointState, messages.TARGETS, self._take_targets, 10)
        self.create_subscription(Odometry, messages.COM, self._take_estimate, 10)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._take_status, 50)
        self._triggers = {
            name: self.create_client(Trigger, f"policy_node/{name}") for name in ("enable", "stop")
        }
        self._events = SingleThreadedExecutor()
        self._events.add_node(self)

    def _take_targets(self, message: JointState) -> None:
        self._answered[messages.TARGETS] = stamp = messages.nanoseconds(message.header.stamp)
        self.targets.append(dict(zip(message.name, message.position, strict=True)))
        with contextlib.suppress(ValueError):  # as any driver would, it goes on to its timeout
            self.plant.command_targets(message.name, message.position, stamp // STEP_NANOSECONDS)

    def _take_estimate(self, message: Odometry) -> None:
        self._answered[messages.COM] = messages.nanoseconds(message.header.stamp)

    def _take_status(self, message: DiagnosticArray) -> None:
        self.statuses += [
            each.message for each in message.status if each.name.endswith("/policy_node")
        ]

    @property
    def seconds(self) -> float:
        """The robot's time."""
        return self.plant.now / PHYSICS_RATE

    def cycle(self) -> None:
        """Run one control period."""
        plant, period = self.plant, self.plant.world.sensor_steps
        self.snapshots.append(
            Snapshot(
                self.seconds,
                plant.links,
                plant.state,
                plant.feet_down,
                plant.acting_forces(),
                self.gantry.rope,
            )
        )
        now, began = plant.now * STEP_NANOSECONDS, time.monotonic()
        expected = [
            topic
            for topic, stamp in self._answered.items()
            if stamp == now - period * STEP_NANOSECONDS
        ]
        self._topics.measure()
        self.reported.append(angles_of(self._topics.reading.joints))
        self._topics.publish(leave_out=self.unplugged)
        if self.unplugged or messages.TARGETS not in expected:
            self._listen(lambda: False, began + period / PHYSICS_RATE)
        if not self.unplugged:
            self._listen(
                lambda: all(self._answered[each] == now for each in expected), began + PATIENCE
            )
        self._events.spin_once(0)
        plant.advance(plant.now + period)

    def _listen(self, done: Callable[[], bool], deadline: float) -> None:
        while not done() and (left := deadline - time.monotonic()) > 0:
            self._events.spin_once(left)

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Run for this long, or until something is true. Return whether it became so."""
        end = self.seconds + seconds
        while not until() and self.seconds < end:
            self.cycle()
        return bool(until())

    def call(self, service: str) -> Trigger.Response:
        """Call `enable` or `stop`."""
        client = self._triggers[service]
        self.run(SERVICE_SECONDS, client.service_is_ready)
        answer = client.call_async(Trigger.Request())
        self._listen(answer.done, time.monotonic() + PATIENCE)
        if not self.run(SERVICE_SECONDS, answer.done):
            raise UserError(f"policy_node does not answer `{service}`")
        return answer.result()

    def close(self) -> None:
        """Leave the graph."""
        self._events.shutdown()
        self.destroy_node()
