"""The actor and the critic."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from push_recovery.policy.observation import normalisation, observation_mirror
from push_recovery.robot.description import Robot
from push_recovery.robot.symmetry import Mirror, joint_mirror
from push_recovery.training.settings import Learning, Settings


def perceptron(
    widths: Sequence[int], activation: type[nn.Module], last_gain: float
) -> nn.Sequential:
    """Return linear layers of these widths, with the activation between them."""
    layers: list[nn.Module] = []
    for depth, (inputs, outputs) in enumerate(itertools.pairwise(widths), 2):
        linear = nn.Linear(inputs, outputs)
        nn.init.orthogonal_(linear.weight, last_gain if depth == len(widths) else 1.0)
        nn.init.zeros_(linear.bias)
        layers += [linear, activation()]
    return nn.Sequential(*layers[:-1])


def mirror_matrix(mirror: Mirror) -> Tensor:
    """Return M such that `values @ M` is the mirror image of `values`."""
    return torch.eye(len(mirror.sign))[:, mirror.source] * torch.tensor(mirror.sign).float()


class Normaliser(nn.Module):
    """Centres raw observations on the stance, and scales each value by its usual spread."""

    centre: Tensor
    spread: Tensor

    def __init__(self, robot: Robot, terms: Sequence[str]) -> None:
        """Take both from the robot."""
        super().__init__()
        for name, values in zip(("centre", "spread"), normalisation(robot, terms), strict=True):
            self.register_buffer(name, torch.tensor(values).float())

    def forward(self, observation: Tensor) -> Tensor:
        """Return the observations (..., values), normalised."""
        return (observation - self.centre) / self.spread


class MirroredActor(nn.Module):
    """Maps raw observations to actions, so that what one side learns the other knows too.

    One network sees the observation and its mirror image, and the two answers are added. Were that
    all, a push from straight behind would move both legs alike, and neither could step first. So
    the network has one more input, +1 for the real image and −1 for the mirrored: a leading side.
    """

    centre: Tensor
    inputs: Tensor
    sides: Tensor
    outputs: Tensor

    def __init__(
        self,
        robot: Robot,
        terms: Sequence[str],
        hidden: Sequence[int],
        activation: type[nn.Module] = nn.ELU,
    ) -> None:
        """Start with an actor that holds the stance."""
        super().__init__()
        centre, spread = Normaliser(robot, terms).buffers()
        values, joints = len(centre), len(robot.joints)
        self.network = perceptron([values + 1, *hidden, joints], activation, last_gain=0.01)
        images = torch.eye(values), mirror_matrix(observation_mirror(robot, terms))
        inputs = torch.cat([nn.functional.pad(image, (0, 1)) for image in images], dim=1)
        sides = torch.zeros(2, values + 1)
        sides[:, -1] = torch.tensor([1.0, -1.0])
        self.register_buffer("centre", centre)
        self.register_buffer("inputs", inputs / spread[:, None])
        self.register_buffer("sides", sides)
        outputs = torch.cat([torch.eye(joints), mirror_matrix(joint_mirror(robot))])
        self.register_buffer("outputs", outputs)

    def forward(self, observation: Tensor) -> Tensor:
        """Return the mean actions (..., joints) for observations (..., values)."""
        images = ((observation - self.centre) @ self.inputs).unflatten(-1, self.sides.shape)
        return self.network(images + self.sides).flatten(-2) @ self.outputs


def make_actor(robot: Robot, settings: Settings) -> nn.Module:
    """Return a network from raw observations (..., values) to mean actions (..., joints)."""
    terms, hidden = settings.observation, settings.learning.actor_layers
    activation = nn.ELU if settings.learning.activation == "elu" else nn.Tanh
    if settings.learning.mirrored_actor:
        return MirroredActor(robot, terms, hidden, activation)
    normaliser = Normaliser(robot, terms)
    widths = [len(normaliser.centre), *hidden, len(robot.joints)]
    return nn.Sequential(normaliser, perceptron(widths, activation, last_gain=0.01))


def make_critic(values: int, settings: Learning) -> nn.Module:
    """Return a network from privileged observations (..., values) to their values (..., 1)."""
    activation = nn.ELU if settings.activation == "elu" else nn.ReLU
    return perceptron([values, *settings.critic_layers, 1], activation, last_gain=0.1)
