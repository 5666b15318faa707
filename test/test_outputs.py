"""No command loses a file, or ends in a traceback because it could not write one."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from push_recovery import UserError, train
from push_recovery.outputs import Kind, Output, write_atomically
from push_recovery.training.progress import LiveProgress

from support import assert_refused, cli

STORED = Path(__file__).parent / "stored"
SAMPLES = {
    Kind.MODEL: (STORED / "policy.onnx").read_bytes(),
    Kind.RESULTS: (STORED / "results.json").read_bytes(),
    Kind.ROBOT: (STORED / "robot.yaml").read_bytes(),
    Kind.URDF: (STORED / "robot.reduced.urdf").read_bytes(),
    Kind.REPORT: b'<!doctype html>\n<html lang="en"><title>Push recovery: g1</title>',
    Kind.PNG: b"\x89PNG\r\n",
    Kind.GIF: b"GIF89a",
    "checkpoint": (STORED / "checkpoint.pt").read_bytes(),
    "settings": (STORED / "settings.yaml").read_bytes(),
    "notes": b'{"my": "notes"}',
}
TINY = "learning: {environments: 8, rollout_steps: 4}\n"


def test_an_output_replaces_only_its_own_kind(tmp_path):
    path = tmp_path / "file"
    for kind, (existing, content) in itertools.product(Kind, SAMPLES.items()):
        path.write_bytes(content)
        if kind == existing:
            Output(path, kind).write("new")
            assert path.read_text() == "new"
        else:
            with pytest.raises(UserError, match="it exists, and is not"):
                Output(path, kind)


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    output = Output(tmp_path / "r.json", Kind.RESULTS)
    output.path.write_text("my notes")
    with pytest.raises(UserError, match="it exists"):
        output.write("{}")


@pytest.mark.parametrize(
    "command",
    [
        "evaluate policy.onnx --impulse 8 --json checkpoint.pt",
        "evaluate policy.onnx --impulse 8 --report settings.yaml",
        "evaluate read_only.onnx --store",
        "analyze policy.onnx --json robot.yaml",
        "report --out results.json 0.2.0/results.json",
        "report results.json --out policy.onnx",
        "replay results.json --trial 0 --gif checkpoint.pt",
        "demo --picture policy.onnx",
        "import robot.reduced.urdf --out settings.yaml --force",
        "import robot.reduced.urdf --out robot.yaml --force",
        "import robot.reduced.urdf --out .",
    ],
)
def test_a_command_leaves_every_file_as_it_was(tmp_path, command):
    folder = shutil.copytree(STORED, tmp_path / "files")
    Path(shutil.copy(folder / "policy.onnx", folder / "read_only.onnx")).chmod(0o400)

    def contents():
        return {path: (path.read_bytes(), path.stat().st_mode) for path in folder.glob("*.*[a-z]")}

    before, result = contents(), cli(*command.split(), cwd=folder)
    assert_refused(result)
    assert len(result.stderr.splitlines()) == 1
    assert contents() == before


def test_a_replaced_file_keeps_its_mode(tmp_path):
    path = tmp_path / "private"
    path.touch(0o600)
    write_atomically(path, "new")
    assert path.stat().st_mode & 0o777 == 0o600


def test_training_keeps_the_users_own_settings_file(tmp_path):
    settings, other = tmp_path / "settings.yaml", tmp_path / "other.yaml"
    settings.write_text(f"# my notes\n{TINY}")
    other.write_text("learning: {environments: 16, rollout_steps: 4}")
    with pytest.raises(UserError, match="changes of yours"):
        train(tmp_path, samples=1, config=other)
    train(tmp_path, samples=1, config=settings)
    train(tmp_path, samples=64, resume=True)
    with pytest.raises(UserError, match="changes of yours"):
        train(tmp_path, samples=128, resume=True, config=other)
    assert settings.read_text() == f"# my notes\n{TINY}"


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "checkpoint.pt"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        write_atomically(path, "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_under_tensorboard_is_one_message(tmp_path, monkeypatch):
    with open("/dev/full", "wb", buffering=0) as full:  # noqa: PTH123
        monkeypatch.setattr(Path, "open", lambda *_, **__: full)
        with pytest.raises(UserError, match="No space left"), LiveProgress(tmp_path) as progress:
            progress.show({"samples": 1, "weakest_level": 1, "fall_share": 0}, 0.5)


def test_tensorboard_reads_the_metrics(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    with LiveProgress(tmp_path) as progress:
        progress.show({"samples": 7, "mean_level": 2.5, "reward": 0}, 0.5)
    (event,) = EventAccumulator(str(tmp_path)).Reload().Scalars("mean_level")
    assert (event.step, event.value) == (7, 2.5)


def test_a_push_that_breaks_the_simulation_is_one_message(tmp_path):
    options = "--simulator mujoco --workers 1 --trials 1 --impulse 100000"
    assert_refused(cli("evaluate", *options.split(), cwd=tmp_path), "diverged")
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]
