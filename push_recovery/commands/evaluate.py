"""`push-recovery evaluate`."""

import math
from pathlib import Path
from typing import Any

from push_recovery.errors import RequirementError, UserError
from push_recovery.evaluation import rating
from push_recovery.evaluation.evaluate import evaluate
from push_recovery.evaluation.scenarios import scenario_named
from push_recovery.evaluation.summary import loads_line, survival_line, verdict
from push_recovery.files import DEFAULT_ROBOT
from push_recovery.outputs import Kind, Output
from push_recovery.policy.editing import store_rating
from push_recovery.policy.model_file import Model, StoredRating


def run(
    model: str | None,
    impulse: list[float],
    report: Path | None,
    require: float | None,
    store: bool,
    **options: Any,
) -> int:
    """Evaluate, print the verdict, and write what was asked for."""
    if not (model or options["controller"]):
        model = DEFAULT_ROBOT
    loaded = Model(model) if model else None
    inputs = [loaded.path if loaded else None, options["json"]]
    page = Output(report, Kind.REPORT, others=inputs) if report else None
    if store:
        if not loaded or options["guard"]:
            raise UserError(
                "--store is for a model's own rating: leave out --guard and --controller"
            )
        Output(loaded.path, Kind.MODEL)
    dropped = not scenario_named(options["scenario"]).pushes
    partial = impulse or options["trials"] < rating.TRIALS or dropped or options["quick"]
    if partial and (store or require is not None):
        raise UserError(
            f"--require and --store need every rung, with at least {rating.TRIALS} trials: "
            "leave out --impulse, --trials, --quick and the scenario `drop`"
        )
    needed = math.inf if require is None or store else require
    results = evaluate(loaded, impulse, enough=needed, **options)

    name = model or results.model
    if options["guard"]:
        name += f" guarded by {options['guard']}"
    print(f"In {results.simulator} ({results.scenario}), {name} {verdict(results)}")
    if results.sector_limits:
        print(
            "Each sector holds:", ", ".join(f"{k} {v:g}" for k, v in results.sector_limits.items())
        )
    if any(trial.impulse for trial in results.trials):
        print(survival_line(results))
    for each, trials in rating.by_impulse(results.trials).items() if impulse else ():
        print(f"Median loads at {each:g} N·s: {loads_line(trials)}")
    if store:
        assert loaded and results.rating is not None
        stored = StoredRating(
            results.simulator, results.scenario, results.rating, results.seed, results.provenance
        )
        store_rating(Model(loaded.path), stored, results.weights)
    if page:
        from push_recovery.commands.report import write_report  # plotting is slow to import

        write_report([results], page)
    if require is not None and rating.held(results.mass_kg, results.trials) < require:
        raise RequirementError(f"{name} does not hold the required {require:g} N·s")
    return 0
