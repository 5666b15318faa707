"""How long a run may go on, and how far along it is."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from push_recovery.errors import UserError
from push_recovery.training import distributed
from push_recovery.training.recipe import Position
from push_recovery.training.run import Run


class Budget:
    """Limits on the whole run, with any part before a resume. All ranks see it alike."""

    def __init__(
        self, run: Run, minutes: float, samples: float, interrupt: threading.Event
    ) -> None:
        """Start the clock. Setting `interrupt` in any rank ends the run in all."""
        if 60 * minutes <= run.seconds or samples <= run.samples:
            raise UserError(
                f"the run already has {run.seconds / 60:.1f} minutes and {run.samples} samples. "
                "Limits count the whole run: raise them"
            )
        self.run, self._interrupt, self._interrupted = run, interrupt, False
        stage = run.stages[-1]
        self._stage_seconds = 60 * minutes - (run.seconds - stage.seconds)
        self._stage_samples = samples - (run.samples - stage.samples)
        self._last_tick = time.monotonic()

    def spend(self, samples: int) -> None:
        """Count an iteration's samples and time."""
        before, self._last_tick = self._last_tick, time.monotonic()
        own = [self._last_tick - before, self._interrupt.is_set()]
        seconds, interrupted = distributed.mean(torch.tensor(own, dtype=torch.float64)).tolist()
        self.run, self._interrupted = self.run.advanced(samples, seconds), interrupted > 0

    @property
    def used(self) -> float:
        """The share of the last stage that is done, by the nearer limit."""
        stage = self.run.stages[-1]
        return min(
            1.0, max(stage.seconds / self._stage_seconds, stage.samples / self._stage_samples)
        )

    @property
    def position(self) -> Position:
        """Where the schedules stand. With a limit on samples, the clock changes no weight."""
        samples = self.run.stages[-1].samples
        progress = self.used if math.isinf(self._stage_samples) else samples / self._stage_samples
        return Position(progress, samples, self.run.inherited_samples + self.run.samples - samples)

    @property
    def over(self) -> bool:
        """Whether to stop."""
        return self.used >= 1 or self._interrupted


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag until the block ends, so that no update is cut in two."""
    interrupted = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM)
    in_main = threading.current_thread() is threading.main_thread()
    before = {n: signal.signal(n, lambda *_: interrupted.set()) for n in numbers if in_main}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if interrupted.is_set():
        raise KeyboardInterrupt
