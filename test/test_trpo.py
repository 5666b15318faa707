"""TRPO's maths against independent calculations."""

import copy
import os
import socket

import pytest
import torch
from torch.distributions import Normal, kl_divergence
from torch.nn.utils import parameters_to_vector

from push_recovery.policy.observation import TERMS, normalisation, observation_mirror
from push_recovery.robot.symmetry import joint_mirror
from push_recovery.training import distributed
from push_recovery.training.critic import CriticFitter
from push_recovery.training.kfac import KroneckerFisher
from push_recovery.training.networks import MirroredActor, make_critic, mirror_matrix, perceptron
from push_recovery.training.settings import Learning
from push_recovery.training.trpo import (
    Samples,
    conjugate_gradient,
    estimate_advantages,
    fisher_product,
    improve_actor,
)


def problem(seed, steps=10, environments=56):
    """An actor, and samples in which a larger first action is better."""
    torch.manual_seed(seed)
    actor = perceptron([4, 6, 2], torch.nn.Tanh, 1.0).double()
    observations = torch.randn(steps, environments, 4, dtype=torch.float64)
    stds = 0.2 + 0.3 * torch.rand(steps, environments, 1, dtype=torch.float64)
    means = actor(observations).detach()
    actions = Normal(means, stds).sample()
    advantages = (actions - means)[..., 0]
    return actor, Samples(observations, actions, stds, advantages, torch.rand_like(advantages))


@pytest.mark.parametrize("seed", range(3))
def test_advantages_match_the_sum_that_defines_them(seed):
    torch.manual_seed(seed)
    steps, count, discount, gae_lambda = 30, 4, 0.9, 0.8
    rewards, values = torch.rand(steps, count), torch.rand(steps + 1, count)
    ended = torch.rand(steps, count) < 0.2
    fell = ended & (torch.rand(steps, count) < 0.5)
    hazard = torch.where(fell, 1.0, 0.5 * torch.rand(steps, count))
    valid = torch.cat([torch.ones(1, count, dtype=torch.bool), ~ended[:-1]])
    expected = torch.zeros(steps, count)
    for start, column in valid.nonzero().tolist():
        alive = 1.0
        for step in range(start, steps):
            later = (1 - hazard[step, column]) * values[step + 1, column]
            error = rewards[step, column] + discount * later - values[step, column]
            expected[start, column] += (discount * gae_lambda) ** (step - start) * alive * error
            alive *= 1 - hazard[step, column]
            if ended[step, column]:
                break
    torch.testing.assert_close(
        estimate_advantages(rewards, values, hazard, valid, discount, gae_lambda), expected
    )


def test_the_fisher_product_is_the_hessian_of_the_kl_divergence():
    actor, samples = problem(0)
    observations, stds = samples.observations[0], samples.stds[0]
    named = dict(actor.named_parameters())

    def divergence(flat):
        parts = flat.split([each.numel() for each in named.values()])
        weights = {name: part.view_as(named[name]) for name, part in zip(named, parts, strict=True)}
        new = Normal(torch.func.functional_call(actor, weights, observations), stds)
        return kl_divergence(Normal(actor(observations).detach(), stds), new).sum(1).mean()

    flat = parameters_to_vector(actor.parameters()).detach()
    hessian = torch.autograd.functional.hessian(divergence, flat)
    product = fisher_product(actor, observations, stds)
    for vector in torch.randn(3, len(flat), dtype=torch.float64):
        torch.testing.assert_close(product(vector), hessian @ vector)


def test_conjugate_gradients_solve_a_linear_system():
    torch.manual_seed(0)
    root, goal = torch.randn(8, 8).double(), torch.randn(8).double()
    matrix = root @ root.T + torch.eye(8)
    torch.testing.assert_close(
        conjugate_gradient(matrix.mv, goal, 12), torch.linalg.solve(matrix, goal)
    )


def test_kfac_is_exact_for_one_layer():
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(5, 1).double(), torch.randn(200, 5).double() + 0.5
    kfac, vector = KroneckerFisher(layer, 1e-12), torch.randn(6).double()
    kfac.update(inputs, 0.3)
    product = fisher_product(layer, inputs, torch.tensor(0.3))
    torch.testing.assert_close(kfac.solve(product(vector)), vector, rtol=1e-2, atol=1e-3)


