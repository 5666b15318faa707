"""Kronecker-factored approximate curvature (K-FAC; Martens and Grosse 2015).

Each linear layer's block of the Fisher matrix is taken as A ⊗ B, where A is the second moment of
its inputs and B that of the gradients at its outputs. Solving with it takes two small products.
"""

import torch
from torch import Tensor, nn

from push_recovery.training import distributed

MEMORY = 0.8  # the weight of the earlier batches in the running factors


class KroneckerFisher:
    """The Fisher matrix of a Gaussian around the output of a network of linear layers."""

    def __init__(self, network: nn.Module, damping: float) -> None:
        """`damping` stands for that multiple of the identity, added to the matrix."""
        self._network, self._damping = network, damping
        self._layers = [each for each in network.modules() if isinstance(each, nn.Linear)]
        self._factors: Tensor | None = None
        self._inverses: list[tuple[Tensor, Tensor]] = []

    def update(self, inputs: Tensor, stds: Tensor | float = 1.0) -> None:
        """Take in a batch of inputs (samples, values), and the Gaussian's width at each."""
        factors = self._measure(inputs, stds)
        latest = distributed.mean(torch.cat([factor.flatten() for factor in factors]))
        self._factors = latest if self._factors is None else latest.lerp(self._factors, MEMORY)
        parts = self._factors.split([factor.numel() for factor in factors])
        running = [part.view_as(factor) for part, factor in zip(parts, factors, strict=True)]
        self._inverses = list(map(self._damped_inverses, running[::2], running[1::2]))

    def solve(self, gradient: Tensor) -> Tensor:
        """Return F⁻¹·gradient. Both are flat, in the order of the network's parameters."""
        parts = iter(gradient.split([each.numel() for each in self._network.parameters()]))
        solved = []
        for layer, (inverse_a, inverse_b) in zip(self._layers, self._inverses, strict=True):
            weight, bias = next(parts).view_as(layer.weight), next(parts)
            both = inverse_b @ torch.column_stack([weight, bias]) @ inverse_a
            solved += [both[:, :-1].flatten(), both[:, -1]]
        return torch.cat(solved)

    def _measure(self, inputs: Tensor, stds: Tensor | float) -> list[Tensor]:
        """Return A and B of the first layer, then those of the next, and so on."""
        seen: list[tuple[Tensor, Tensor]] = []
        hooks = [
            layer.register_forward_hook(lambda _, taken, given: seen.append((taken[0], given)))
            for layer in self._layers
        ]
        outputs = self._network(inputs)
        for hook in hooks:
            hook.remove()
        # Random signs have the covariance of Gaussian draws, and no spread in their size.
        score = torch.randn_like(outputs).sign() / stds
        gradients = torch.autograd.grad(outputs, [given for _, given in seen], score)
        factors = []
        for (taken, _), gradient in zip(seen, gradients, strict=True):
            # A layer may see each sample more than once, as the mirrored actor's do.
            a = nn.functional.pad(taken.detach().flatten(0, -2), (0, 1), value=1.0)
            b = gradient.flatten(0, -2)
            factors += [a.T @ a / len(a), b.T @ b / len(inputs)]
        return factors

    def _damped_inverses(self, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
        """Share the damping between the factors in proportion to their sizes."""
        balance = (a.diagonal().mean() / (b.diagonal().mean() + 1e-12)).sqrt()
        root = self._damping**0.5
        return _inverse(a, root * balance), _inverse(b, root / balance)


def _inverse(matrix: Tensor, damping: Tensor) -> Tensor:
    floor = 1e-5 * matrix.trace()  # keeps it positive definite despite rounding
    damped = matrix + torch.maximum(damping, floor).expand(len(matrix)).diag()
    return torch.cholesky_inverse(torch.linalg.cholesky(damped))
