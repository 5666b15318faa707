"""One self-contained HTML page on any number of evaluations."""

import base64
import itertools
import string
import sys
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path

import jinja2

from push_recovery.errors import UserError
from push_recovery.evaluation import rating, summary
from push_recovery.evaluation.evaluate import replay
from push_recovery.evaluation.results import SECTORS, STRATEGIES, Results, Trial
from push_recovery.files import write_atomically
from push_recovery.policy.model_file import Model
from push_recovery.report import charts, scene

LARGE_GAP = 0.15
MEASURES = {
    "steps": ("steps", None),
    "travel (m)": ("travel_m", None),
    "settling time (s)": ("settle_s", None),
    "peak torque ÷ limit": ("peak_torque_ratio", 1.0),
    "peak speed ÷ limit": ("peak_speed_ratio", 1.0),
}


def write_report(evaluations: Sequence[Results], path: Path) -> None:
    """Write the page. The charts compare the nominal evaluations, or all if none is nominal."""
    shown = [each for each in evaluations if each.scenario == "nominal"] or evaluations
    if len(shown) > len(string.ascii_uppercase):
        raise UserError(f"a report compares at most {len(string.ascii_uppercase)} evaluations")
    series = dict(zip(string.ascii_uppercase, shown, strict=False))
    rated = {label: each for label, each in series.items() if each.sector_limits}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("push_recovery", "report"), autoescape=True
    )
    environment.filters["embedded"] = lambda content, kind: (
        f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    )
    page = environment.get_template("page.html.jinja").render(
        series=series,
        scenarios=[each for each in evaluations if each.scenario != "nominal"],
        gaps=list(simulator_gaps(evaluations)),
        large_gap=LARGE_GAP,
        envelope=charts.envelope(rated) if rated else None,
        success=charts.success(series),
        measures={
            name: charts.against_impulse(series, name, attrgetter(field), limit)
            for name, (field, limit) in MEASURES.items()
        },
        strategy_maps={k: charts.strategy_map(each) for k, each in series.items() if each.analysis},
        strategy_shares={
            k: charts.strategy_shares(each) for k, each in series.items() if each.analysis
        },
        strategies=STRATEGIES,
        examples=list(_examples(series)),
        sectors=SECTORS,
        colour=charts.colour,
        rating=rating,
        summary=summary,
    )
    write_atomically(path, page)


def simulator_gaps(evaluations: Sequence[Results]) -> Iterator[tuple[Results, Results, float]]:
    """Yield each model's ratings in Gazebo and MuJoCo, and their gap as a share of Gazebo's."""
    for gazebo, mujoco in itertools.permutations(evaluations, 2):
        same = (gazebo.weights, gazebo.scenario) == (mujoco.weights, mujoco.scenario)
        if not same or (gazebo.simulator, mujoco.simulator) != ("gazebo", "mujoco"):
            continue
        if gazebo.rating is not None and mujoco.rating is not None:
            gap = abs(mujoco.rating - gazebo.rating) / (gazebo.rating or mujoco.rating or 1.0)
            yield gazebo, mujoco, gap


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


def _examples(series: charts.Series) -> Iterator[dict[str, object]]:
    """Yield the replayed trials, or why there are none: the page is worth having without them."""
    for label, results in series.items():
        chosen = chosen_trials(results)
        print(f"Replaying and drawing {len(chosen)} trials of {results.model}", file=sys.stderr)
        try:
            model = Model(results.model)
            recordings = replay(results, list(chosen.values()), model)
        except UserError as error:
            yield {"label": label, "problem": str(error)}
            continue
        for (title, trial), recording in zip(chosen.items(), recordings, strict=True):
            yield {
                "label": label,
                "title": title,
                "index": results.trials.index(trial),
                "trial": recording.trial,
                "differs": recording.trial.outcome != trial.outcome,
                "footprints": charts.footprints(model.robot, recording),
                "animation": scene.animation(model.robot, recording),
            }
