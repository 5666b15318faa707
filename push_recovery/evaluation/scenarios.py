"""The protocol's scenarios. They combine, as `torso,delay`, and take sizes, as `delay=0.04`."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from push_recovery.errors import UserError
from push_recovery.simulation.perturbation import Perturbation
from push_recovery.simulation.sensors import Sensors

PUSH_SECONDS = 0.1

ScenarioRequest = str | Iterable[str] | Mapping[str, float | None]
"""`"torso,delay=0.04"`, `["torso", "delay=0.04"]` or `{"torso": None, "delay": 0.04}`."""


@dataclass(frozen=True)
class Scenario:
    """The conditions of a trial."""

    name: str = "nominal"
    """The same for every way of asking for it."""
    perturbation: Perturbation = Perturbation()
    lands_on: Literal["pelvis", "torso", "shin"] = "pelvis"
    duration: float = PUSH_SECONDS
    """Of a push, in s."""
    pushes: int = 1
    """With none, the robot is dropped."""
    height: float = 0.0
    """Of the soles at the start, in m."""
    sensors: Sensors = "truth"
    lockstep: bool = True
    interface: Literal["topics", "unitree"] = "topics"
    speed: float | None = None
    """The forward velocity that the controller is commanded, in m/s. None if it only stands."""


@dataclass(frozen=True)
class Size:
    """The number that a scenario takes, for a field of `Scenario` or of `Perturbation`."""

    field: str
    default: float
    lowest: float
    highest: float
    unit: str
    scale: float = 1
    """From that unit to the field's."""


@dataclass(frozen=True)
class Change:
    """What one name does."""

    size: Size | None = None
    fields: dict[str, Any] = field(default_factory=dict)


HARDWARE = {"sensors": "raw", "plain_drive": True, "delay": 0.01, "friction": 0.8, "unwelded": True}
CHANGES = {
    "nominal": Change(),
    "hardware": Change(fields=HARDWARE),  # first, so that the others can override its parts
    "unitree": Change(fields=HARDWARE | {"interface": "unitree"}),
    "slippery": Change(Size("friction", 0.5, 0.01, 2, "as a coefficient of friction")),
    "payload": Change(Size("payload", 0.1, 0, 2, "as a share of the robot's mass")),
    "weak": Change(Size("strength", 0.8, 0.01, 1, "as a share of the torque limits")),
    "delay": Change(Size("delay", 0.02, 0, 0.5, "in seconds")),
    "plain-drive": Change(fields={"plain_drive": True}),
    "slope": Change(Size("slope", 5, 0, 30, "in degrees", math.pi / 180)),
    "torso": Change(fields={"lands_on": "torso"}),
    "long": Change(Size("duration", 0.5, 0.001, 4, "in seconds")),
    "shin": Change(fields={"lands_on": "shin"}),
    "repeated": Change(Size("pushes", 5, 1, 20, "as a number of pushes")),
    "estimated": Change(fields={"sensors": "raw"}),
    "estimated-no-foot-sensors": Change(fields={"sensors": "raw_without_feet"}),
    "realtime": Change(fields={"lockstep": False}),
    "walking": Change(Size("speed", 0.5, 0, 3, "in m/s")),
    "drop": Change(Size("height", 0.55, 0, 10, "in metres"), {"pushes": 0}),
}
EXCLUSIVE = [
    ("torso", "shin"),
    *(("drop", other) for other in ("torso", "shin", "long", "repeated", "walking")),
]


def scenario_named(request: ScenarioRequest) -> Scenario:
    """Return the combination of these scenarios, or say what is wrong with it."""
    sizes = _sizes(request)
    for pair in EXCLUSIVE:
        if sizes.keys() >= set(pair):
            raise UserError("the scenarios `{}` and `{}` cannot be combined".format(*pair))
    fields: dict[str, Any] = {}
    names = []
    for name, change in CHANGES.items():
        if name in sizes and name != "nominal":
            fields |= change.fields
            size, given = change.size, sizes[name]
            if size:
                fields[size.field] = (size.default if given is None else given) * size.scale
            names.append(
                f"{name}={given:.12g}" if size and given not in (None, size.default) else name
            )
    physical = {each.name for each in dataclasses.fields(Perturbation)}
    perturbation = Perturbation(**{key: fields.pop(key) for key in physical & fields.keys()})
    fields["pushes"] = int(fields.get("pushes", 1))
    return Scenario(",".join(names) or "nominal", perturbation, **fields)


def _sizes(request: ScenarioRequest) -> dict[str, float | None]:
    if isinstance(request, Mapping):
        request = [name if size is None else f"{name}={size}" for name, size in request.items()]
    sizes: dict[str, float | None] = {}
    for part in (request if isinstance(request, str) else ",".join(request)).split(","):
        name, equals, text = (each.strip() for each in part.lower().partition("="))
        if name not in CHANGES:
            raise UserError(f"no scenario '{name}'. Valid scenarios: {', '.join(CHANGES)}")
        if name in sizes:
            raise UserError(f"the scenario `{name}` is given twice")
        sizes[name] = _number(name, text) if equals else None
    return sizes


def _number(name: str, text: str) -> float:
    size = CHANGES[name].size
    if not size:
        raise UserError(f"the scenario `{name}` takes no size")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not size.lowest <= number <= size.highest or (size.field == "pushes" and number % 1):
        raise UserError(
            f"give the size of `{name}` {size.unit}, from {size.lowest:g} to {size.highest:g}, "
            f"and not '{text}'"
        )
    return number
