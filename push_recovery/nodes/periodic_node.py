"""What the policy node and the estimator share: acting once a period on the newest inputs."""

import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import Field
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from push_recovery.control.synchroniser import InputSynchroniser
from push_recovery.files import DEFAULT_ROBOT
from push_recovery.nodes import messages
from push_recovery.nodes.events import Events
from push_recovery.nodes.messages import JOINTS
from push_recovery.nodes.runtime import Health, read_parameters
from push_recovery.policy.model_file import Model
from push_recovery.records import record
from push_recovery.robot.readings import SECOND, JointReading

SILENT_PERIODS = 2.5  # so one lost message is let pass, and the second is not
BRIDGE_SILENCE = 1.0  # s. When the simulator stalls, so does its robot, and nothing is late.
IDLE_SECONDS = 0.1
JOINT_QUEUE = 10


@record
class InputParameters:
    """The parameters of both nodes."""

    model: Annotated[str, Field(description="A model file, or a shipped model's name")] = (
        DEFAULT_ROBOT
    )
    max_age: Annotated[
        float,
        Field(
            ge=0,
            le=50,
            description="How far an input's stamp may be from the joints', in control periods. "
            "0 is lockstep: wait for as long as it takes",
        ),
    ] = 2.25
    reliable: Annotated[
        bool, Field(description="Subscribe reliably. Best effort hears either kind of publisher")
    ] = False


