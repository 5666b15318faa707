"""The results file: the conditions of an evaluation, and its trials."""

import dataclasses
import json
from dataclasses import field
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field

from push_recovery.errors import UserError
from push_recovery.files import MEGABYTE, read_bytes
from push_recovery.formats import FORMATS, migrate, parse_stored
from push_recovery.provenance import Provenance
from push_recovery.records import record, to_plain

MAX_BYTES = 200 * MEGABYTE
MAX_IMPULSE = 100_000.0
MAX_TRIALS = 1000
SECTORS = (
    "forward", "forward-left", "left", "back-left", "back", "back-right", "right", "forward-right",
)  # fmt: skip

Outcome = Literal["recovered", "fell", "unsettled", "braced"]
Strategy = Literal["ankle", "hip", "toe", "step"]
Controller = Literal["model", "program", "policy"]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)


@record
class TrialSpec:
    """Which trial: with the seed, this decides all that is random in it."""

    impulse: Annotated[float, Field(ge=0, le=MAX_IMPULSE)]
    """In N·s."""
    sector: Annotated[int, Field(ge=0, lt=len(SECTORS))]
    number: Annotated[int, Field(ge=0)]

    @property
    def key(self) -> tuple[float, int, int]:
        """The same for a specification and its trial."""
        return self.impulse, self.sector, self.number


@record
class Trial(TrialSpec):
    """A trial that has been run."""

    direction_deg: float
    """Of the first push, from the heading: 0 is forward, and 90 left."""
    outcome: Outcome
    steps: int
    travel_m: float
    """How far the CoM ended from where it was pushed."""
    settle_s: float | None
    """From the push until the robot came to rest, if it did."""
    peak_torque_ratio: float
    peak_speed_ratio: float
    """Of the worst joint at any physics step, against its limit."""
    fastest_joint: str | None = None
    """This and the loads below are None in trials of protocol 1."""
    at_torque_limit: tuple[str, ...] | None = None
    at_speed_limit: tuple[str, ...] | None = None
    """The joints that reached those limits."""
    peak_foot_force: float | None = None
    """The largest normal force on one foot, averaged over 20 ms, in weights."""
    turn_deg: float | None = None
    """The change of heading. Left is positive."""
    strategy: Strategy | None = None
    """Of a recovery, from `analyze`."""


@record
class Fit:
    """R² of the minimum-jerk model and of its baseline, on trials that neither was fitted to."""

    trials: int
    x: float
    z: float
    baseline_x: float
    baseline_z: float


@record
class Analysis:
    """What `analyze` adds to an evaluation."""

    no_step_limits: Annotated[tuple[float, ...], Field(min_length=1)]
    """The capture-point limit in N·s, at equal angles from forward, turning left."""
    durations: tuple[tuple[float, float], tuple[float, float]] | None
    """Of minimum jerk in x and in z: s, plus s for each metre. None without two recoveries."""
    fits: dict[str, Fit]
    """Until the CoM first stops, for `all` and each strategy; `whole` includes its way back."""


@record
class Estimate:
    """Of the impulse that is survived 9 times in 10 in the worst sector. It is not a rating."""

    impulse: float
    low: float
    high: float
    """The ends of its 95% interval. All three are in N·s."""
    worst_sector: str


@record
class GuardUsed:
    """The model that stood by. The fields are as in `Conditions`."""

    model: str
    weights: str


@record
class Conditions:
    """All that an evaluation's trials share."""

    model: str
    """The model's absolute path, its name if it is a shipped one, or what `controller` says."""
    weights: str
    """A digest of the actor's weights."""
    robot: str
    mass_kg: Annotated[float, Field(gt=0)]
    simulator: Literal["gazebo", "mujoco"]
    scenario: str
    seed: Annotated[int, Field(ge=0)]
    height_m: Annotated[float, Field(ge=0, le=10)]
    """Of the soles at the start. Only `drop` has one."""
    provenance: Provenance
    controller: Controller = field(default="model", kw_only=True)
    """Whether `model` names a model, the command of a ROS program, or a Python policy's class."""
    guard: GuardUsed | None = field(default=None, kw_only=True)

    @property
    def subject(self) -> str:
        """What was rated, for people to read."""
        return f"{self.model} guarded by {self.guard.model}" if self.guard else self.model


@record
class Results(Conditions):
    """An evaluation."""

    rating: float | None
    """The largest rung that passes with all below it. None unless the rungs were climbed."""
    sector_limits: dict[str, float] | None
    """The same for each sector on its own."""
    trials: Annotated[tuple[Trial, ...], Field(min_length=1)]
    analysis: Analysis | None = None
    estimate: Estimate | None = None

    @property
    def conditions(self) -> Conditions:
        """All that the trials share, without them."""
        names = (each.name for each in dataclasses.fields(Conditions))
        return Conditions(**{name: getattr(self, name) for name in names})

    def trial(self, index: int) -> Trial:
        """Return the trial at a place that the user gave, or raise `UserError`."""
        if not 0 <= index < len(self.trials):
            raise UserError(f"the results have the trials 0 to {len(self.trials) - 1}, not {index}")
        return self.trials[index]

    def to_json(self) -> str:
        """Return the content of a results file."""
        return json.dumps(to_plain(self) | {"format": FORMATS["results"]}, indent=1) + "\n"


def read_results(path: str | Path) -> Results:
    """Read a file from `evaluate --json` or `analyze --json`, of this or any earlier release.

    Raises:
        UserError: If it is of another kind, damaged, or from a newer release.
    """
    try:
        data = json.loads(read_bytes(Path(path), MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not a results file from `evaluate --json`: {error}") from None
    data = migrate("results", data, path)
    match data:
        case {"provenance": {"release": release}}:
            return parse_stored(Results, data, path, release)
    return parse_stored(Results, data, path, release=None)
