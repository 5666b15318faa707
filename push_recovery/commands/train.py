"""`push-recovery train`."""

import os
from pathlib import Path
from typing import Any, Literal

from push_recovery.evaluation.diagnosis import CHANGES, MORE, PUSHES, Diagnosis, diagnose
from push_recovery.policy.model_file import Model
from push_recovery.training.settings_file import load_settings
from push_recovery.training.train import train


def run(
    out: Path,
    robot: str | None,
    preset: Literal["paper"] | None,
    **options: Any,
) -> None:
    """Train, and say how strong the policy is and what to do next."""
    settings = load_settings(preset=preset) if preset else None
    if preset and not (options["resume"] or options["start_from"]):
        robot = robot or f"valkyrie_{preset}"
    try:
        model = train(out, robot, settings=settings, **options)
    except KeyboardInterrupt:
        print(f"Stopped. Add --resume to go on from the checkpoint in {out}")
        raise
    if os.environ.get("RANK", "0") == "0":
        print(f"Wrote {model}", flush=True)
        print(describe(diagnose(Model(model))))
        print(f"Rate it in Gazebo with: push-recovery evaluate {model} [--quick]")


def describe(found: Diagnosis | None) -> str:
    """Return the findings as a few lines."""
    if found is None:
        return "It cannot stand yet. Its limit is the training so far: train for longer"
    lines = ["A quick estimate in the trainer's physics, of the push that 9 in 10 survive:"]
    for name, each in (("pelvis", found.pelvis), ("torso", found.torso)):
        interval = f"95% interval {each.low:g} to {each.high:g}"
        lines.append(f"  {name:6}  {each.impulse:g} N·s ({interval}), worst {each.worst_sector}")
    changes = ", ".join(f"{found.falls[name]} with more {name}" for name in CHANGES[1:])
    lines.append(
        f"Of {PUSHES} harder pushes on the pelvis, {found.falls['nothing']} topple it: {changes} "
        f"(each by {MORE - 1:.0%})."
    )
    if found.limit:
        return "\n".join([*lines, f"Its limit is {found.limit}."])
    return "\n".join([*lines, "None of these stands out, so its limit is the training so far."])
