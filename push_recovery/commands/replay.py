"""`push-recovery replay`."""

import dataclasses
from pathlib import Path

from push_recovery.errors import UserError
from push_recovery.evaluation.replay import replay
from push_recovery.evaluation.results import read_results
from push_recovery.evaluation.summary import trial_line
from push_recovery.outputs import Kind, Output
from push_recovery.policy.model_file import Model
from push_recovery.report.scene import animation


def run(results: Path, trial: int, gif: Path | None, model: str | None) -> None:
    """Run one trial again, and say whether it came out as recorded."""
    evaluation = read_results(results)
    if not 0 <= trial < len(evaluation.trials):
        raise UserError(f"{results} has the trials 0 to {len(evaluation.trials) - 1}, not {trial}")
    loaded = Model(model or evaluation.model)
    output = Output(gif, Kind.GIF, others=[results, loaded.path]) if gif else None
    recorded = evaluation.trials[trial]
    (recording,) = replay(evaluation, [recorded], loaded)
    print(trial_line(recording.trial))
    if recording.trial != dataclasses.replace(recorded, strategy=None):
        print(f"That is not exactly what was recorded ({evaluation.provenance}):")
        print(trial_line(recorded))
    if output:
        output.write(animation(loaded.robot, recording))
        print(f"Wrote {gif}")
