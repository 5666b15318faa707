"""`push-recovery replay`."""

from pathlib import Path

from push_recovery.evaluation.replay import replay, simulated_robot
from push_recovery.evaluation.results import read_results
from push_recovery.evaluation.summary import trial_line
from push_recovery.outputs import Kind, Output
from push_recovery.policy.model_file import Model
from push_recovery.report.scene import animation


def run(results: Path, trial: int, gif: Path | None, model: str | None) -> None:
    """Run one trial again, and say whether it came out as recorded."""
    evaluation = read_results(results)
    recorded = evaluation.trial(trial)
    loaded = Model(model or evaluation.model)
    output = Output(gif, Kind.GIF, others=[results, loaded.path]) if gif else None
    (recording,) = replay(evaluation, [recorded], loaded)
    print(trial_line(recording.trial))
    fields = {key: value for key, value in vars(recorded).items() if value is not None}
    if not fields.items() - {("strategy", recorded.strategy)} <= vars(recording.trial).items():
        print(f"That is not exactly what was recorded ({evaluation.provenance}):")
        print(trial_line(recorded))
    if output:
        output.write(animation(simulated_robot(evaluation, loaded), recording))
        print(f"Wrote {gif}")
