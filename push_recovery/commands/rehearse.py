"""`push-recovery rehearse`."""

from pathlib import Path

from push_recovery.errors import UserError
from push_recovery.outputs import Kind, Output
from push_recovery.policy.model_file import Model
from push_recovery.rehearsal.checklist import StepError
from push_recovery.rehearsal.opening import open_checklist


def run(model: str, simulator: str, gif: Path | None, interface: str) -> None:
    """Run the checklist up to its first failure, and print a line for each step."""
    loaded, failed = Model(model), None
    output = Output(gif, Kind.GIF, others=[loaded.path]) if gif else None
    print(f"Rehearsing the gantry checklist with {model} in {simulator}", flush=True)
    captions: list[str] = []
    with open_checklist(loaded, simulator, interface) as checklist:
        for name, step in checklist.steps.items():
            try:
                line = "skip" if failed else f"pass  {step()}"
            except StepError as error:
                line, failed = f"FAIL  {error}", name
            print(f"  {name:8}{line}", flush=True)
            captions += [name] * (len(checklist.robot.snapshots) - len(captions))
    if output:
        from push_recovery.report.scene import captioned_animation  # plotting is slow to import

        robot = checklist.robot
        output.write(captioned_animation(robot.plant.robot, robot.snapshots, captions))
        print(f"Wrote {gif}")
    if failed:
        raise UserError(f"the step `{failed}` failed. Do not run {model} on a robot")
    print("Every step passed")
