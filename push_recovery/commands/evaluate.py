"""`push-recovery evaluate`."""

import math
from pathlib import Path
from typing import Any

from push_recovery.errors import UserError
from push_recovery.evaluation import rating
from push_recovery.evaluation.evaluate import evaluate, store_rating
from push_recovery.evaluation.summary import survival_line, verdict
from push_recovery.files import check_writable
from push_recovery.policy.model_file import Model


def run(
    model: str,
    impulse: list[float],
    report: Path | None,
    require: float | None,
    store: bool,
    **options: Any,
) -> int:
    """Evaluate, print the verdict, and write what was asked for."""
    loaded = Model(model)
    path = loaded.path
    if report:
        check_writable(report, keep=[path, options["json"] or path])
    if store:
        check_writable(path)
    partial = impulse or options["trials"] < rating.TRIALS or options["scenario"] == "drop"
    if partial and (store or require is not None):
        raise UserError(
            f"--require and --store need every rung, with at least {rating.TRIALS} trials: "
            "leave out --impulse, --trials and the scenario `drop`"
        )
    needed = math.inf if require is None or store else require
    results = evaluate(loaded, impulse, enough=needed, **options)

    print(f"In {results.simulator} ({results.scenario}), {model} {verdict(results)}")
    if results.sector_limits:
        print(
            "Each sector holds:", ", ".join(f"{k} {v:g}" for k, v in results.sector_limits.items())
        )
    if any(trial.impulse for trial in results.trials):
        print(survival_line(results))
    if store:
        store_rating(results)
    if report:
        from push_recovery.report.page import write_report  # plotting is slow to import

        write_report([results], report)
        print(f"Wrote {report}")
    if require is not None and rating.held(results.mass_kg, results.trials) < require:
        raise UserError(f"{model} does not hold the required {require:g} N·s")
    return 0
