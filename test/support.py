"""Helpers for running the product as users do, and a closed loop without ROS."""

import csv
import dataclasses
import subprocess
import sys
import time

import numpy as np
import psutil

from push_recovery.evaluation.scenarios import scenario_named
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.workers import Workers
from push_recovery.simulation.closed_loop import ClosedLoop
from push_recovery.training.settings import Learning, Settings

TINY = Settings(learning=Learning(environments=32, rollout_steps=8))
COMMAND = [sys.executable, "-m", "push_recovery.cli"]


def progress(folder):
    with (folder / "progress.csv").open() as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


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


def twice(value):
    """Return a state as a batch of two."""
    if dataclasses.is_dataclass(value):
        return type(value)(*map(twice, vars(value).values()))
    return np.array([value] * 2)


def loop_in(model, simulator="mujoco", scenario="nominal"):
    """Return a closed loop under one of the protocol's scenarios."""
    chosen = scenario_named(scenario)
    return ClosedLoop(model, simulator, chosen.perturbation, chosen.sensors)


def workers_for(model, limit=None, **conditions):
    subject = Subject.of(model)
    return Workers(subject, subject.conditions(**conditions), limit)
