"""What the readers share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from push_recovery.errors import UserError

Data = dict[str, Any]
UNBOUNDED = 1e9  # stands for an infinite end of a clip, which JSON cannot hold


@dataclass(frozen=True)
class Reading:
    """A `Description` as plain data, which is checked once the user's keys are laid over it."""

    description: Data
    assumed: dict[str, str] = field(default_factory=dict)
    """By the description's key: what the files did not say, and what stands in its place."""


def known_term(name: str, terms: Mapping[str, Data]) -> Data:
    """Return the fields of the term that a trainer calls `name`."""
    if name not in terms:
        raise UserError(
            f"the observation term '{name}' is unknown. Known ones: {', '.join(terms)}. If it is "
            "one of these under another name, give --config a description of your own"
        )
    return dict(terms[name])


def joint_table(
    names: Sequence[str], defaults: Sequence[Any], kp: Sequence[Any], kd: Sequence[Any]
) -> Data:
    """Return a description's `joints`, from four lists in the policy's order."""
    counts = len(set(names)), len(names), len(defaults), len(kp), len(kd)
    if len(set(counts)) > 1:
        raise UserError(
            "it has {} joints under {} names, {} default angles, {} stiffnesses and {} "
            "dampings".format(*counts)
        )
    rows = zip(names, defaults, kp, kd, strict=True)
    return {name: {"default": angle, "kp": p, "kd": d} for name, angle, p, d in rows}


def rate(period: Any) -> float:
    """Return the rate of a period, in Hz. It is a whole number if rounding explains the rest."""
    exact = 1 / float(period)
    return round(exact) if math.isclose(exact, round(exact), rel_tol=1e-3) else exact


def clip(ends: Sequence[Any] | None) -> list[float] | None:
    """Return a clip with finite ends."""
    if ends is None:
        return None
    return [min(max(float(end), -UNBOUNDED), UNBOUNDED) for end in ends]


def flag(value: object) -> bool:
    """Return YAML's or Python's word for true or false as a bool."""
    return TypeAdapter(bool).validate_python(value)


def command_ranges(ranges: Mapping[str, Any], turn: str) -> Data:
    """Return a description's `command_ranges`. The trainers differ only in the key of the turn."""
    return {"forward": ranges["lin_vel_x"], "left": ranges["lin_vel_y"], "turn": ranges[turn]}


ASSUMED_RANGES = {
    "command_ranges": "commands of -0.5 to 1 m/s forward, ±0.5 m/s sideways and ±0.5 rad/s"
}
