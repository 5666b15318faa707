"""The steps of the checklist. Each returns what it saw, or raises `StepError`."""

import dataclasses
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from push_recovery.control.watchdog import MAX_GAP
from push_recovery.evaluation import rating
from push_recovery.evaluation.judge import REST_SPEED
from push_recovery.evaluation.runner import QUIET, isolate_graph
from push_recovery.evaluation.scenarios import PUSH_SECONDS, scenario_named
from push_recovery.nodes import messages
from push_recovery.nodes.launching import node_command, ros_arguments
from push_recovery.nodes.runtime import ros_context
from push_recovery.policy.model_file import Model
from push_recovery.processes import child_process
from push_recovery.rehearsal.gantry_robot import CLEARANCE, GantryRobot
from push_recovery.robot.geometry import length
from push_recovery.simulation.interface import PHYSICS_RATE, World, open_simulator
from push_recovery.simulation.plant import Plant

CALM = 2.0  # rad/s, of the fastest joint
CALM_SECONDS = 0.5
STOP_SECONDS = 0.35  # the longest gap that is ridden through, and time for the news to arrive
START_SECONDS = 30.0
LOWERING, LIFTING = 0.12, 0.4  # m/s, of the winch
SLACK = 0.2  # of the CoM's height


class StepError(Exception):
    """A step has failed. The text says what was seen."""


def _require(condition: object, failure: str) -> None:
    if not condition:
        raise StepError(failure)


