"""The bridge: a simulator inside a ROS node, publishing state and taking targets and pushes."""

import contextlib
import math
import shutil
import time
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from geometry_msgs.msg import WrenchStamped
from pydantic import Field
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from push_recovery.errors import UserError
from push_recovery.files import DEFAULT_ROBOT
from push_recovery.nodes import messages
from push_recovery.nodes.bridge_topics import BridgeTopics
from push_recovery.nodes.events import Events
from push_recovery.nodes.extra_topics import ExtraTopics
from push_recovery.nodes.runtime import ERROR, OK, WARN, Health, read_parameters
from push_recovery.policy.model_file import Model
from push_recovery.processes import child_process
from push_recovery.records import record
from push_recovery.simulation.interface import PHYSICS_RATE, Load, Start, World, open_simulator
from push_recovery.simulation.plant import Plant
from push_recovery.simulation.sensors import STEP_NANOSECONDS, Sensors

REPEAT_SECONDS = 0.1  # of wall time, between repeats of a state that nobody has answered
MAX_LAG = 0.25  # s. Further behind the wall clock than this, the bridge gives up catching up.


@record
class Parameters:
    """The bridge's parameters."""

    model: Annotated[str, Field(description="The model file whose robot is simulated")] = (
        DEFAULT_ROBOT
    )
    simulator: Annotated[Literal["gazebo", "mujoco"], Field(description="The engine")] = "gazebo"
    lockstep: Annotated[
        bool, Field(description="Wait for the answer to each state, and never for the wall clock")
    ] = False
    gui: Annotated[bool, Field(description="Open Gazebo's window")] = False
    sensors: Annotated[
        Sensors,
        Field(
            description="`truth` publishes the whole state. `raw` publishes only the real robot's "
            "sensors, with noise, and `raw_without_feet` leaves out its foot sensors too"
        ),
    ] = "truth"
    push_duration: Annotated[
        float, Field(ge=0.001, le=60, description="How long a message on `push` acts, in s")
    ] = 0.1
    target_timeout: Annotated[
        float,
        Field(ge=0.001, le=60, description="Older targets are refused or expire, in simulated s"),
    ] = 0.2


