"""One self-contained HTML page on any number of evaluations."""

import base64
import itertools
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter

import jinja2

from push_recovery.errors import UserError
from push_recovery.evaluation import rating, summary
from push_recovery.evaluation.results import SECTORS, STRATEGIES, Results, Trial
from push_recovery.report import charts, joints, scene
from push_recovery.report.examples import Example

LARGE_GAP = 0.15
MEASURES: dict[str, tuple[Callable[[Trial], float | None], float | None]] = {
    # how to read each from a trial, and its limit
    "fastest joint ÷ its speed limit": (attrgetter("peak_speed_ratio"), 1.0),
    "peak force on a foot (weights)": (attrgetter("peak_foot_force"), None),
    "turn (°)": (lambda trial: trial.turn_deg and abs(trial.turn_deg), None),
    "steps": (attrgetter("steps"), None),
    "travel (m)": (attrgetter("travel_m"), None),
    "settling time (s)": (attrgetter("settle_s"), None),
}
ARROWS = "↑↖←↙↓↘→↗"  # the sectors, seen from above with forward at the top


def pelvis_and_torso(evaluations: Sequence[Results]) -> list[tuple[Results, Results]]:
    """Return the pairs of evaluations that differ only in where the push lands."""

    def subject(each: Results) -> tuple[object, ...]:
        others = set(each.scenario.split(",")) - {"nominal", "torso"}
        return each.weights, each.guard, each.simulator, each.provenance, others

    on_torso = [each for each in evaluations if "torso" in each.scenario.split(",")]
    return [
        (pelvis, torso)
        for pelvis, torso in itertools.product(evaluations, on_torso)
        if pelvis not in on_torso and subject(pelvis) == subject(torso)
    ]


def charted(evaluations: Sequence[Results]) -> charts.Series:
    """Return by letter what the charts compare: the first, the nominal ones, and all pairs."""
    paired = [id(each) for pair in pelvis_and_torso(evaluations) for each in pair]
    shown = [each for each in evaluations if each.scenario == "nominal" or id(each) in paired]
    if not shown:
        shown = list(evaluations)
    elif not any(each is evaluations[0] for each in shown):
        shown.insert(0, evaluations[0])
    if len(shown) > len(string.ascii_uppercase):
        raise UserError(f"a report compares at most {len(string.ascii_uppercase)} evaluations")
    return dict(zip(string.ascii_uppercase, shown, strict=False))


def render_page(evaluations: Sequence[Results], examples: Mapping[str, list[Example] | str]) -> str:
    """Return the page. `examples` has, by letter, the replayed trials or why there are none."""
    series = charted(evaluations)
    labels = {id(each): label for label, each in series.items()}
    rated = {label: each for label, each in series.items() if each.sector_limits}
    climbed = {label: each for label, each in series.items() if not each.estimate}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("push_recovery", "report"), autoescape=True
    )
    environment.filters["embedded"] = lambda content, kind: (
        f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    )
    return environment.get_template("page.html.jinja").render(
        series=series,
        pairs=[[labels[id(each)] for each in pair] for pair in pelvis_and_torso(evaluations)],
        directions={k: charts.directions(each) for k, each in series.items() if k not in rated},
        limit_uses={label: joints.limit_uses(each) for label, each in series.items()},
        joint_traces=joints.joint_traces,
        arrows=ARROWS,
        scenarios=[each for each in evaluations if each.scenario != "nominal"],
        gaps=list(simulator_gaps(evaluations)),
        large_gap=LARGE_GAP,
        envelope=charts.envelope(rated) if rated else None,
        success=charts.success(climbed) if climbed else None,
        measures={
            name: charts.against_impulse(series, name, read, limit)
            for name, (read, limit) in MEASURES.items()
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
        climbed=climbed,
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
        if gazebo.guard != mujoco.guard:
            continue
        if not same or (gazebo.simulator, mujoco.simulator) != ("gazebo", "mujoco"):
            continue
        if set(gazebo.provenance.differences(mujoco.provenance)) - {"engine"}:
            continue
        if gazebo.rating is not None and mujoco.rating is not None:
            gap = abs(mujoco.rating - gazebo.rating) / (gazebo.rating or mujoco.rating or 1.0)
            yield gazebo, mujoco, gap
