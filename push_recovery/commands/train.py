"""`push-recovery train`."""

import os
from pathlib import Path
from typing import Any, Literal

from push_recovery.training.settings_file import load_settings
from push_recovery.training.train import train


def run(
    out: Path,
    robot: str | None,
    preset: Literal["paper"] | None,
    **options: Any,
) -> None:
    """Train, and say what to do next."""
    settings = load_settings(preset=preset) if preset else None
    if preset and not (options["resume"] or options["start_from"]):
        robot = robot or f"valkyrie_{preset}"
    try:
        model = train(out, robot, settings=settings, **options)
    except KeyboardInterrupt:
        print(f"Stopped. Add --resume to go on from the checkpoint in {out}")
        raise
    if os.environ.get("RANK", "0") == "0":
        print(f"Wrote {model}. Rate it with: push-recovery evaluate {model}")
