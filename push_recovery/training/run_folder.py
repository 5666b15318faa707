"""A training run's folder: its checkpoint, settings, progress table, curves and model."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from push_recovery.errors import UserError
from push_recovery.formats import FORMATS, RELEASE, migrate, parse_stored
from push_recovery.outputs import Kind, Output, check_replaceable, locked_folder, write_atomically
from push_recovery.records import to_plain
from push_recovery.training import progress
from push_recovery.training.progress import Row
from push_recovery.training.run import Run
from push_recovery.training.settings_file import changed_by, settings_yaml


@dataclass(frozen=True)
class Checkpoint:
    """All that a run needs to go on."""

    run: Run
    learner: dict[str, Any]
    """From `Learner.state`."""
    rows: list[Row]


class RunFolder:
    """Reads and writes the files of one run."""

    def __init__(self, path: Path) -> None:
        """Name the files. Nothing is touched yet."""
        self.path = path
        self.model = path / "policy.onnx"
        self.tensorboard = path / "tensorboard"
        self._checkpoint = path / "checkpoint.pt"
        self._settings = path / "settings.yaml"
        self._table, self._curves = path / "progress.csv", path / "progress.png"

    @contextmanager
    def claimed(self, resume: bool) -> Iterator[None]:
        """Have the folder to oneself. Unless its run is resumed, it must not hold one."""
        if resume:
            self._require_checkpoint()
        with locked_folder(self.path, f"another `train` is running in {self.path}"):
            ours = (self.model, self._checkpoint, self._table, self._curves)
            if not resume and any(file.exists() for file in ours):
                raise UserError(f"{self.path} holds a run. Add --resume, or choose another --out")
            for file in ours:
                check_replaceable(file)
            Output(self.model, Kind.MODEL)
            yield

    def _require_checkpoint(self) -> None:
        if not self._checkpoint.is_file():
            raise UserError(f"{self.path} has no checkpoint to resume. Leave out --resume")

    def load(self) -> Checkpoint:
        """Read the checkpoint. No code in it is executed."""
        self._require_checkpoint()
        damaged = UserError(f"{self._checkpoint} is damaged or is not a checkpoint")
        try:
            saved = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        except Exception:  # what torch raises depends on where the file is damaged
            raise damaged from None
        match migrate("checkpoint", saved, self._checkpoint):
            case {
                "run": run,
                "learner": learner,
                "columns": names,
                "rows": torch.Tensor() as table,
            }:
                run = parse_stored(Run, run, self._checkpoint, saved.get("release"))
                rows = [dict(zip(names, row, strict=True)) for row in table.tolist()]
                return Checkpoint(run, learner, rows)
        raise damaged

    def save(self, checkpoint: Checkpoint) -> None:
        """Write the checkpoint and the progress table, each whole or not at all."""
        names = progress.columns(checkpoint.rows)
        table = [[row.get(name, math.nan) for name in names] for row in checkpoint.rows]
        saved = {
            "format": FORMATS["checkpoint"],
            "release": RELEASE,
            "run": to_plain(checkpoint.run),
            "learner": checkpoint.learner,
            "columns": names,
            "rows": torch.tensor(table, dtype=torch.float64),
        }
        content = io.BytesIO()
        torch.save(saved, content)
        write_atomically(self._checkpoint, content.getvalue())
        write_atomically(self._table, progress.table(checkpoint.rows))

    def save_settings(self, run: Run, config: Path | None) -> None:
        """Write the last stage's settings, unless the file there holds the user's own work."""
        if self._settings.exists():
            if config and self._settings.samefile(config):
                return
            stages = [stage.settings for stage in run.stages]
            described = changed_by(self._settings, run.settings)
            if described == run.settings:
                return
            if described not in stages or b"#" in self._settings.read_bytes():
                raise UserError(
                    f"{self._settings} has changes of yours that this run would replace. "
                    "Give it as --config, or move it"
                )
        write_atomically(self._settings, settings_yaml(run.settings))

    def save_curves(self, rows: list[Row]) -> None:
        """Draw the run's progress."""
        write_atomically(self._curves, progress.curves(rows))
