"""A training run's folder: its checkpoint, settings, progress table, curves and model."""

import csv
import io
from pathlib import Path
from typing import Any

import torch
import yaml
from matplotlib.figure import Figure
from tensorboard.summary import Writer

from push_recovery.errors import UserError
from push_recovery.files import make_folder, write_atomically
from push_recovery.records import parse, record, to_plain
from push_recovery.robot.description import Robot
from push_recovery.training.settings import Settings

FORMAT = 1
Row = dict[str, float]


@record
class Stage:
    """A stretch of a run under one set of settings, along which the schedules run once."""

    settings: Settings
    processes: int
    samples: int = 0
    seconds: float = 0.0


@record
class Run:
    """All that decides a run's weights."""

    robot: Robot
    seed: int
    stages: tuple[Stage, ...]
    extra_rewards: tuple[str, ...] = ()
    """The names of the user's own terms."""
    parent: dict[str, Any] | None = None
    """How the model that it started from was trained."""


class RunFolder:
    """Reads and writes the files of one run."""

    def __init__(self, path: Path) -> None:
        """Name the files. Nothing is touched yet."""
        self.path = path
        self.model = path / "policy.onnx"
        self._checkpoint = path / "checkpoint.pt"
        self._progress = path / "progress.csv"
        self._board: Writer | None = None

    def claim(self) -> None:
        """Make the folder for a new run, unless it holds one."""
        if any(file.exists() for file in (self.model, self._checkpoint, self._progress)):
            raise UserError(f"{self.path} holds a run. Add --resume, or choose another --out")
        make_folder(self.path)

    def load(self) -> tuple[Run, dict[str, Any], list[Row]]:
        """Return the run, the learner's state and the progress so far. No code is executed."""
        if not self._checkpoint.is_file():
            raise UserError(f"{self.path} has no checkpoint to resume. Leave out --resume")
        try:
            saved = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
            version = saved["format"]
        except Exception:  # what torch raises depends on where the file is damaged
            raise UserError(f"{self._checkpoint} is damaged or is not a checkpoint") from None
        if version != FORMAT:
            raise UserError(f"{self._checkpoint} has format {version}. Upgrade push_recovery")
        rows = [dict(zip(saved["columns"], row, strict=True)) for row in saved["rows"].tolist()]
        return parse(Run, saved["run"], self._checkpoint), saved["learner"], rows

    def save(self, run: Run, learner: dict[str, Any], rows: list[Row]) -> None:
        """Write the checkpoint, the settings and the progress table, each whole or not at all."""
        columns = list(rows[0]) if rows else []
        table = torch.tensor([list(row.values()) for row in rows], dtype=torch.float64)
        checkpoint = io.BytesIO()
        saved = {"run": to_plain(run), "learner": learner, "columns": columns, "rows": table}
        torch.save({"format": FORMAT, **saved}, checkpoint)
        write_atomically(self._checkpoint, checkpoint.getvalue())
        settings = yaml.safe_dump(
            to_plain(run.stages[-1].settings), sort_keys=False, default_flow_style=None
        )
        write_atomically(self.path / "settings.yaml", settings)
        text = io.StringIO()
        csv.writer(text).writerows([columns, *([f"{x:.10g}" for x in r.values()] for r in rows)])
        write_atomically(self._progress, text.getvalue())

    def log(self, row: Row) -> None:
        """Send one round's figures to TensorBoard."""
        self._board = self._board or Writer(str(self.path / "tensorboard"))
        for name, value in row.items():
            self._board.add_scalar(name, value, int(row["samples"]))

    def finish(self, rows: list[Row]) -> None:
        """Close TensorBoard's file and draw the curves."""
        if self._board:
            self._board.close()
        figure = Figure(figsize=(10, 3.2), layout="constrained")
        panels = {
            "Push level (N·s)": ["weakest_level", "mean_level"],
            "Reward per step": ["reward"],
            "Share of episodes": ["fall_share"],
        }
        minutes = [row["seconds"] / 60 for row in rows]
        for axes, (title, columns) in zip(figure.subplots(1, 3), panels.items(), strict=True):
            for column in columns:
                axes.plot(minutes, [row[column] for row in rows], label=column, linewidth=1)
            axes.set(title=title, xlabel="minutes", ylim=(0, None))
            axes.legend()
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
        write_atomically(self.path / "progress.png", picture.getvalue())