class Checklist:
    """Each step starts where the last one ended."""

    def __init__(self, robot: GantryRobot, start: Callable[[str], subprocess.Popen[bytes]]) -> None:
        """`start` starts a node by its name."""
        self.robot, self._plant, self._start = robot, robot.plant, start
        self._estimator, self._policy = start("state_estimator"), start("policy_node")
        self.steps = {
            "hang": self.hang,
            "enable": self.enable,
            "lower": self.lower,
            "push": self.push,
            "hiccup": self.hiccup,
            "lift": self.lift,
            "unplug": self.unplug,
            "kill": self.kill,
            "stop": self.stop,
        }

    @property
    def status(self) -> str:
        """What the policy node last reported."""
        return self.robot.statuses[-1]

    def _await(self, state: str, seconds: float) -> float:
        """Return how long it took the policy node to report a state."""
        began = self.robot.seconds
        reached = self.robot.run(seconds, lambda: self.status.startswith(state))
        _require(reached, f"after {seconds:g} s it is not `{state}`, but `{self.status}`")
        return self.robot.seconds - began

    @contextmanager
    def _only(self, *states: str) -> Iterator[None]:
        """Require that the policy node reports no other state during the block."""
        first = len(self.robot.statuses)
        yield
        for status in self.robot.statuses[first:]:
            _require(status.startswith(states), f"it became `{status}`")

    def _fastest_since(self, seconds: float) -> float:
        recent = (each for each in self.robot.snapshots if each.seconds >= seconds)
        return max(float(np.abs(each.state.joints.velocity).max()) for each in recent)

    def _enable(self) -> None:
        answer = self.robot.call("enable")
        _require(answer.success, f"`enable` was refused: {answer.message}")

    def _enable_again(self) -> None:
        self.robot.run(
            START_SECONDS, lambda: self.robot.call("enable").success or self.robot.run(0.2)
        )
        self._await("holding", 15)

    def _require_damping(self) -> None:
        """Targets that only damp are exactly the angles that were reported, noise and all."""
        self.robot.run(0.2)
        _require(
            self.robot.targets[-1] in self.robot.reported, "its targets are not the measured angles"
        )

    def hang(self) -> str:
        """Start the nodes on a robot that hangs limp."""
        self._await("waiting to be enabled", START_SECONDS)
        self.robot.run(0.5)
        _require(not self.robot.targets, "it sent targets before it was enabled")
        return "the sensors pass their checks, and nothing is commanded"

    def enable(self) -> str:
        """Enable it in the air, and swing it."""
        with self._only("waiting", "ramping", "holding"):
            self._enable()
            began = self.robot.seconds
            ramp = self._await("holding", 15)
            self._plant.shove(self._plant.robot.pelvis, 0.15 * self._plant.robot.mass, 90, 0.2)
            self.robot.run(1.5)
        fastest = self._fastest_since(began)
        _require(fastest < CALM, f"a joint moved at {fastest:.1f} rad/s")
        return f"it ramps in {ramp:.1f} s and holds when swung, under {fastest:.1f} rad/s"

    def lower(self) -> str:
        """Lower it onto its feet, until the rope is slack."""
        gantry, height = self.robot.gantry, self._plant.robot.com_height
        with self._only("holding", "active"):
            gantry.speed = -LOWERING
            self.robot.run((CLEARANCE + SLACK) * height / LOWERING)
            gantry.speed = 0.0
            self._require_rest()
        return "it takes over once its feet carry it, and stands with the rope slack"

    def _require_rest(self) -> None:
        def resting() -> bool:
            last = self.robot.snapshots[
                -round(0.5 * PHYSICS_RATE / self._plant.world.sensor_steps) :
            ]
            return all(
                each.feet_down.all() and length(each.state.com_velocity) < REST_SPEED
                for each in last
            )

        self.robot.run(0.5)
        _require(self.robot.run(5, resting), "it does not come to rest")
        _require(self.status.startswith("active"), f"it is `{self.status}`")
        _require(not (self.robot.gantry.tension or self._plant.fallen), "it hangs in the rope")

    def push(self) -> str:
        """Push it gently, forward and sideways."""
        impulse = rating.rung_size(self._plant.robot.mass)
        with self._only("active"):
            for direction in (0, 90):
                self._plant.shove(self._plant.robot.pelvis, impulse, direction, PUSH_SECONDS)
                self._require_rest()
        return f"it recovers from {impulse:g} N·s forward and sideways"

    def hiccup(self) -> str:
        """Lose every sensor for a moment."""
        with self._only("active"):
            self.robot.unplugged = {messages.JOINTS, *messages.TYPES}
            self.robot.run(0.8 * MAX_GAP - 1e-6)
            self.robot.unplugged = set()
            self._require_rest()
        return f"it stays up through {0.8 * MAX_GAP:g} s without any sensor"

    def lift(self) -> str:
        """Hoist it while it balances."""
        gantry, height = self.robot.gantry, self._plant.robot.com_height
        with self._only("active", "ramping", "holding"):
            gantry.speed = LIFTING
            self.robot.run((CLEARANCE + SLACK) * height / LIFTING)
            gantry.speed = 0.0
            self._await("holding", 15)
            self.robot.run(2 * CALM_SECONDS)
        off = max(each.seconds for each in self.robot.snapshots if each.feet_down.any())
        _require(off < self.robot.seconds - CALM_SECONDS, "its feet do not leave the floor")
        fastest = self._fastest_since(off + CALM_SECONDS)
        _require(
            fastest < CALM, f"{CALM_SECONDS} s off the floor, a joint moves at {fastest:.1f} rad/s"
        )
        return f"it holds again, under {fastest:.1f} rad/s from {CALM_SECONDS} s off the floor"

    def unplug(self) -> str:
        """Unplug the IMU."""
        self.robot.unplugged = {messages.PELVIS_IMU}
        took = self._await("stopped", STOP_SECONDS)
        self._require_damping()
        answer = self.robot.call("enable")
        _require(not answer.success, "`enable` was accepted without an IMU")
        self.robot.unplugged = set()
        with self._only("stopped"):
            self.robot.run(1.0)
        self._enable_again()
        return f"without its IMU it damps after {took:.2f} s, and stays stopped until it is enabled"

    def kill(self) -> str:
        """Kill the estimator, and then the policy node."""
        self._estimator.kill()
        took = self._await("stopped", STOP_SECONDS)
        self._require_damping()
        self._estimator = self._start("state_estimator")
        self._enable_again()
        self._policy.kill()
        _require(self.robot.run(1.0, lambda: self._plant.timed_out), "targets still come")
        known, self._policy = len(self.robot.targets), self._start("policy_node")
        self._await("waiting to be enabled", START_SECONDS)
        _require(len(self.robot.targets) == known, "a new policy node moves it unasked")
        self._enable_again()
        return f"a killed estimator ends in damping after {took:.2f} s, and a new policy node waits"

    def stop(self) -> str:
        """Stop it by the service, and then by ending the policy node."""
        self.robot.call("stop")
        self._await("stopped", STOP_SECONDS)
        self._require_damping()
        self._enable_again()
        self._policy.terminate()
        self._await("stopped", START_SECONDS)
        self._require_damping()
        return "`stop` and SIGTERM each end in damping"


@contextmanager
def open_checklist(model: Model, simulator: str) -> Iterator[Checklist]:
    """Start the robot as the scenario `hardware` has it, and the nodes with their defaults."""
    namespace = isolate_graph()
    hardware = scenario_named("hardware").perturbation
    hardware = dataclasses.replace(hardware, unwelded=bool(model.robot.unwelded))
    world = World(model.robot, PHYSICS_RATE // model.info.state_rate, hardware)
    arguments = ros_arguments({"model": str(model.path), "use_sim_time": True}, namespace) + QUIET
    with ExitStack() as stack:
        plant = Plant(open_simulator(simulator, world))
        stack.enter_context(ros_context(ros_arguments({}, namespace) + QUIET))
        robot = GantryRobot(plant, np.random.default_rng(0))
        stack.callback(robot.close)
        yield Checklist(
            robot, lambda name: stack.enter_context(child_process(node_command(name, arguments)))
        )
