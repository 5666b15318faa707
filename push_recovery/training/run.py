"""The record of a training run: all that decides its weights, stage by stage."""

import dataclasses
from operator import attrgetter
from typing import Any

from push_recovery.errors import UserError
from push_recovery.records import record, to_plain
from push_recovery.robot.description import Robot
from push_recovery.training.settings import Settings

FIXED_FOR_A_RUN = (
    "observation",
    "published_reward",
    "learning.actor_layers",
    "learning.critic_layers",
    "learning.activation",
    "learning.mirrored_actor",
    "learning.privileged_critic",
)


@record
class Stage:
    """A stretch of a run under one set of settings, along which the schedules run once."""

    settings: Settings
    processes: int
    samples: int = 0
    seconds: float = 0.0


@record
class Run:
    """All that decides a run's weights."""

    robot: Robot
    seed: int
    stages: tuple[Stage, ...]
    extra_rewards: tuple[str, ...] = ()
    """The names of the user's own terms."""
    parent: dict[str, Any] | None = None
    """How the model that it started from was trained."""

    @property
    def settings(self) -> Settings:
        """Those of the last stage."""
        return self.stages[-1].settings

    @property
    def samples(self) -> int:
        """Of all stages."""
        return sum(stage.samples for stage in self.stages)

    @property
    def inherited_samples(self) -> float:
        """Of the model that it started from, and of that one's forebears."""
        samples, history = 0.0, self.parent
        while isinstance(history, dict):
            samples, history = samples + history.get("samples", 0), history.get("parent")
        return samples

    @property
    def seconds(self) -> float:
        """Of all stages."""
        return sum(stage.seconds for stage in self.stages)

    def advanced(self, samples: int, seconds: float) -> "Run":
        """Return the run with this much more in its last stage."""
        *earlier, last = self.stages
        last = dataclasses.replace(
            last, samples=last.samples + samples, seconds=last.seconds + seconds
        )
        return dataclasses.replace(self, stages=(*earlier, last))

    def continued(self, settings: Settings, processes: int) -> "Run":
        """Return the run, with a new stage if the settings or the processes have changed."""
        for key in FIXED_FOR_A_RUN:
            if attrgetter(key)(settings) != attrgetter(key)(self.settings):
                raise UserError(f"a resumed run must keep its `{key}`")
        if (settings, processes) == (self.settings, self.stages[-1].processes):
            return self
        return dataclasses.replace(self, stages=(*self.stages, Stage(settings, processes)))

    def history(self) -> dict[str, Any]:
        """Return what a model file says of its training."""
        plain = {key: value for key, value in to_plain(self).items() if key != "robot"}
        return plain | {"samples": self.samples}
