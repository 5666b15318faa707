"""The real ROS graph for trials: the bridge in this process, the other nodes in their own."""

import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from push_recovery.errors import UserError
from push_recovery.evaluation.results import Conditions, TrialSpec
from push_recovery.evaluation.scenarios import scenario_named
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.trial import Recording, run_trial
from push_recovery.nodes.gazebo_bridge import Bridge
from push_recovery.nodes.launching import ros_arguments
from push_recovery.nodes.runtime import ros_context
from push_recovery.processes import child_process
from push_recovery.simulation.interface import PHYSICS_RATE, Start, World, open_simulator
from push_recovery.simulation.plant import Plant

ANSWER_SECONDS = 60
REAL_TIME_FACTOR, REAL_TIME_ATTEMPTS = 0.98, 8
QUIET = ["--log-level", "fatal", "--disable-external-lib-logs", "--disable-rosout-logs"]


class TrialRunner:
    """Runs trials through the nodes."""

    def __init__(
        self, conditions: Conditions, bridge: Bridge, nodes: dict[str, subprocess.Popen[bytes]]
    ) -> None:
        """Take a running graph from `open_runner`."""
        self._conditions, self._bridge, self._nodes = conditions, bridge, nodes
        self.plant = bridge.plant

    def reset(self, start: Start, rng: np.random.Generator) -> None:
        """Start the plant again, and with it the nodes."""
        self._bridge.reset(start, rng)
        self._started = 0.0

    def cycle(self) -> None:
        """Run one control period. A node that has died or hangs is an error, and no outcome."""
        self._bridge.cycle(self._check_nodes)
        self._check_nodes(0.0)
        self._started = self._started or time.monotonic()

    def _check_nodes(self, waited: float) -> None:
        for name, process in self._nodes.items():
            if process.poll() is not None:
                raise UserError(f"{name} ended with status {process.returncode} during a trial")
        if waited > ANSWER_SECONDS:
            raise UserError(f"the controller has not answered for {ANSWER_SECONDS} s")
        if self.plant.timed_out:  # only in real time: wait for the node, and run the trial again
            self._too_slow = True

    def run(self, spec: TrialSpec, record: bool = False) -> Recording:
        """Run a trial. In real time, run it again if the machine fell behind."""
        for _ in range(REAL_TIME_ATTEMPTS):
            self._too_slow = False
            recording = run_trial(self, self._conditions, spec, record)
            simulated = (self.plant.now - 2 * self.plant.world.sensor_steps) / PHYSICS_RATE
            in_time = simulated >= REAL_TIME_FACTOR * (time.monotonic() - self._started)
            if self._bridge.settings.lockstep or (in_time and not self._too_slow):
                return recording
        raise UserError("this machine does not keep up with real time. Try --workers 1")


def isolate_graph() -> str:
    """Keep this process and its children on loopback, in a ROS domain and a Gazebo of their own.

    Returns a namespace that nothing else uses.
    """
    in_use = os.environ.get("ROS_DOMAIN_ID")
    os.environ.update(
        ROS_DOMAIN_ID=secrets.choice([str(each) for each in range(1, 101) if str(each) != in_use]),
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
        ROS_STATIC_PEERS="",
        GZ_IP="127.0.0.1",
    )
    for shared in ("GZ_PARTITION", "GZ_DISCOVERY_MSG_PORT", "GZ_DISCOVERY_SRV_PORT", "GZ_RELAY"):
        os.environ.pop(shared, None)  # so that the engine chooses its own
    return f"/trials_{secrets.token_hex(6)}"


@contextmanager
def open_runner(subject: Subject, conditions: Conditions) -> Iterator[TrialRunner]:
    """Start the bridge and the subject's programs, in a graph that nothing else can hear."""
    namespace, controller = isolate_graph(), subject.controller
    scenario = scenario_named(conditions.scenario)
    timing = {}
    if scenario.lockstep:
        timing["max_age"] = 0.0
        # The nodes inherit this. Each then wakes once for a whole state, and not for each message.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    commands = {"the controller": controller.command + ros_arguments(timing, namespace)}
    if scenario.sensors != "truth":
        contact = {"contact": "auto" if scenario.sensors == "raw" else "efforts"}
        arguments = ros_arguments(timing | contact, namespace)
        commands["the estimator"] = controller.estimator_command + arguments
    with ExitStack() as stack:
        processes = {
            name: stack.enter_context(child_process(command + QUIET))
            for name, command in commands.items()
        }
        world = World(subject.robot, PHYSICS_RATE // controller.state_rate, scenario.perturbation)
        plant = Plant(open_simulator(conditions.simulator, world))
        parameters = {"lockstep": scenario.lockstep, "sensors": scenario.sensors}
        stack.enter_context(ros_context(ros_arguments(parameters, namespace) + QUIET))
        bridge = Bridge(plant)
        stack.callback(bridge.destroy_node)
        yield TrialRunner(conditions, bridge, processes)
