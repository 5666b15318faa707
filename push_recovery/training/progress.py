"""Showing a run's metrics: on the terminal, in TensorBoard, as a table and as curves."""

import csv
import io
import time
from contextlib import ExitStack
from pathlib import Path

from matplotlib.figure import Figure
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter
from tqdm import tqdm

from push_recovery.errors import UserError
from push_recovery.outputs import make_folder

Row = dict[str, float]
"""One iteration's metrics."""

LAYOUT = "{percentage:3.0f}%|{bar:20}| {elapsed} done, {remaining} left{postfix}"
PANELS = {
    "Push level (N·s)": ["weakest_level", "mean_level"],
    "Reward per step": ["reward"],
    "Share of episodes": ["fall_share"],
}


class LiveProgress(ExitStack):
    """The progress bar, and TensorBoard's file."""

    def __init__(self, tensorboard: Path) -> None:
        """Open both. TensorBoard's own writer is a thread, whose errors would reach nobody."""
        super().__init__()
        make_folder(tensorboard)
        self._path = tensorboard / f"events.out.tfevents.{time.time_ns()}"
        self._events = RecordWriter(self.enter_context(self._path.open("xb", buffering=0)))
        self._bar = self.enter_context(
            tqdm(total=1.0, bar_format=LAYOUT, mininterval=2, smoothing=0)
        )

    def show(self, row: Row, done: float) -> None:
        """Add an iteration, after which the share `done` of the run is over."""
        event = Event(wall_time=time.time(), step=int(row["samples"]))
        for name, value in row.items():
            event.summary.value.add(tag=name, simple_value=value)
        try:
            self._events.write(event.SerializeToString())
        except OSError as error:
            raise UserError(f"cannot write {self._path}: {error.strerror}") from None
        level = f"pushes of {row['mean_level']:.0f} N·s, reward {row['reward']:.2f}"
        self._bar.set_postfix_str(f"{row['samples'] / 1e6:.2f}M samples, {level}", refresh=False)
        self._bar.update(done - self._bar.n)


def table(rows: list[Row]) -> str:
    """Return the rows as CSV."""
    text = io.StringIO()
    writer = csv.DictWriter(text, columns(rows))
    writer.writeheader()
    writer.writerows({name: f"{value:.10g}" for name, value in row.items()} for row in rows)
    return text.getvalue()


def columns(rows: list[Row]) -> list[str]:
    """Return the names of all metrics. A run that a later release resumed may have gained some."""
    return list(dict.fromkeys(name for row in rows for name in row))


def curves(rows: list[Row]) -> bytes:
    """Return the main metrics as a PNG."""
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    minutes = [row["seconds"] / 60 for row in rows]
    for axes, (title, names) in zip(figure.subplots(1, 3), PANELS.items(), strict=True):
        for name in names:
            axes.plot(minutes, [row[name] for row in rows], label=name, linewidth=1)
        axes.set(title=title, xlabel="minutes", ylim=(0, None))
        axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
