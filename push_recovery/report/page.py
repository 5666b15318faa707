"""One self-contained HTML page on any number of evaluations."""

import base64
import itertools
import string
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

import jinja2

from push_recovery.errors import UserError
from push_recovery.evaluation import rating, summary
from push_recovery.evaluation.results import SECTORS, STRATEGIES, Results
from push_recovery.report import charts, scene
from push_recovery.report.examples import Example

LARGE_GAP = 0.15
MEASURES = {
    "steps": ("steps", None),
    "travel (m)": ("travel_m", None),
    "settling time (s)": ("settle_s", None),
    "peak torque ÷ limit": ("peak_torque_ratio", 1.0),
    "peak speed ÷ limit": ("peak_speed_ratio", 1.0),
}


def charted(evaluations: Sequence[Results]) -> charts.Series:
    """Return by letter those that the charts compare: the nominal ones, or all if none is."""
    shown = [each for each in evaluations if each.scenario == "nominal"] or evaluations
    if len(shown) > len(string.ascii_uppercase):
        raise UserError(f"a report compares at most {len(string.ascii_uppercase)} evaluations")
    return dict(zip(string.ascii_uppercase, shown, strict=False))


def render_page(evaluations: Sequence[Results], examples: Mapping[str, list[Example] | str]) -> str:
    """Return the page. `examples` has, by letter, the replayed trials or why there are none."""
    series = charted(evaluations)
    rated = {label: each for label, each in series.items() if each.sector_limits}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("push_recovery", "report"), autoescape=True
    )
    environment.filters["embedded"] = lambda content, kind: (
        f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    )
    return environment.get_template("page.html.jinja").render(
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
        examples=examples,
        animation=scene.animation,
        footprints=charts.footprints,
        mismatches=mismatches(evaluations),
        sectors=SECTORS,
        colour=charts.colour,
        rating=rating,
        summary=summary,
    )


def mismatches(evaluations: Sequence[Results]) -> list[str]:
    """Return the ways in which these evaluations were not measured alike."""
    found: set[str] = set()
    for first, second in itertools.combinations(evaluations, 2):
        differences = set(first.provenance.differences(second.provenance))
        if first.simulator != second.simulator:
            differences.discard("engine")
        if first.weights != second.weights:
            differences.discard("robot_digest")
        found |= differences
    return sorted(name.removesuffix("_digest") for name in found)


def simulator_gaps(evaluations: Sequence[Results]) -> Iterator[tuple[Results, Results, float]]:
    """Yield each model's ratings in Gazebo and MuJoCo, and their gap as a share of Gazebo's."""
    for gazebo, mujoco in itertools.permutations(evaluations, 2):
        same = (gazebo.weights, gazebo.scenario) == (mujoco.weights, mujoco.scenario)
        if not same or (gazebo.simulator, mujoco.simulator) != ("gazebo", "mujoco"):
            continue
        if set(gazebo.provenance.differences(mujoco.provenance)) - {"engine"}:
            continue
        if gazebo.rating is not None and mujoco.rating is not None:
            gap = abs(mujoco.rating - gazebo.rating) / (gazebo.rating or mujoco.rating or 1.0)
            yield gazebo, mujoco, gap