class PeriodicNode(Node):
    """Collects inputs, and calls `act` once each control period of the joints' stamps."""

    def __init__(self, name: str, parameters: type[InputParameters]) -> None:
        """Read the parameters and the model."""
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.settings: Any = read_parameters(self, parameters)
        self.model = Model(self.settings.model)
        self.robot, self.health = self.model.robot, Health(self)
        self.period = 1 / self.model.info.state_rate
        period = SECOND // self.model.info.state_rate
        self.synchroniser = InputSynchroniser(period, round(self.settings.max_age * period))
        self.latest: dict[str, Any] = {}
        """The last message of each topic."""
        self.joints: dict[str, JointReading] = {}
        """The last reading of each of the robot's joints."""
        self._inputs: list[str] = []
        self.on_bridge = False
        """Whether the last `identify_source` found our simulator."""
        self._watched = self.settings.max_age > 0  # in lockstep nothing is ever late
        self._deadline = math.inf  # on the steady clock, for inputs that are about to arrive
        self._advanced_at = math.inf  # when the joints' stamp last changed
        self._simulated = self.get_parameter("use_sim_time").value

    def act(self, problem: str | None) -> None:
        """Do one period's work. `problem` names inputs that are missing or stale."""
        raise NotImplementedError

    def repeat(self) -> None:
        """Answer a state that came again: a paused simulator has missed the answer."""

    def clock_jumped(self, back: bool) -> None:
        """Take note that the stamps have not followed on."""

    def identify_source(self) -> bool:
        """Find out whether our simulator, and nothing else, publishes the joints."""
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name(JOINTS))
        self.on_bridge = {each.node_name for each in publishers} == {"gazebo_bridge"}
        return self.on_bridge

    def received(self, topic: str, message: Any) -> None:
        """Store a message. It is converted only if it is still the newest when its period comes."""
        self.latest[topic] = message
        self.synchroniser.note((topic,), messages.nanoseconds(message.header.stamp))

    def listen(self, topics: Sequence[str]) -> None:
        """Subscribe to the joints and to these state topics."""
        reliability = ReliabilityPolicy.BEST_EFFORT
        if self.settings.reliable:
            reliability = ReliabilityPolicy.RELIABLE
        qos = partial(QoSProfile, reliability=reliability)
        for topic in topics:
            self.create_subscription(
                messages.TYPES[topic], topic, partial(self.received, topic), qos(depth=1)
            )
        # Several publishers may share the joints, so a newer message must not displace another's.
        self.create_subscription(JointState, JOINTS, self._joints_received, qos(depth=JOINT_QUEUE))
        self._inputs = [*topics, *self.robot.joint_names]

    def _joints_received(self, message: JointState) -> None:
        given = messages.read_joints(message)
        driven = [name for name in given if name in self.robot.drives]
        locked = [name for name in given if name in self.robot.locked]
        self.joints.update((name, given[name]) for name in driven + locked)
        before, stamp = self.synchroniser.now, messages.nanoseconds(message.header.stamp)
        self.synchroniser.note(locked, stamp)
        if not driven:  # a neck or a hand may report seldom, and must not set the clock
            return
        if jump := self.synchroniser.note_joints(driven, stamp):
            self.clock_jumped(back=jump < 0)
        if self.synchroniser.now != before:
            self._advanced_at = self._watch()
            return
        repeated = stamp == self.synchroniser.acted_at and len(driven) == len(self.robot.drives)
        # From a robot, a stamp that stands still is a fault, and the watchdog will say so.
        if repeated and (not self._watched or self.identify_source()):
            self._advanced_at = self._watch()
            self.repeat()

    def _watch(self) -> float:
        """Return the watchdog's time in seconds. It stands still with a paused simulator."""
        return self.get_clock().now().nanoseconds / SECOND if self._simulated else time.monotonic()

    @property
    def _allowed_silence(self) -> float:
        periods = max(SILENT_PERIODS, self.settings.max_age)
        return BRIDGE_SILENCE if self.on_bridge else periods * self.period

    @property
    def silent(self) -> bool:
        """Whether the joints' stamps have stopped advancing."""
        return self._watched and self._watch() - self._advanced_at > self._allowed_silence

    def problem(self) -> str | None:
        """Name the inputs that are missing or stale, if any are."""
        if missing := self.synchroniser.missing(self._inputs):
            return f"waiting for {self._describe(missing)}"
        if self.silent:
            return f"stale input: the stamps of {self.resolve_topic_name(JOINTS)} have stopped"
        if stale := self.synchroniser.stale(self._inputs):
            return f"stale input: {self._describe(stale)}"
        return None

    def _describe(self, inputs: list[str]) -> str:
        parts = [self.resolve_topic_name(name) for name in inputs if name in messages.TYPES]
        joints = [name for name in inputs if name not in messages.TYPES]
        if len(joints) == len(self.robot.joints):
            parts.append(self.resolve_topic_name(JOINTS))
        elif joints:
            parts.append(f"the joints {', '.join(joints)} on {self.resolve_topic_name(JOINTS)}")
        return ", ".join(parts)

    def spin(self) -> None:
        """Run until interrupted."""
        self._events = Events(self)
        while True:
            self._events.spin_once(self._patience())
            if self.synchroniser.due:
                self._act_when_complete()
            elif self.synchroniser.now is None or self.silent:
                problem = self._confirmed_problem()
                if problem:
                    self.act(problem)

    def _patience(self) -> float:
        """Return how long to wait for messages: until lateness or silence must be acted on."""
        waits = [IDLE_SECONDS, self._deadline - time.monotonic()]
        if self._watched and not self.silent:
            waits.append(self._advanced_at + self._allowed_silence - self._watch() + 1e-3)
        return min(waits)

    def _act_when_complete(self) -> None:
        """Give the other inputs of this moment half a period to arrive, or in lockstep for ever."""
        synchroniser = self.synchroniser
        if not synchroniser.complete(self._inputs):
            if not self._watched:
                if synchroniser.missing(self._inputs):
                    self.act(self.problem())
                return
            self._deadline = min(self._deadline, time.monotonic() + self.period / 2)
            if time.monotonic() < self._deadline:
                return
        self._deadline = math.inf
        problem = self._confirmed_problem()
        if (
            problem
            and synchroniser.settling
            and not self.silent
            and not synchroniser.missing(self._inputs)
        ):
            return  # the clock has jumped, and some inputs have yet to follow
        self.act(problem)
        synchroniser.mark_acted()

    def _confirmed_problem(self) -> str | None:
        """If this process was held up, inputs only seem late: they are waiting to be read."""
        for _ in range(2 * JOINT_QUEUE):
            problem = self.problem()
            if not problem or not self._events.spin_once(0):
                return problem
        return self.problem()
