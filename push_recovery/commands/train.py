"""`push-recovery train`."""

import os
from pathlib import Path
from typing import Any

from push_recovery.files import read_yaml
from push_recovery.training.settings import Settings
from push_recovery.training.train import train


def run(out: Path, config: Path | None, **options: Any) -> None:
    """Train, and say what to do next."""
    try:
        model = train(out, settings=read_yaml(config, Settings) if config else None, **options)
    except KeyboardInterrupt:
        print(f"Stopped. Add --resume to go on from the checkpoint in {out}")
        raise
    if os.environ.get("RANK", "0") == "0":
        print(f"Wrote {model}. Rate it with: push-recovery evaluate {model}")
