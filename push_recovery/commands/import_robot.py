"""`push-recovery import`."""

from pathlib import Path

from push_recovery.errors import UserError
from push_recovery.importing.importer import NeedsEditingError, import_robot
from push_recovery.outputs import Kind, Output
from push_recovery.report.scene import portrait
from push_recovery.robot.description import Robot


def run(
    source: Path, out: Path, sole: list[float], actuators: Path | None, arg: list[str], force: bool
) -> None:
    """Import a robot, print what was decided, and draw it."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise UserError(f"--out must be a .yaml file, not {out}")
    picture = out.with_suffix(".png")
    for path in (out, out.with_suffix(".reduced.urdf"), picture):
        if path.exists() and not force:
            raise UserError(f"{path} exists, and may hold your changes. Add --force to replace it")
    if len(sole) not in (0, 2, 3, 4):
        raise UserError("--sole takes LENGTH WIDTH [DEPTH [FORWARD]]")
    arguments = {name: value for name, _, value in (each.partition(":=") for each in arg)}
    drawing = Output(picture, Kind.PNG, others=[source, actuators])
    try:
        robot, notes = import_robot(source, out, sole, arguments, actuators)
    except NeedsEditingError as error:
        _show(error.robot, error.notes, drawing)
        raise
    _show(robot, notes, drawing)
    print(f"Wrote {out}. Look at {picture}, then: push-recovery train {out} --minutes 20 --out DIR")


def _show(robot: Robot, notes: list[str], drawing: Output) -> None:
    drawing.write(portrait(robot))
    long, wide, _ = robot.foot_boxes[0].size
    facts = {
        "Robot": f"{robot.mass:.3f} kg, centre of mass {robot.com_height:.2f} m up",
        "Trunk": f"pelvis {robot.pelvis}, torso {robot.torso}",
        "Feet": f"{' and '.join(robot.feet)}, with soles of {long:.3f} × {wide:.3f} m",
        "Joints": f"{len(robot.joints)} driven, {len(robot.locked)} locked",
    }
    for name, text in [*facts.items(), *(("Note", note) for note in notes)]:
        print(f"{name:8}{text}", flush=True)
