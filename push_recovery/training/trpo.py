"""Trust region policy optimisation (Schulman et al. 2015) with generalised advantage estimation.

The policy is a Gaussian around the actor's output, with a standard deviation that is scheduled and
not learned. Means over samples are taken over all ranks, so every process takes the same step.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from push_recovery.training import distributed
from push_recovery.training.kfac import KroneckerFisher
from push_recovery.training.settings import Learning

BACKTRACKS = 10


class Samples(NamedTuple):
    """A rollout. Each tensor's first axes are (steps, simulations)."""

    observations: Tensor
    actions: Tensor
    stds: Tensor
    advantages: Tensor
    settled: Tensor
    """From 0 to 1: how nearly the robot rests in its stance, within one episode."""


def estimate_advantages(
    rewards: Tensor,
    values: Tensor,
    hazard: Tensor,
    valid: Tensor,
    discount: float,
    gae_lambda: float,
) -> Tensor:
    """Return GAE(λ) for (steps, n) samples. `values` has one more step.

    `hazard` is the chance that nothing more is earned after a step, which is 1 for a fall. Any
    other end of an episode keeps its last state's value. The step after an end is not valid, and
    its zero advantage stops the sum from crossing episodes.
    """
    discounts = discount * (1 - hazard)
    errors = rewards + discounts * values[1:] - values[:-1]
    advantages = torch.zeros_like(values)
    for step in reversed(range(len(rewards))):
        advantages[step] = valid[step] * (
            errors[step] + discounts[step] * gae_lambda * advantages[step + 1]
        )
    return advantages[:-1]


def fisher_product(
    actor: nn.Module, observations: Tensor, std: Tensor
) -> Callable[[Tensor], Tensor]:
    """Return v ↦ F·v. With a given std, F = E[JᵀJ / std²], where J is the actor's Jacobian."""
    parameters = list(actor.parameters())
    means = actor(observations)
    # Jᵀu is linear in u, so its derivative along v is J·v. The graph is built once for every v.
    dummy = torch.zeros_like(means, requires_grad=True)
    pulled_back = parameters_to_vector(
        torch.autograd.grad(means, parameters, dummy, create_graph=True)
    )

    def product(vector: Tensor) -> Tensor:
        (pushed,) = torch.autograd.grad(pulled_back, dummy, vector, retain_graph=True)
        returned = torch.autograd.grad(means, parameters, pushed / std**2, retain_graph=True)
        return distributed.mean(parameters_to_vector(returned) / len(means))

    return product


def conjugate_gradient(product: Callable[[Tensor], Tensor], goal: Tensor, steps: int) -> Tensor:
    """Return an approximate x with `product(x) = goal`."""
    solution, residual, direction = torch.zeros_like(goal), goal, goal
    for _ in range(steps):
        image, error = product(direction), residual @ residual
        stride = error / (direction @ image + 1e-20)
        solution, residual = solution + stride * direction, residual - stride * image
        direction = residual + (residual @ residual) / (error + 1e-20) * direction
    return solution


def improve_actor(
    actor: nn.Module,
    samples: Samples,
    max_kl: float,
    settings: Learning,
    kfac: KroneckerFisher | None = None,
) -> float:
    """Take one step that gains within the KL bound, or none. Return its KL divergence.

    The step's direction comes from `kfac`, or without it from conjugate gradient.
    """
    parameters, stds = list(actor.parameters()), samples.stds
    centred = samples.advantages - distributed.mean(samples.advantages.mean())
    advantages = centred / (distributed.mean(centred.square().mean()).sqrt() + 1e-8)
    means = actor(samples.observations)
    old_means = means.detach()
    noise = (samples.actions - old_means) / stds

    def objective_and_kl(means: Tensor) -> Tensor:
        shift = (means - old_means) / stds
        divergence = shift.square().sum(dim=-1) / 2
        likelihood_ratio = torch.exp((noise * shift).sum(dim=-1) - divergence)
        # Under exploration noise the reward cannot tell a still robot from one that trembles.
        # The actor's own output can, and exactly.
        trembling = samples.settled[1:] * means.diff(dim=0).square().sum(dim=-1) / 2
        penalty = settings.steadiness * trembling.sum() / advantages.numel()
        return torch.stack([(likelihood_ratio * advantages).mean() - penalty, divergence.mean()])

    objective = objective_and_kl(means)[0]
    gradient = distributed.mean(parameters_to_vector(torch.autograd.grad(objective, parameters)))
    few = [each.flatten(0, 1)[:: settings.fisher_stride] for each in (samples.observations, stds)]
    fisher = fisher_product(actor, *few)
    if kfac:
        kfac.update(*few)
        direction = kfac.solve(gradient)
    else:
        direction = conjugate_gradient(
            lambda each: fisher(each) + settings.cg_damping * each, gradient, settings.cg_steps
        )
    # Short of the bound, as a sample of the Fisher matrix underrates the curvature of its own step.
    step = 0.9 * direction * torch.sqrt(2 * max_kl / (direction @ fisher(direction) + 1e-20))

    with torch.no_grad():
        start, to_beat = parameters_to_vector(parameters), distributed.mean(objective).item()
        for _ in range(BACKTRACKS):
            vector_to_parameters(start + step, parameters)
            reached, kl = distributed.mean(objective_and_kl(actor(samples.observations))).tolist()
            if kl <= max_kl and reached > to_beat:
                return kl
            step *= 0.97 * (max_kl / kl) ** 0.5 if kl > max_kl else 0.5
        vector_to_parameters(start, parameters)
    return 0.0
