"""What surrounds another trainer's network. Every reader yields this, and users can write it."""

import difflib
from dataclasses import field
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from push_recovery.records import record

Range = tuple[float, float]
Numbers = float | tuple[float, ...]
"""One for all values, or one for each."""
Names = Annotated[tuple[str, ...], Field(min_length=1)]

ControlRate = Literal[10, 20, 25, 40, 50, 100, 200]
"""In Hz. Each period is a whole number of physics steps, in Gazebo and in training."""

JOINT_TERMS = ("joint_offset", "joint_angle", "joint_speed")
VECTOR_TERMS = ("gravity", "angular_velocity", "linear_velocity", "command")
KINDS = (*VECTOR_TERMS, *JOINT_TERMS, "last_action", "clock")
MAX_HISTORY = 500


@record
class PolicyJoint:
    """A joint as the policy was trained with it."""

    default: float
    """Its angle in the default pose, in rad."""
    kp: PositiveFloat
    """N·m/rad."""
    kd: PositiveFloat
    """N·m·s/rad."""


@record
class Action:
    """target = clip(offset + scale × clip(output, `output_clip`), `target_clip`)."""

    scale: Numbers
    joints: Names | None = None
    """In the order of the outputs. By default all, and the others hold their default angles."""
    offset: Numbers | None = None
    """By default the default angles."""
    output_clip: Range | None = None
    target_clip: tuple[Range, ...] | None = None
    """One range for each joint."""


@record
class ObservedTerm:
    """A part of the network's input. Vectors are in the pelvis's axes."""

    term: str
    scale: Numbers = 1.0
    clip: Range | None = None
    scale_first: bool = False
    """Whether `clip` applies to the scaled values."""
    history: Annotated[int, Field(ge=1, le=MAX_HISTORY)] = 1
    joints: Names | None = None
    """Of a joint term. By default all."""
    components: Annotated[tuple[Annotated[int, Field(ge=0)], ...], Field(min_length=1)] | None = (
        None
    )
    """The places of the values to keep, from 0. By default all."""
    at: Literal["origin", "com", "imu"] = "origin"
    """The point of the pelvis whose `linear_velocity` it is."""

    def __post_init__(self) -> None:
        """Check that it can be computed."""
        if self.term not in KINDS:
            nearest = difflib.get_close_matches(self.term.lower(), KINDS, n=1)
            hint = f"Did you mean '{nearest[0]}'? " if nearest else ""
            raise ValueError(f"unknown term '{self.term}'. {hint}Valid terms: {', '.join(KINDS)}")
        if self.joints and self.term not in JOINT_TERMS:
            raise ValueError(f"'{self.term}' takes no `joints`")


@record
class Clock:
    """A gait clock. Phases are in cycles. Its term is the sines, and then the cosines."""

    period: PositiveFloat
    """In s."""
    offsets: Annotated[tuple[float, ...], Field(min_length=1)] = (0.0,)
    """One phase for each, such as 0 and 0.5 for two feet."""
    start: float = 0.0
    """The phase at the first action."""
    standing_phase: float | None = None
    """What all phases are while the command is zero. Walking then starts again from 0."""
    standing_below: NonNegativeFloat = 0.01
    """The speed and the turn rate under which the command counts as zero."""


@record
class CommandRanges:
    """What a velocity command is clipped to, in m/s and rad/s."""

    forward: Range = (-0.5, 1.0)
    left: Range = (-0.5, 0.5)
    turn: Range = (-0.5, 0.5)

    def __post_init__(self) -> None:
        """Check that the robot can be told to stand."""
        if not all(low <= 0 <= high for low, high in (self.forward, self.left, self.turn)):
            raise ValueError("each range must include zero, or a timeout would not stop the robot")


@record
class Tensors:
    """The graph's inputs and outputs, by name."""

    observation: str
    action: str
    state: dict[str, str] = field(default_factory=dict)
    """Each recurrent input, with the output that feeds it. All start at zero."""


@record
class Description:
    """All that is needed to run a policy, beside its graph."""

    control_rate: ControlRate
    joints: Annotated[dict[str, PolicyJoint], Field(min_length=1)]
    """In the policy's order."""
    action: Action
    observation: Annotated[tuple[ObservedTerm, ...], Field(min_length=1, max_length=100)]
    history_order: Literal["term", "frame"] = "term"
    """Each term's whole history in turn, or all terms of each instant. The oldest is first."""
    history_fill: Literal["first", "zeros"] = "first"
    clock: Clock | None = None
    command_ranges: CommandRanges = field(default_factory=CommandRanges)
    tensors: Tensors | None = None
    """By default they are found in the graph."""

    def __post_init__(self) -> None:
        """Check that the parts fit together."""
        for names in filter(None, (self.action.joints, *(t.joints for t in self.observation))):
            if unknown := [name for name in names if name not in self.joints]:
                raise ValueError(f"'{unknown[0]}' is not under `joints`")
            if len(set(names)) < len(names):
                raise ValueError("a list of joints has one twice")
        count, action = len(self.action_joints), self.action
        for key in ("scale", "offset", "target_clip"):
            _check_count(f"the action's {key}", getattr(action, key), count)
        for each in self.observation:
            if each.term == "clock" and not self.clock:
                raise ValueError("the term 'clock' needs a `clock`, with its period")
            if max(each.components or [0]) >= (size := self._size(each)):
                raise ValueError(f"'{each.term}' has the components 0 to {size - 1}")
            _check_count(f"the scale of '{each.term}'", each.scale, self.width(each))
        clips = [action.output_clip, *(action.target_clip or ())]
        clips += [each.clip for each in self.observation]
        if any(clip[0] > clip[1] for clip in clips if clip):
            raise ValueError("a clip must give its lower end first")
        if self.history_order == "frame" and len({each.history for each in self.observation}) > 1:
            raise ValueError("a history by frames needs the same length for every term")

    @property
    def action_joints(self) -> tuple[str, ...]:
        """The joints of the network's outputs."""
        return self.action.joints or tuple(self.joints)

    @property
    def inputs(self) -> int:
        """The number of values that the network takes."""
        return sum(self.width(each) * each.history for each in self.observation)

    @property
    def walks(self) -> bool:
        """Whether it takes a velocity command."""
        return any(each.term == "command" for each in self.observation)

    def width(self, term: ObservedTerm) -> int:
        """Return how many values a term has at one instant."""
        return len(term.components) if term.components else self._size(term)

    def _size(self, term: ObservedTerm) -> int:
        if term.term in JOINT_TERMS:
            return len(term.joints or self.joints)
        if term.term == "clock" and self.clock:
            return 2 * len(self.clock.offsets)
        return len(self.action_joints) if term.term == "last_action" else 3


def _check_count(what: str, values: object, count: int) -> None:
    if isinstance(values, tuple) and len(values) != count:
        raise ValueError(f"{what} has {len(values)} values, and needs {count}")
