"""Trials on every core. Each worker is a process with a simulator and a ROS graph of its own."""

import multiprocessing
import os
import signal
import time
from collections import deque
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Self

from push_recovery.errors import UserError, exit_status
from push_recovery.evaluation.results import Conditions, Ticket
from push_recovery.evaluation.trial import Recording

TRIAL_SECONDS = 300.0
"""A trial takes a few seconds. A worker that is silent for this long has hung."""


class Workers:
    """A pool in which a crash or a hang is an error. The standard ones cannot end a hung worker."""

    def __init__(self, conditions: Conditions, limit: int | None = None) -> None:
        """Allow up to `limit` workers, or one a core. They start when there is work for them."""
        self._cores = sorted(os.sched_getaffinity(0))
        self._conditions, self._limit = conditions, limit or len(self._cores)
        self._processes: dict[Connection, BaseProcess] = {}

    def __enter__(self) -> Self:
        """Return the pool."""
        return self

    def __exit__(self, *_: object) -> None:
        """End the workers, which end their nodes."""
        for process in self._processes.values():
            process.terminate()
        for connection, process in self._processes.items():
            process.join(8)
            process.kill()
            process.join()
            connection.close()

    def run(self, tickets: Sequence[Ticket], record: bool = False) -> Iterator[Recording]:
        """Yield the trials as they finish."""
        context = multiprocessing.get_context("spawn")
        while len(self._processes) < min(self._limit, len(tickets)):
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(self._conditions, theirs), daemon=True)
            process.start()
            theirs.close()
            if self._limit == len(self._cores) and process.pid:
                # A worker and its nodes take turns, and waking each other across cores is slow.
                os.sched_setaffinity(process.pid, {self._cores[len(self._processes)]})
            self._processes[ours] = process

        waiting, deadlines = deque(tickets), dict[Connection, float]()
        while waiting or deadlines:
            try:
                for connection in self._processes.keys() - deadlines.keys():
                    if waiting:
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


def _work(conditions: Conditions, connection: Connection) -> None:
    """Be a worker. Only the parent hears the terminal's Ctrl-C, and ends its workers in order."""
    os.setsid()

    def serve() -> None:
        from push_recovery.evaluation.rig import open_rig  # only workers load ROS
        from push_recovery.nodes.runtime import end_with_parent

        end_with_parent()
        try:
            with open_rig(conditions) as rig:
                while True:
                    connection.send(rig.run(*connection.recv()))
        except UserError as error:
            connection.send(error)
            signal.pause()
        except (EOFError, ConnectionError):
            pass  # the parent has gone

    exit_status(serve)
