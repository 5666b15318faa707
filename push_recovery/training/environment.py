"""The task as Gymnasium environments, for training with an algorithm of your own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from push_recovery.files import DEFAULT_ROBOT
from push_recovery.policy.observation import normalisation
from push_recovery.records import parse, to_plain
from push_recovery.robot.geometry import Array, Mask
from push_recovery.robot.robot_file import load_robot
from push_recovery.training.export import export_actor
from push_recovery.training.networks import Normaliser
from push_recovery.training.reward import RewardTerm
from push_recovery.training.settings import Settings
from push_recovery.training.settings_file import check_settings
from push_recovery.training.task import Task, Transition

Values = NDArray[np.float32]
Info = dict[str, Any]


class PushRecoveryVectorEnv(VectorEnv[Values, Values, Any]):
    """Many robots, stepped together on every core. An episode restarts on the step after its end.

    Observations are normalised to about unit size. An action of zero asks for the stance, and the
    action space's bounds are the joints' ranges. A fall terminates an episode; coming to rest, or
    running out of time, truncates it.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 512,
        robot: str | Path = DEFAULT_ROBOT,
        settings: Settings = Settings(),
        extra_rewards: Mapping[str, RewardTerm] | None = None,
    ) -> None:
        """Build nothing until `reset`.

        Args:
            num_envs: The number of robots.
            robot: A robot file, or the name of a shipped robot.
            settings: The task's. Of `settings.learning`, nothing matters.
            extra_rewards: Terms to add to the reward, by name.
        """
        check_settings(settings, "settings")
        self.robot, self.num_envs = load_robot(robot), num_envs
        learning = {"environments": num_envs, "privileged_critic": False}
        self.settings = parse(Settings, to_plain(settings) | {"learning": learning}, "num_envs")
        self._extra_rewards = extra_rewards
        self._centre, self._spread = normalisation(self.robot, settings.observation)
        self._task: Task | None = None
        reach = (np.array(self.robot.joint_range) - self.robot.stance) / self.robot.action_scale
        self.single_action_space = Box(*reach.astype(np.float32))
        self.single_observation_space = Box(-np.inf, np.inf, self._centre.shape)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Values, Info]:
        """Start every episode again. A seed also starts the push curriculum again."""
        super().reset(seed=seed)
        if self._task is None or seed is not None:
            self._task = Task(
                self.robot, self.settings, self.np_random, extra_rewards=self._extra_rewards
            )
        return self._observation(self._task.reset()), {}

    def step(self, actions: Values) -> tuple[Values, Array, Mask, Mask, Info]:
        """Run one control period. The info has each reward term, by name."""
        if self._task is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        shaped = np.asarray(actions, dtype=float).reshape(self.num_envs, len(self.robot.joints))
        step = self._task.step(shaped)
        truncated = step.ended & ~step.fell
        return self._observation(step), step.reward * step.valid, step.fell, truncated, step.terms

    def _observation(self, step: Transition) -> Values:
        return ((step.observation - self._centre) / self._spread).astype(np.float32)

    @property
    def push_levels(self) -> Array:
        """The impulse that the curriculum has reached in each direction, in N·s."""
        if self._task is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._task.curriculum.impulses

    def export(self, actor: torch.nn.Module, path: str | Path, **training: Any) -> None:
        """Write a model file, from an actor that maps this environment's observations to actions.

        `training` goes into the file's metadata, to say how the actor was made.
        """
        whole = torch.nn.Sequential(Normaliser(self.robot, self.settings.observation), actor)
        export_actor(whole, Path(path), self.robot, self.settings, training)


class PushRecoveryEnv(gymnasium.Env[Values, Values]):
    """One robot. It is many times slower for each sample than the vector environment."""

    def __init__(self, **options: Any) -> None:
        """Take the options of `PushRecoveryVectorEnv`."""
        self.vector = PushRecoveryVectorEnv(1, **options)
        self.observation_space = self.vector.single_observation_space
        self.action_space = self.vector.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Values, Info]:
        """Start an episode."""
        super().reset(seed=seed)
        return self.vector.reset(seed=seed)[0][0], {}

    def step(self, action: Values) -> tuple[Values, float, bool, bool, Info]:
        """Run one control period."""
        observations, rewards, fell, truncated, terms = self.vector.step(action)
        info = {name: float(values[0]) for name, values in terms.items()}
        return observations[0], float(rewards[0]), bool(fell[0]), bool(truncated[0]), info


gymnasium.register(
    "PushRecovery-v0",
    entry_point=f"{__name__}:PushRecoveryEnv",
    vector_entry_point=f"{__name__}:PushRecoveryVectorEnv",
)
