"""The finished trials of a running evaluation, so that it can go on if it is cut short."""

import hashlib
import json
import shutil
from contextlib import ExitStack
from pathlib import Path

import push_recovery
from push_recovery.errors import UserError
from push_recovery.evaluation.results import Conditions, Trial, TrialSpec
from push_recovery.files import cache_folder
from push_recovery.outputs import locked_folder, write_atomically
from push_recovery.records import parse, to_plain


def source_digest() -> str:
    """Return a digest of this package's code, which can change while the release stays."""
    paths = sorted(Path(push_recovery.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


class Journal(ExitStack):
    """One line for each trial, in a locked cache folder named after all that decides them."""

    def __init__(self, conditions: Conditions, request: object) -> None:
        """Read what an earlier run has left. `request` is plain data on all else that was asked."""
        super().__init__()
        cache = cache_folder()
        about = to_plain(conditions) | {"model": None, "code": source_digest(), "request": request}
        identity = json.dumps(about, indent=1)
        self.folder = cache / hashlib.sha256(identity.encode()).hexdigest()[:16]
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                f"cannot keep finished trials in {self.folder}: {error.strerror}. "
                "Set XDG_CACHE_HOME to a writable folder"
            ) from None
        refusal = "the same evaluation is already running. Wait for it, or give another --seed"
        self.enter_context(locked_folder(self.folder, refusal))
        write_atomically(self.folder / "conditions.json", identity)
        self._lines = self.enter_context((self.folder / "trials.jsonl").open("a+b", buffering=0))
        self._lines.seek(0)
        self.trials: dict[tuple[float, int, int], Trial] = {}
        for line in self._lines.read().splitlines():
            try:
                trial = parse(Trial, json.loads(line), self.folder)
            except (ValueError, UserError):
                continue  # cut off by a kill or a full disk, so that trial is run again
            self.trials[trial.key] = trial

    def file(self, spec: TrialSpec) -> Path:
        """Return where more may be kept of a trial. Write it before the trial is added."""
        return self.folder / "_".join(map(str, spec.key))

    def add(self, trial: Trial) -> None:
        """Keep a trial."""
        try:
            self._lines.write(b"\n" + json.dumps(to_plain(trial)).encode())
        except OSError as error:
            raise UserError(f"cannot keep trials in {self.folder}: {error.strerror}") from None
        self.trials[trial.key] = trial

    def discard(self) -> None:
        """Delete it all, once the results are safe."""
        shutil.rmtree(self.folder, ignore_errors=True)
