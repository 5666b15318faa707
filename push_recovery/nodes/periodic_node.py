"""What the policy node and the estimator share: acting once a period on the newest inputs."""

import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState as JointStateMessage

from push_recovery.files import DEFAULT_ROBOT
from push_recovery.nodes import messages
from push_recovery.nodes.events import Events
from push_recovery.nodes.messages import JOINTS, BadInputError
from push_recovery.nodes.runtime import Health, read_parameters
from push_recovery.policy.cadence import SECOND, Cadence
from push_recovery.policy.model_file import Model
from push_recovery.records import record
from push_recovery.robot.state import JointState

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
        super().__init__(name)
        self.settings: Any = read_parameters(self, parameters)
        self.model = Model(self.settings.model)
        self.robot, self.health = self.model.robot, Health(self)
        self.period = 1 / self.model.info.state_rate
        period = SECOND // self.model.info.state_rate
        self.cadence = Cadence(period, round(self.settings.max_age * period))
        self.latest: dict[str, Any] = {}
        """The last message of each topic."""
        self.joint_values: dict[str, tuple[float, float, float]] = {}
        """The last angle, speed and effort of each known joint. What was left out is NaN."""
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
        self.cadence.note((topic,), messages.nanoseconds(message.header.stamp))

    def listen(self, topics: Sequence[str]) -> None:
        """Subscribe to the joints and to these state topics."""
        kinds = ReliabilityPolicy.BEST_EFFORT, ReliabilityPolicy.RELIABLE
        qos = partial(QoSProfile, reliability=kinds[self.settings.reliable])
        for topic in topics:
            self.create_subscription(
                messages.TYPES[topic], topic, partial(self.received, topic), qos(depth=1)
            )
        # Several publishers may share the joints, so a newer message must not displace another's.
        self.create_subscription(
            JointStateMessage, JOINTS, self._joints_received, qos(depth=JOINT_QUEUE)
        )
        self._inputs = [*topics, *self.robot.joint_names]

    def _joints_received(self, message: JointStateMessage) -> None:
        absent = [math.nan] * len(message.name)
        fields = (message.position, message.velocity, message.effort)
        rows = zip(*(each if len(each) == len(absent) else absent for each in fields), strict=True)
        given = dict(zip(message.name, rows, strict=True))
        driven = [name for name in given if name in self.robot.drives]
        locked = [name for name in given if name in self.robot.locked]
        self.joint_values.update((name, given[name]) for name in driven + locked)
        before, stamp = self.cadence.now, messages.nanoseconds(message.header.stamp)
        self.cadence.note(locked, stamp)
        if not driven:  # a neck or a hand may report seldom, and must not set the clock
            return
        if jump := self.cadence.note_joints(driven, stamp):
            self.clock_jumped(back=jump < 0)
        if self.cadence.now != before:
            self._advanced_at = self._watch()
            return
        repeated = stamp == self.cadence.acted_at and len(driven) == len(self.robot.drives)
        # From a robot, a stamp that stands still is a fault, and the watchdog will say so.
        if repeated and (not self._watched or self.identify_source()):
            self._advanced_at = self._watch()
            self.repeat()

    def joint_state(self, efforts: bool = False) -> JointState:
        """Return the driven joints, checked. Their efforts are checked only if they are needed."""
        table = np.array([self.joint_values[name] for name in self.robot.joint_names])
        sound = np.abs(table[:, : 2 + efforts]) < messages.LARGEST_VALUE
        if not sound.all():
            joint, column = np.argwhere(~sound)[0]
            field = ("position", "velocity", "effort")[column]
            raise BadInputError(
                f"{JOINTS} has no finite {field} for {self.robot.joint_names[joint]}"
            )
        return JointState(*table.T)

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
        if missing := self.cadence.missing(self._inputs):
            return f"waiting for {self._describe(missing)}"
        if self.silent:
            return f"stale input: the stamps of {self.resolve_topic_name(JOINTS)} have stopped"
        if stale := self.cadence.stale(self._inputs):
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
            if self.cadence.due:
                self._act_when_complete()
            elif self.cadence.now is None or self.silent:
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
        cadence = self.cadence
        if not cadence.complete(self._inputs):
            if not self._watched:
                if cadence.missing(self._inputs):
                    self.act(self.problem())
                return
            self._deadline = min(self._deadline, time.monotonic() + self.period / 2)
            if time.monotonic() < self._deadline:
                return
        self._deadline = math.inf
        problem = self._confirmed_problem()
        if problem and cadence.settling and not self.silent and not cadence.missing(self._inputs):
            return  # the clock has jumped, and some inputs have yet to follow
        self.act(problem)
        cadence.mark_acted()

    def _confirmed_problem(self) -> str | None:
        """If this process was held up, inputs only seem late: they are waiting to be read."""
        for _ in range(2 * JOINT_QUEUE):
            problem = self.problem()
            if not problem or not self._events.spin_once(0):
                return problem
        return self.problem()
