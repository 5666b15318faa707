"""Evaluating a model: trials at given impulses, or the whole rating."""

import dataclasses
import hashlib
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
from tqdm import tqdm

from push_recovery.errors import UserError
from push_recovery.evaluation import rating
from push_recovery.evaluation.journal import Journal
from push_recovery.evaluation.results import MAX_TRIALS, SECTORS, Conditions, Results, Ticket, Trial
from push_recovery.evaluation.scenarios import DROP_HEIGHT, scenario_named
from push_recovery.evaluation.summary import rung_line
from push_recovery.evaluation.trial import Recording
from push_recovery.evaluation.workers import Workers
from push_recovery.files import DEFAULT_ROBOT, check_writable, write_atomically
from push_recovery.policy.model_file import Model, StoredRating
from push_recovery.records import parse


def weights_digest(model: Model) -> str:
    """Return a digest of the actor's weights, which no change to the metadata alters."""
    tensors = onnx.load_from_string(model.content).graph.initializer
    content = b"".join(onnx.numpy_helper.to_array(tensor).tobytes() for tensor in tensors)
    return hashlib.sha256(content).hexdigest()[:16]


def conditions_for(
    model: Model,
    simulator: str = "gazebo",
    scenario: str = "nominal",
    seed: int | None = None,
    height: float | None = None,
) -> Conditions:
    """Check an evaluation's conditions. The default seed comes from the weights."""
    dropped = not scenario_named(scenario).pushes
    if height is not None and not dropped:
        raise UserError("a height is only for the scenario `drop`")
    weights = weights_digest(model)
    fields = {
        "model": model.name,
        "weights": weights,
        "robot": model.robot.name,
        "mass_kg": round(model.robot.mass, 4),
        "simulator": simulator,
        "scenario": scenario,
        "seed": int(weights[:8], 16) if seed is None else seed,
        "height_m": (DROP_HEIGHT if height is None else height) * dropped,
    }
    return parse(Conditions, fields, "cannot evaluate")


def check_request(impulses: Sequence[float], trials: int) -> None:
    """Refuse impulses and numbers of trials that are out of range."""
    if not 1 <= trials <= MAX_TRIALS:
        raise UserError(f"the trials a sector must be from 1 to {MAX_TRIALS}, not {trials}")
    for impulse in impulses:
        parse(Ticket, {"impulse": impulse, "sector": 0, "number": 0}, "cannot evaluate")


@contextmanager
def trial_runner(
    conditions: Conditions,
    journal: Journal,
    workers: int | None,
    keep: Callable[[Recording], None] | None = None,
) -> Iterator[Callable[[list[Ticket]], list[Trial]]]:
    """Yield a function that runs one rung and prints its line. `keep` is shown each motion."""

    def run(tickets: list[Ticket]) -> list[Trial]:
        left = [ticket for ticket in tickets if ticket.key not in journal.trials]
        recordings, label = pool.run(left, record=bool(keep)), f"{tickets[0].impulse:g} N·s"
        for recording in tqdm(recordings, label, len(left), leave=False, disable=None):
            if keep:
                keep(recording)
            journal.add(recording.trial)
        done = [journal.trials[ticket.key] for ticket in tickets]
        print(rung_line(done), flush=True)
        return done

    if journal.trials:
        print(f"Going on from {len(journal.trials)} finished trials", file=sys.stderr)
    try:
        with Workers(conditions, workers) as pool:
            yield run
    except (KeyboardInterrupt, UserError):
        if journal.trials:
            print(f"{len(journal.trials)} trials are kept: run it again to go on", file=sys.stderr)
        else:
            journal.discard()
        raise


def evaluate(
    model: Model | str | Path = DEFAULT_ROBOT,
    impulses: Sequence[float] = (),
    *,
    trials: int = rating.TRIALS,
    simulator: str = "gazebo",
    scenario: str = "nominal",
    seed: int | None = None,
    height: float | None = None,
    workers: int | None = None,
    enough: float = math.inf,
    json: str | Path | None = None,
) -> Results:
    """Run `trials` trials a sector at each impulse, in N·s, or without impulses climb the rungs.

    A climb stops early, and gives no rating, once the model is seen to hold `enough`.
    If it is cut short, the same call goes on from the trials that it had finished.
    """
    model = model if isinstance(model, Model) else Model(model)
    conditions = conditions_for(model, simulator, scenario, seed, height)
    check_request(impulses, trials)
    if not scenario_named(scenario).pushes:
        if any(impulses):
            raise UserError("the scenario `drop` has no push, so it takes no impulse")
        impulses = [0.0]
    if json:
        check_writable(Path(json), keep=[model.path])
    journal = Journal(model.content, conditions, impulses)
    with trial_runner(conditions, journal, workers) as run:
        if impulses:
            done = [t for each in sorted({*impulses}) for t in run(rating.tickets(each, trials))]
        else:
            done = rating.climb(conditions.mass_kg, trials, run, enough)
    results = Results(**vars(conditions), rating=None, sector_limits=None, trials=tuple(done))
    held = rating.held(conditions.mass_kg, done)
    if not impulses and held < enough:
        limits = {name: rating.held(conditions.mass_kg, done, i) for i, name in enumerate(SECTORS)}
        results = dataclasses.replace(results, rating=held, sector_limits=limits)
    if json:
        results.write(Path(json))
    journal.discard()
    return results


def replay(results: Results, trials: Sequence[Trial], model: Model) -> list[Recording]:
    """Run these trials again, and record their motion. In lockstep they come out the same."""
    fields = {field.name: getattr(results, field.name) for field in dataclasses.fields(Conditions)}
    conditions = Conditions(**fields | {"model": model.name})
    if weights_digest(model) != results.weights:
        raise UserError(f"{conditions.model} is not the model that these results were made with")
    with Workers(conditions) as pool:
        recordings = {each.trial.key: each for each in pool.run(trials, record=True)}
    return [recordings[trial.key] for trial in trials]


def store_rating(results: Results) -> None:
    """Write a finished rating into the model's file, in place of one under the same conditions."""
    model = Model(results.model)
    if results.rating is None or weights_digest(model) != results.weights:
        raise UserError(f"these results are not a rating of {results.model} as it is now")
    new = StoredRating(results.simulator, results.scenario, results.rating, results.seed)
    others = [
        r for r in model.info.ratings if (r.simulator, r.scenario) != (new.simulator, new.scenario)
    ]
    graph = onnx.load_from_string(model.content)
    metadata = {entry.key: entry.value for entry in graph.metadata_props}
    info = dataclasses.replace(model.info, ratings=(*others, new))
    onnx.helper.set_model_props(graph, metadata | info.metadata())
    write_atomically(model.path, graph.SerializeToString())
