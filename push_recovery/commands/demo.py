"""`push-recovery demo`."""

from pathlib import Path

from push_recovery.evaluation import rating
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.summary import trial_line
from push_recovery.evaluation.workers import Workers
from push_recovery.outputs import Kind, Output
from push_recovery.policy.model_file import Model
from push_recovery.report.scene import filmstrip

RUNG = 6
SIDES = (0, 2, 4, 6)  # the sectors forward, left, back and right


def run(model: str, simulator: str, impulse: float | None, picture: Path) -> int:
    """Run four of the protocol's trials. Fail unless the robot recovers from them all."""
    loaded = Model(model)
    subject = Subject.of(loaded)
    conditions = subject.conditions(simulator)
    output = Output(picture, Kind.PNG, others=[loaded.path])
    impulse = rating.rung(conditions.mass_kg, RUNG) if impulse is None else impulse
    print(f"Pushing {conditions.robot} from four sides in {simulator}", flush=True)
    recordings = []
    with Workers(subject, conditions) as workers:
        for recording in workers.run(rating.rung_specs(impulse, 1, SIDES), record=True):
            print(" ", trial_line(recording.trial), flush=True)
            recordings.append(recording)
    recordings.sort(key=lambda recording: recording.trial.key)
    output.write(filmstrip(loaded.robot, recordings))
    print(f"Wrote {picture}")
    return any(recording.trial.outcome != "recovered" for recording in recordings)
