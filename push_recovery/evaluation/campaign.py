"""Many trials of one subject: on every core, kept as they finish, and shown rung by rung."""

import secrets
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from push_recovery.errors import UserError
from push_recovery.evaluation.journal import Journal
from push_recovery.evaluation.results import MAX_TRIALS, Conditions, Trial, TrialSpec
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.summary import rung_line
from push_recovery.evaluation.trial import Recording
from push_recovery.evaluation.workers import Workers
from push_recovery.records import parse

MotionWriter = Callable[[Recording, Path], None]


def check_request(impulses: Sequence[float], trials: int) -> None:
    """Refuse impulses and numbers of trials that are out of range."""
    if not 1 <= trials <= MAX_TRIALS:
        raise UserError(f"the trials a sector must be from 1 to {MAX_TRIALS}, not {trials}")
    for impulse in impulses:
        parse(TrialSpec, {"impulse": impulse, "sector": 0, "number": 0}, "cannot evaluate")


@dataclass(frozen=True)
class Campaign:
    """Made by `open_campaign`."""

    workers: Workers
    journal: Journal
    write_motion: MotionWriter | None

    def run(self, specs: list[TrialSpec], bar: tqdm) -> list[Trial]:
        """Return these trials, running those that the journal does not have."""
        journal = self.journal
        left = [spec for spec in specs if spec.key not in journal.trials]
        bar.update(len(specs) - len(left))
        for recording in self.workers.run(left, record=bool(self.write_motion)):
            if self.write_motion:
                self.write_motion(recording, journal.file(recording.trial))
            journal.add(recording.trial)
            bar.update()
        return [journal.trials[spec.key] for spec in specs]

    def run_rung(self, specs: list[TrialSpec]) -> list[Trial]:
        """Do the same for trials at one impulse, and print a line on them."""
        with progress_bar(f"{specs[0].impulse:g} N·s", len(specs)) as bar:
            trials = self.run(specs, bar)
        print(rung_line(trials), flush=True)
        return trials


def progress_bar(label: str, trials: int) -> tqdm:
    """Return a bar that shows only on a terminal, and leaves no trace."""
    return tqdm(desc=label, total=trials, leave=False, disable=None)


@contextmanager
def open_campaign(
    subject: Subject,
    conditions: Conditions,
    request: object,
    workers: int | None,
    write_motion: MotionWriter | None = None,
) -> Iterator[Campaign]:
    """Go on from any earlier run of the same `request`. The journal ends only with the block."""
    # An outside controller may have been edited since, so its trials are never taken up again.
    fingerprint = subject.controller.fingerprint
    identity = fingerprint or secrets.token_hex(), request, bool(write_motion)
    with Journal(conditions, identity) as journal:
        if journal.trials:
            print(f"Going on from {len(journal.trials)} finished trials", file=sys.stderr)
        try:
            with Workers(subject, conditions, workers) as pool:
                yield Campaign(pool, journal, write_motion)
        except (KeyboardInterrupt, UserError):
            if fingerprint and (kept := len(journal.trials)):
                print(f"{kept} trials are kept: run it again to go on", file=sys.stderr)
            else:
                journal.discard()
            raise
        journal.discard()
