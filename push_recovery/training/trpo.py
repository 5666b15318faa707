"""Trust region policy optimisation (Schulman et al. 2015) with generalised advantage estimation.

The policy is a Gaussian around the actor's output, with a standard deviation that is scheduled and
not learned. Means over samples are taken over the whole team, so every process takes the same step.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from push_recovery.training import team
from push_recovery.training.settings import Learning

BACKTRACKS = 10


def estimate_advantages(
    rewards: Tensor, values: Tensor, fell: Tensor, valid: Tensor, discount: float, smoothing: float
) -> Tensor:
    """Return GAE(λ = `smoothing`) for (steps, n) samples. `values` has one more step.

    A fall is worth nothing after it; any other end of an episode keeps its last state's value. The
    step after an end is not valid, and its zero advantage stops the sum from crossing episodes.
    """
    errors = rewards + discount * values[1:] * ~fell - values[:-1]
    advantages = torch.zeros_like(values)
    for step in reversed(range(len(rewards))):
        advantages[step] = valid[step] * (errors[step] + discount * smoothing * advantages[step + 1])
    return advantages[:-1]


def fisher_product(actor: nn.Module, observations: Tensor, std: float) -> Callable[[Tensor], Tensor]:
    """Return v ↦ F·v. For a Gaussian of fixed width F = E[JᵀJ] / std², J being the actor's Jacobian."""
    parameters = list(actor.parameters())
    means = actor(observations)
    # Jᵀu is linear in u, so its derivative along v is J·v. The graph is built once for every v.
    dummy = torch.zeros_like(means, requires_grad=True)
    pulled_back = parameters_to_vector(
        torch.autograd.grad(means, parameters, dummy, create_graph=True)
    )

    def product(vector: Tensor) -> Tensor:
        (pushed,) = torch.autograd.grad(pulled_back, dummy, vector, retain_graph=True)
        returned = torch.autograd.grad(means, parameters, pushed, retain_graph=True)
        return team.mean(parameters_to_vector(returned) / (len(means) * std**2))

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
    observations: Tensor,
    actions: Tensor,
    advantages: Tensor,
    std: float,
    max_kl: float,
    settings: Learning,
) -> float:
    """Take one step that gains advantage within the KL bound, or none. Return its KL divergence."""
    parameters = list(actor.parameters())
    centred = advantages - team.mean(advantages.mean())
    advantages = centred / (team.mean(centred.square().mean()).sqrt() + 1e-8)

    means = actor(observations)
    old_means, noise = means.detach(), (actions - means.detach()) / std
    scores = advantages[:, None] * noise / (std * len(means))
    gradient = team.mean(parameters_to_vector(torch.autograd.grad(means, parameters, scores)))

    fisher = fisher_product(actor, observations[:: settings.fisher_stride], std)
    direction = conjugate_gradient(
        lambda vector: fisher(vector) + settings.cg_damping * vector, gradient, settings.cg_steps
    )
    step = direction * torch.sqrt(2 * max_kl / (direction @ fisher(direction) + 1e-20))

    with torch.no_grad():
        start = parameters_to_vector(parameters)
        step *= 0.9  # a sample of the Fisher matrix underrates the curvature along its own solution
        for _ in range(BACKTRACKS):
            vector_to_parameters(start + step, parameters)
            shift = (actor(observations) - old_means) / std
            divergence = shift.square().sum(dim=1) / 2
            ratio = torch.exp((noise * shift).sum(dim=1) - divergence)
            measured = torch.stack([divergence.mean(), ((ratio - 1) * advantages).mean()])
            kl, gain = team.mean(measured).tolist()
            if kl <= max_kl and gain > 0:
                return kl
            step *= 0.97 * (max_kl / kl) ** 0.5 if kl > max_kl else 0.5
        vector_to_parameters(start, parameters)
    return 0.0


def fit_critic(
    critic: nn.Module,
    optimiser: torch.optim.Optimizer,
    inputs: Tensor,
    returns: Tensor,
    settings: Learning,
) -> float:
    """Regress the critic on the returns. Return its last mean squared error."""
    parameters, stride = list(critic.parameters()), min(settings.critic_minibatches, len(inputs))
    sizes = [parameter.numel() for parameter in parameters]
    for first in list(range(stride)) * settings.critic_epochs:
        loss = (critic(inputs[first::stride])[:, 0] - returns[first::stride]).square().mean()
        gradient = team.mean(parameters_to_vector(torch.autograd.grad(loss, parameters)))
        for parameter, part in zip(parameters, gradient.split(sizes), strict=True):
            parameter.grad = part.view_as(parameter)
        optimiser.step()
    return loss.item()
