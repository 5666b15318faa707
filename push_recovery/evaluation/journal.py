"""The finished trials of a running evaluation, so that it can go on if it is cut short."""

import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from push_recovery.errors import UserError
from push_recovery.evaluation.results import Conditions, Ticket, Trial
from push_recovery.records import parse, to_plain


class Journal:
    """One line for each trial, in a cache folder named after the model and the conditions."""

    def __init__(
        self,
        model_content: bytes,
        conditions: Conditions,
        impulses: Sequence[float],
        with_files: bool = False,
    ) -> None:
        """Read what an earlier run of the same evaluation has left. Others keep their own.

        `with_files`, a trial counts as finished only if its `file` is there too.
        """
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "push_recovery"
        request = to_plain(conditions) | {"model": None}, sorted(impulses), with_files
        identity = model_content + json.dumps(request).encode()
        self.path = cache / hashlib.sha256(identity).hexdigest()[:16] / "trials.jsonl"
        self.trials: dict[tuple[float, int, int], Trial] = {}
        self._append("")
        for line in self.path.read_bytes().splitlines():
            try:
                trial = parse(Trial, json.loads(line), self.path)
            except (ValueError, UserError):
                continue  # cut off by a kill or a full disk, so that trial is run again
            if not with_files or self.file(trial).exists():
                self.trials[trial.key] = trial

    def file(self, ticket: Ticket) -> Path:
        """Return where more may be kept of a trial."""
        return self.path.with_name("_".join(map(str, ticket.key)))

    def add(self, trial: Trial) -> None:
        """Keep a trial."""
        self.trials[trial.key] = trial
        self._append("\n" + json.dumps(to_plain(trial)))

    def _append(self, text: str) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a") as file:
                file.write(text)
        except OSError as error:
            raise UserError(
                f"cannot keep finished trials in {self.path.parent}: {error.strerror}. "
                "Set XDG_CACHE_HOME to a writable folder"
            ) from None

    def discard(self) -> None:
        """Delete it all, once the results are safe."""
        shutil.rmtree(self.path.parent, ignore_errors=True)
