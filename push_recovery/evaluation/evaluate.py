"""Evaluating a model: trials at given impulses, or the whole rating."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path

from push_recovery.errors import UserError
from push_recovery.evaluation import rating
from push_recovery.evaluation.campaign import check_request, open_campaign
from push_recovery.evaluation.results import SECTORS, Results
from push_recovery.evaluation.scenarios import ScenarioRequest, scenario_named
from push_recovery.evaluation.subject import Subject
from push_recovery.files import DEFAULT_ROBOT
from push_recovery.outputs import Kind, Output
from push_recovery.policy.model_file import Model


def evaluate(
    model: Model | str | Path = DEFAULT_ROBOT,
    impulses: Sequence[float] = (),
    *,
    trials: int = rating.TRIALS,
    simulator: str = "gazebo",
    scenario: ScenarioRequest = "nominal",
    seed: int | None = None,
    height: float | None = None,
    workers: int | None = None,
    enough: float = math.inf,
    json: str | Path | None = None,
) -> Results:
    """Run the push protocol through the ROS nodes, and print a line for each impulse.

    If it is cut short, the same call goes on from the trials that it had finished.

    Args:
        model: A model, its path, or the name of a shipped one.
        impulses: In N·s. Without any, the rungs are climbed to a rating.
        trials: In each sector, at each impulse.
        simulator: `gazebo` or `mujoco`.
        scenario: Any of the protocol's, as `"torso,delay=0.04"`, a list or a mapping to sizes.
        seed: By default it comes from the actor's weights.
        height: Of the scenario `drop`, in m.
        workers: Simulations at a time. By default there is one for each core.
        enough: A climb stops, and gives no rating, once the model holds this many N·s.
        json: A file to write the results to.

    Raises:
        UserError: For a bad argument, before any trial, or if a simulation or a node fails.
    """
    model = model if isinstance(model, Model) else Model(model)
    subject = Subject.of(model)
    conditions = subject.conditions(simulator, scenario, seed, height)
    check_request(impulses, trials)
    if not scenario_named(conditions.scenario).pushes:
        if any(impulses):
            raise UserError("the scenario `drop` has no push, so it takes no impulse")
        impulses = [0.0]
    impulses, mass = sorted({*map(float, impulses)}), conditions.mass_kg
    output = Output(json, Kind.RESULTS, others=[model.path]) if json else None

    with open_campaign(subject, conditions, impulses, workers) as campaign:
        if impulses:
            rungs = [campaign.run_rung(rating.rung_specs(each, trials)) for each in impulses]
            done = [trial for rung in rungs for trial in rung]
        else:
            done = rating.climb(mass, trials, campaign.run_rung, enough)
        results = Results(**vars(conditions), rating=None, sector_limits=None, trials=tuple(done))
        if not impulses and (held := rating.held(mass, done)) < enough:
            limits = {name: rating.held(mass, done, sector) for sector, name in enumerate(SECTORS)}
            results = dataclasses.replace(results, rating=held, sector_limits=limits)
        if output:
            output.write(results.to_json())
    return results
