"""Trials on every core. Each worker is a process with a simulator and a ROS graph of its own."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from multiprocessing.connection import Connection, Pipe, wait

from push_recovery.errors import UserError, exit_status, missing_module
from push_recovery.evaluation.results import Conditions, TrialSpec
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.trial import Recording
from push_recovery.processes import child_process, python_command

TRIAL_SECONDS = 300.0
"""A trial takes a few seconds. A worker that is silent for this long has hung."""


class Workers(ExitStack):
    """A pool in which a crash or a hang is an error.

    The standard pools cannot end a hung worker, and run the caller's own script again in each.
    """

    def __init__(self, subject: Subject, conditions: Conditions, limit: int | None = None) -> None:
        """Allow up to `limit` workers, or one a core. They start when there is work for them."""
        super().__init__()
        self._cores = sorted(os.sched_getaffinity(0))
        self._task, self._limit = (subject, conditions), limit or len(self._cores)
        self._connections: list[Connection] = []

    def _start_worker(self) -> None:
        ours, theirs = Pipe()
        self.enter_context(ours)
        with theirs:
            command = python_command(__name__, str(theirs.fileno()))
            process = self.enter_context(child_process(command, [theirs.fileno()]))
        if self._limit == len(self._cores):
            # A worker and its nodes take turns, and waking each other across cores is slow.
            os.sched_setaffinity(process.pid, {self._cores[len(self._connections)]})
        ours.send(self._task)
        self._connections.append(ours)

    def run(self, specs: Sequence[TrialSpec], record: bool = False) -> Iterator[Recording]:
        """Yield the trials as they finish."""
        while len(self._connections) < min(self._limit, len(specs)):
            self._start_worker()
        waiting, deadlines = deque(specs), dict[Connection, float]()
        while waiting or deadlines:
            try:
                for connection in self._connections:
                    if waiting and connection not in deadlines:
                        connection.send((waiting.popleft(), record))
                        deadlines[connection] = time.monotonic() + TRIAL_SECONDS
                ready = wait(list(deadlines), max(0.0, min(deadlines.values()) - time.monotonic()))
                answers = {each: each.recv() for each in deadlines if each in ready}
            except (EOFError, ConnectionError):
                raise UserError("a simulation worker crashed") from None
            for connection, answer in answers.items():
                if isinstance(answer, UserError):
                    raise answer
                del deadlines[connection]
                yield answer
            if any(deadline < time.monotonic() for deadline in deadlines.values()):
                raise UserError(f"a simulation worker hung for {TRIAL_SECONDS:g} s")


def _serve(connection: Connection) -> None:
    """Be a worker: take the subject, then run trials. The parent reports any error, once."""
    try:
        from push_recovery.evaluation.runner import open_runner  # only workers load ROS

        with open_runner(*connection.recv()) as runner:
            while True:
                connection.send(runner.run(*connection.recv()))
    except (UserError, ModuleNotFoundError) as error:
        connection.send(missing_module(error) if isinstance(error, ImportError) else error)
        signal.pause()
    except (EOFError, ConnectionError):
        pass  # the parent has gone


if __name__ == "__main__":
    exit_status(lambda: _serve(Connection(int(sys.argv[1]))))
