"""`push-recovery replay`."""

import dataclasses
from pathlib import Path

from push_recovery.errors import UserError
from push_recovery.evaluation.replay import model_of, replay, simulated_robot
from push_recovery.evaluation.results import read_results
from push_recovery.evaluation.summary import trial_line
from push_recovery.outputs import Kind, Output
from push_recovery.policy.model_file import Model
from push_recovery.report.scene import animation, comparison


def run(
    results: Path, trial: int, gif: Path | None, model: str | None, guard: str | None, compare: bool
) -> None:
    """Run one trial again, and say whether it came out as recorded."""
    evaluation = read_results(results)
    recorded = evaluation.trial(trial)
    if (guard or compare) and not evaluation.guard:
        raise UserError("--guard and --compare are for results from `evaluate --guard`")
    loaded = model_of(evaluation, model)
    output = Output(gif, Kind.GIF, others=[results, loaded.path]) if gif else None
    (recording,) = replay(evaluation, [recorded], loaded, Model(guard) if guard else None)
    print(trial_line(recording.trial))
    fields = {key: value for key, value in vars(recorded).items() if value is not None}
    if not fields.items() - {("strategy", recorded.strategy)} <= vars(recording.trial).items():
        print(f"That is not exactly what was recorded ({evaluation.provenance}):")
        print(trial_line(recorded))
    robot, shown = simulated_robot(evaluation, loaded), {}
    if compare:
        (alone,) = replay(dataclasses.replace(evaluation, guard=None), [recorded], loaded)
        print(f"Without the guard, {trial_line(alone.trial)}")
        pair = {"Alone": alone, "Guarded": recording}
        shown = {f"{k}, {recorded.impulse:g} N·s: {v.trial.outcome}": v for k, v in pair.items()}
    if output:
        output.write(
            comparison(robot, shown, (340, 300), lead=1.5) if shown else animation(robot, recording)
        )
        print(f"Wrote {gif}")
