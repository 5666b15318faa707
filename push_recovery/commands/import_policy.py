"""`push-recovery import-policy`."""

from pathlib import Path

from push_recovery.policy.importer import import_policy


def run(source: Path, robot: str, out: Path, config: Path | None) -> None:
    """Import a policy, and say how it was understood."""
    model = import_policy(source, robot, out, config)
    description, origin = model.info.imported, model.info.training
    assert description
    print(
        f"Wrote {out}, from {origin['imported from']}: {len(description.action_joints)} joints "
        f"of {model.robot.name} at {description.control_rate} Hz"
    )
    print(f"It observes {description.inputs} values: {', '.join(model.info.term_names)}")
    for note in origin["assumed"]:
        print(f"The files do not say, so this assumes {note}")
    scenario = " --scenario hardware,walking" if description.walks else ""
    print(f"Try it with: push-recovery evaluate {out}{scenario} --impulse 0 --trials 1")
