"""One iteration of learning: gather a rollout, then improve the actor and the critic."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from push_recovery.robot.description import Robot
from push_recovery.training import distributed
from push_recovery.training.networks import make_actor, make_critic
from push_recovery.training.reward import RewardTerm
from push_recovery.training.settings import Settings, scheduled
from push_recovery.training.task import Task, Transition
from push_recovery.training.trpo import Samples, estimate_advantages, fit_critic, improve_actor

VALUE_SCALE = 5.0
"""The value of a reward of 1 for ever. It keeps the critic's output near its natural size."""


class Learner:
    """The task, the networks and the critic's optimiser."""

    def __init__(
        self,
        robot: Robot,
        settings: Settings,
        seed: int,
        stream: int = 0,
        device: str = "cpu",
        extra_rewards: Mapping[str, RewardTerm] | None = None,
    ) -> None:
        """Draw the first weights from `seed`, and all else from `seed`, `stream` and the rank."""
        self.settings, self._device = settings.learning, torch.device(device)
        self._rng = np.random.default_rng([seed, stream, distributed.rank()])
        self.task = Task(robot, settings, self._rng, distributed.cores(), extra_rewards)
        self._latest = self.task.reset()
        torch.set_num_threads(1)
        torch.manual_seed(seed)
        self.actor = make_actor(robot, settings).to(device)
        inputs = self._latest.privileged.shape[1]
        self.critic = make_critic(inputs, self.settings.critic_layers).to(device)
        self._optimiser = torch.optim.Adam(self.critic.parameters(), fused=True)
        self.samples_per_iteration = (
            self.settings.environments * self.settings.rollout_steps * distributed.size()
        )

    def learn(self, progress: float, critic_only: bool = False) -> dict[str, float]:
        """Run one iteration at `progress`, from 0 to 1, along the schedules. Return its metrics."""
        settings = self.settings
        std = scheduled(settings.noise, progress)
        # torch's idle threads spin, which would take the cores from the physics.
        torch.set_num_threads(1)
        steps, actions, stds = self._roll_out(std, scheduled(settings.settled_noise, progress))
        torch.set_num_threads(distributed.cores())

        def stacked(name: str, transitions: list[Transition]) -> Tensor:
            return self._tensor(np.stack([getattr(each, name) for each in transitions]))

        privileged = stacked("privileged", steps)
        with torch.no_grad():
            values = self.critic(privileged)[..., 0]
        advantages = estimate_advantages(
            stacked("reward", steps[1:]) * (1 - settings.discount) * VALUE_SCALE,
            values,
            stacked("fell", steps[1:]).bool(),
            stacked("valid", steps[1:]),
            settings.discount,
            settings.gae_lambda,
        )
        samples = Samples(
            stacked("observation", steps[:-1]),
            self._tensor(actions),
            self._tensor(stds),
            advantages,
            stacked("settled", steps[:-1]) * stacked("valid", steps[:-1]),
        )
        max_kl = scheduled(settings.max_kl, progress)
        kl = 0.0 if critic_only else improve_actor(self.actor, samples, max_kl, settings)
        self._optimiser.param_groups[0]["lr"] = scheduled(settings.critic_rate, progress)
        returns = (values[:-1] + advantages).flatten()
        critic_loss = fit_critic(
            self.critic, self._optimiser, privileged[:-1].flatten(0, 1), returns, settings
        )
        self.task.pushes.average(lambda values: distributed.mean(torch.from_numpy(values)).numpy())
        return {**self._metrics(steps[1:]), "kl": kl, "noise": std, "critic_loss": critic_loss}

    def _roll_out(
        self, std: float, settled_share: float
    ) -> tuple[list[Transition], np.ndarray, np.ndarray]:
        """Return the transitions, from the latest on, and the actions and noise between them."""
        steps, actions, stds = [self._latest], [], []
        for _ in range(self.settings.rollout_steps):
            with torch.no_grad():
                mean = self.actor(self._tensor(steps[-1].observation)).cpu().numpy()
            stds.append(std * settled_share ** steps[-1].settled[:, None])
            actions.append(mean + stds[-1] * self._rng.standard_normal(mean.shape))
            steps.append(self.task.step(actions[-1]))
        self._latest = steps[-1]
        return steps, np.stack(actions), np.stack(stds)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values.astype(np.float32)).to(self._device)

    def _metrics(self, steps: list[Transition]) -> dict[str, float]:
        impulses = self.task.pushes.impulses
        ended, fell, diverged = distributed.size() * distributed.mean(
            torch.tensor([[s.ended.sum(), s.fell.sum(), s.diverged.sum()] for s in steps])
            .sum(dim=0)
            .double()
        )
        return {
            "weakest_level": impulses.min(),
            "mean_level": impulses.mean(),
            "fall_share": float(fell / max(1, ended)),
            "diverged": round(float(diverged)),
            "reward": float(np.mean([step.reward for step in steps])),
            **{
                f"reward_{name}": float(np.mean([step.terms[name] for step in steps]))
                for name in steps[0].terms
            },
        }

    def state(self) -> dict[str, Any]:
        """Return what a checkpoint keeps, as tensors and plain data."""
        return {
            "actor": self.actor.state_dict(),
            "critic": self.critic.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            **self.task.pushes.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Take up the result of `state`."""
        self.actor.load_state_dict(state["actor"])
        self.critic.load_state_dict(state["critic"])
        self._optimiser.load_state_dict(state["optimiser"])
        self.task.pushes.restore(state)
