"""The trials that a report shows: choosing them, and replaying them."""

import sys
from dataclasses import dataclass
from operator import attrgetter

from push_recovery.errors import UserError
from push_recovery.evaluation.replay import model_of, replay, simulated_robot
from push_recovery.evaluation.results import STRATEGIES, Results, Trial
from push_recovery.evaluation.trial import Recording
from push_recovery.robot.description import Robot


@dataclass(frozen=True)
class Example:
    """A replayed trial."""

    title: str
    recorded: Trial
    robot: Robot
    recording: Recording


def chosen_trials(results: Results) -> dict[str, Trial]:
    """Return the trials most worth watching, by title."""
    recovered = [trial for trial in results.trials if trial.outcome == "recovered"]
    failed = [trial for trial in results.trials if trial.outcome != "recovered"]
    chosen = {}
    for strategy in STRATEGIES:
        if using := [trial for trial in recovered if trial.strategy == strategy]:
            chosen[f"The {strategy} strategy"] = using[len(using) * 3 // 4]
    if recovered and not chosen:
        chosen["The hardest push recovered from"] = max(recovered, key=attrgetter("impulse"))
    if failed:
        chosen["The softest push that failed"] = min(failed, key=attrgetter("impulse"))
    return chosen


def replay_examples(results: Results, asked: Trial | None = None) -> list[Example] | str:
    """Return the examples, or why there are none: a report is worth having without them."""
    chosen = ({"The trial asked for": asked} if asked else {}) | chosen_trials(results)
    print(f"Replaying and drawing {len(chosen)} trials of {results.subject}", file=sys.stderr)
    try:
        model = model_of(results)
        recordings = replay(results, list(chosen.values()), model)
    except UserError as error:
        return str(error)
    return [
        Example(title, trial, simulated_robot(results, model), recording)
        for (title, trial), recording in zip(chosen.items(), recordings, strict=True)
    ]