class Bridge(Node):
    """`cycle` runs one control period. An evaluation calls it itself, on a plant of its own."""

    def __init__(self, plant: Plant | None = None) -> None:
        """Take a plant, or build the one that the parameters describe."""
        super().__init__("gazebo_bridge", automatically_declare_parameters_from_overrides=True)
        self.settings = settings = read_parameters(self, Parameters)
        if settings.gui and not (settings.simulator == "gazebo" and shutil.which("gz")):
            raise UserError("the window needs the simulator `gazebo`, and `gz` on the PATH")
        if plant is None:
            model = Model(settings.model)
            world = World(model.robot, PHYSICS_RATE // model.info.state_rate, gui=settings.gui)
            plant = Plant(open_simulator(settings.simulator, world), settings.target_timeout)
        self.plant, self.health = plant, Health(self)
        self._topics = BridgeTopics(self, plant, settings.sensors)
        self._extras = ExtraTopics(self, plant)
        self._targets = self.create_subscription(
            JointState, messages.TARGETS, self._take_targets, 1
        )
        self.create_subscription(WrenchStamped, "push", self._take_push, 10)
        self.create_service(Trigger, "reset", self._take_reset)
        self._events = Events(self)
        self._complaint, self._complained_at = "", -math.inf
        self.reset(Start.upright(plant.world, plant.robot.stance), np.random.default_rng(0))

    def reset(self, start: Start, rng: np.random.Generator) -> None:
        """Start again. The clock jumps back, which resets the policy and the estimator too."""
        self.plant.reset(start)
        self._topics.reset(rng)
        self._answered = self._reset_wanted = False
        self._state_due = self._taken_at = time.monotonic()

    def cycle(self, while_waiting: Callable[[float], None] = lambda _: None) -> None:
        """Publish the state, and run the physics to the next one.

        In lockstep, and before the first targets, it waits for the answer. Meanwhile it calls
        `while_waiting` now and then with the seconds gone by, which may raise to give up.
        """
        plant = self.plant
        self._answered, self._taken_at = False, time.monotonic()
        self._topics.measure()
        self._topics.publish()
        self._extras.publish()
        first, last = plant.now, plant.now + plant.world.sensor_steps
        if self.settings.lockstep or plant.commanded_at is None:
            self._await_answer(while_waiting)
            self._state_due = self._taken_at = time.monotonic()
        if self.settings.lockstep:
            plant.advance(last)
        else:
            self._run_in_real_time(first, last)
        if self._reset_wanted:
            self.reset(Start.upright(plant.world, plant.robot.stance), np.random.default_rng(0))
        self._report()

    def _await_answer(self, while_waiting: Callable[[float], None]) -> None:
        repeated = time.monotonic()
        while not self._answered and not (self._reset_wanted and self.plant.commanded_at):
            self._events.spin_once(REPEAT_SECONDS)
            if not self._answered and time.monotonic() - repeated > REPEAT_SECONDS:
                repeated = time.monotonic()
                while_waiting(repeated - self._taken_at)
                self._topics.publish()
                self._extras.publish()
                self._report(waiting=True)

    def _run_in_real_time(self, first: int, last: int) -> None:
        """Run one period by the wall clock.

        The physics is much faster than real time, so it can run after the fact: `_take_targets`
        first brings it up to the moment at which they arrived. Once this period's answer is in,
        nothing else is expected, and the rest is computed ahead.
        """
        period = (last - first) / PHYSICS_RATE
        self._state_due = max(self._state_due + period, time.monotonic() - MAX_LAG)
        while not self._answered and (left := self._taken_at + period - time.monotonic()) > 0:
            self._events.spin_once(left)
            if self.plant.timed_out and time.monotonic() > self._state_due - period / 2:
                break  # nobody is answering, so keep time
        self.plant.advance(last)
        self._events.spin_once(0)
        while (left := self._state_due - time.monotonic()) > 0:
            self._events.spin_once(left)

    def _take_targets(self, message: JointState) -> None:
        plant, published = self.plant, self._topics.step
        if not self.settings.lockstep and plant.commanded_at is not None:
            late = math.ceil((time.monotonic() - self._taken_at) * PHYSICS_RATE)
            plant.advance(published + min(late, plant.world.sensor_steps))
        stamp = round(messages.nanoseconds(message.header.stamp) / STEP_NANOSECONDS)
        if self.settings.lockstep and stamp and stamp != published:
            return  # the answer to a repeat, which has been acted on
        try:
            plant.command_targets(message.name, message.position, stamp or plant.now)
        except ValueError as error:
            self._complain(f"refused joint targets: {error}")
        else:
            self._answered |= stamp in (0, published)

    def _take_push(self, message: WrenchStamped) -> None:
        robot, frame = self.plant.robot, message.header.frame_id
        try:
            wrench = np.reshape(messages.read_wrench("push", message.wrench), (2, 3))
            if frame not in ("", messages.WORLD_FRAME, robot.pelvis):
                raise ValueError(f"its frame_id must be {messages.WORLD_FRAME} or {robot.pelvis}")
        except ValueError as error:
            self._complain(f"refused a push: {error}")
            return
        if frame == robot.pelvis:
            wrench = wrench @ self.plant.links.rotation[0].T
        load = Load(robot.pelvis, np.array(robot.links[0].push_point), *wrench)
        self.plant.push(load, self.settings.push_duration)

    def _take_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._reset_wanted = response.success = True
        return response

    def _complain(self, message: str) -> None:
        self._complaint, self._complained_at = message, time.monotonic()

    def _report(self, waiting: bool = False) -> None:
        topic = self._targets.topic_name
        if self._targets.get_publisher_count() > 1:
            self.health.report(ERROR, f"{topic} has a second publisher. Stop one of them")
        elif time.monotonic() - self._complained_at < 1.0:
            self.health.report(WARN, self._complaint)
        elif waiting:
            self.health.report(WARN, f"the physics is waiting for {topic}")
        elif self.plant.timed_out:
            self.health.report(ERROR, f"{topic} has timed out, so the joints are only damped")
        else:
            self.health.report(OK, "running")

    def spin(self) -> None:
        """Run until interrupted."""
        window = ["env", "_ROS_WHEELS_BOOTSTRAP_COMPLETE=1", "gz", "sim", "-g"]
        with child_process(window) if self.settings.gui else contextlib.nullcontext():
            while True:
                self.cycle()
