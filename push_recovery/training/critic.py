"""Fitting the critic to a rollout's returns."""

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from push_recovery.training import distributed
from push_recovery.training.kfac import KroneckerFisher
from push_recovery.training.settings import Learning

DAMPING = 1e-3
NEWTON_SHARE = 0.1  # of a full step: each layer alone would mend the whole error
LARGEST_CHANGE = 0.1  # of the values in one step, as a root mean square


class CriticFitter:
    """Takes Gauss-Newton steps with K-FAC or, beside the published solver, steps of Adam."""

    def __init__(self, critic: nn.Module, settings: Learning) -> None:
        """`settings.solver` chooses between the two."""
        self._critic, self._settings = critic, settings
        self._parameters = list(critic.parameters())
        self._kfac = KroneckerFisher(critic, DAMPING) if settings.solver == "kfac" else None
        self.adam = torch.optim.Adam(self._parameters, fused=True)

    def fit(self, inputs: Tensor, returns: Tensor, adam_rate: float) -> float:
        """Regress on inputs (samples, values). Return the last minibatch's mean squared error."""
        settings = self._settings
        if self._kfac:
            self._kfac.update(inputs[:: settings.fisher_stride])
        stride = min(settings.critic_minibatches, len(inputs))
        for first in list(range(stride)) * settings.critic_epochs:
            errors = self._critic(inputs[first::stride])[:, 0] - returns[first::stride]
            loss = errors.square().mean()
            own = parameters_to_vector(torch.autograd.grad(loss, self._parameters))
            if self._kfac:
                self._newton_step(self._kfac, distributed.mean(own) / 2)
            else:
                self._adam_step(distributed.mean(own), adam_rate)
        return loss.item()

    @torch.no_grad()
    def _newton_step(self, kfac: KroneckerFisher, gradient: Tensor) -> None:
        direction = kfac.solve(gradient)
        full_change = float(gradient @ direction + 1e-12) ** 0.5
        step = min(NEWTON_SHARE, LARGEST_CHANGE / full_change) * direction
        vector_to_parameters(parameters_to_vector(self._parameters) - step, self._parameters)

    def _adam_step(self, gradient: Tensor, rate: float) -> None:
        parts = gradient.split([each.numel() for each in self._parameters])
        for parameter, part in zip(self._parameters, parts, strict=True):
            parameter.grad = part.view_as(parameter)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