def test_kfac_gains_far_more_than_the_plain_gradient_for_the_same_kl():
    actor, samples = problem(0)
    observations = (samples.observations * torch.tensor([1, 0.3, 0.1, 0.03])).flatten(0, 1)
    stds = samples.stds.flatten(0, 1)
    wanted = actor(observations)[:, 0] * samples.observations[..., 3].flatten()
    gradient = parameters_to_vector(torch.autograd.grad(wanted.mean(), [*actor.parameters()]))
    kfac, fisher = KroneckerFisher(actor, 1e-8), fisher_product(actor, observations, stds)
    kfac.update(observations, stds)
    plain, ours, exact = (
        float(gradient @ step / (step @ fisher(step)).sqrt())
        for step in (gradient, kfac.solve(gradient), conjugate_gradient(fisher, gradient, 100))
    )
    assert 5 * plain < 0.8 * exact < ours


@pytest.mark.parametrize("solver", ["kfac", "conjugate_gradient"])
def test_the_critic_fits_a_curved_function(solver):
    torch.manual_seed(0)
    settings, inputs = Learning(solver=solver, critic_layers=(32, 16)), torch.randn(2000, 3)
    critic, returns = make_critic(3, settings), inputs[:, 0] * inputs[:, 1]
    fitter = CriticFitter(critic, settings)
    for _ in range(25):
        fitter.fit(inputs, returns, adam_rate=0.01)
    assert (critic(inputs)[:, 0] - returns).square().mean() < 0.05 * returns.var()


@pytest.mark.parametrize("with_kfac", [False, True])
@pytest.mark.parametrize("max_kl", [0.001, 0.05, 1.0])
@pytest.mark.parametrize("seed", range(3))
def test_a_step_gains_and_respects_the_kl_bound(seed, max_kl, with_kfac):
    actor, samples = problem(seed)
    before = actor(samples.observations).detach()
    kfac = KroneckerFisher(actor, 2e-4) if with_kfac else None
    reported = improve_actor(actor, samples, max_kl, Learning(steadiness=0), kfac)
    after = actor(samples.observations).detach()
    measured = (
        kl_divergence(Normal(before, samples.stds), Normal(after, samples.stds)).sum(-1).mean()
    )
    assert max_kl / 10 < measured <= max_kl
    assert reported == pytest.approx(float(measured))
    assert (after - before)[..., 0].mean() > 0


def test_steadiness_alone_calms_the_actions():
    actor, samples = problem(0)
    before = actor(samples.observations).diff(dim=0).square().mean()
    improve_actor(actor, samples._replace(advantages=0 * samples.advantages), 0.05, Learning())
    assert actor(samples.observations).diff(dim=0).square().mean() < 0.95 * before


def test_the_actor_is_symmetric_but_for_its_leading_side(robot):
    torch.manual_seed(0)
    actor = MirroredActor(robot, TERMS, [16])
    torch.nn.init.normal_(actor.network[-1].weight)
    centre, spread = (torch.tensor(each).float() for each in normalisation(robot, TERMS))
    offset = torch.randn(5, len(centre)) * spread
    mirrored = offset @ mirror_matrix(observation_mirror(robot, TERMS))

    def asymmetry():
        return (
            (actor(centre + offset) @ mirror_matrix(joint_mirror(robot)) - actor(centre + mirrored))
            .abs()
            .max()
        )

    assert asymmetry() > 0.01
    actor.sides.zero_()
    assert asymmetry() < 1e-4


def update(actor, critic, samples):
    settings = Learning()
    improve_actor(actor, samples, 0.05, settings)
    inputs, returns = samples.observations.flatten(0, 1), samples.advantages.flatten()
    CriticFitter(critic, settings).fit(inputs, returns, adam_rate=1e-3)
    return parameters_to_vector([*actor.parameters(), *critic.parameters()]).detach()


def update_as_rank(rank, port, networks, samples, folder):
    os.environ.update(
        MASTER_ADDR="127.0.0.1",
        MASTER_PORT=str(port),
        WORLD_SIZE="2",
        RANK=str(rank),
        GLOO_SOCKET_IFNAME="lo",
    )
    with distributed.process_group():
        share = Samples(*(each.chunk(2, dim=1)[rank] for each in samples))
        torch.save(update(*copy.deepcopy(networks), share), folder / f"{rank}.pt")


def test_two_ranks_make_the_same_update_as_one(tmp_path):
    actor, samples = problem(0, environments=2 * 7 * 8)  # so that both strides divide a share
    networks = actor, make_critic(4, Learning(critic_layers=(8,))).double()
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    torch.multiprocessing.spawn(update_as_rank, (port, networks, samples, tmp_path), nprocs=2)
    alone = update(*networks, samples)
    for rank in range(2):
        torch.testing.assert_close(torch.load(tmp_path / f"{rank}.pt"), alone)
