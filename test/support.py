"""Helpers for running the product as users do, and a closed loop without ROS."""

import subprocess
import sys
import time

import psutil

from push_recovery.evaluation.scenarios import scenario_named
from push_recovery.policy.controller import Controller
from push_recovery.simulation.interface import open_simulator
from push_recovery.simulation.plant import Plant

COMMAND = [sys.executable, "-m", "push_recovery.cli"]


def cli(*arguments, cwd=None):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=240, cwd=cwd
    )


def start_cli(*arguments):
    """Start a command in its own process group, as a terminal does."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)], text=True, start_new_session=True, **pipes
    )


def assert_refused(result, *words):
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    for word in words:
        assert word in result.stderr


def wait_until(condition, step=lambda: time.sleep(0.02), seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        step()
    return result


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def ended(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(gone, processes))


class DirectLoop:
    """The controller wired straight to a plant. `sense` may stand between them."""

    def __init__(self, model, simulator="mujoco", scenario="nominal"):
        chosen = scenario_named(scenario)
        world = chosen.world(model.robot, model.info.state_rate)
        self.plant = Plant(open_simulator(simulator, world), delay=chosen.delay)
        self.controller = Controller(model)

    def reset(self, start, rng):
        self.plant.reset(start)
        self.controller.reset()
        self.controller.enable(ramp=False)

    def sense(self):
        return self.plant.state

    def cycle(self):
        plant, state = self.plant, self.sense()
        measured = dict(zip(plant.robot.joint_names, state.joints.position, strict=True))
        targets = self.controller.update(state, measured)
        plant.command(list(targets), list(targets.values()), plant.now)
        plant.advance(plant.now + plant.world.sensor_steps)
