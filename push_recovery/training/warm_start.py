"""Starting a run from a model file's actor, where no checkpoint is at hand."""

from typing import Any

import onnx
import torch
from torch import nn

from push_recovery.errors import UserError
from push_recovery.policy.model_file import Model
from push_recovery.policy.observation import value_names
from push_recovery.records import parse
from push_recovery.robot.description import Robot
from push_recovery.training.networks import make_actor
from push_recovery.training.settings import Settings


def last_settings(model: Model) -> Settings:
    """Return the settings of the model's last stage of training."""
    match model.info.training:
        case {"stages": [*_, {"settings": settings}]}:
            return parse(Settings, settings, model.path)
    raise UserError(f"{model.path} does not come from `train`, so no run can start from it")


def last_curriculum(model: Model, settings: Settings) -> dict[str, Any] | None:
    """Return the push levels that the model reached, unless `settings` say where to start."""
    if "curriculum" not in model.info.training or settings.pushes.impulses:
        return None
    if settings.pushes.first_level != last_settings(model).pushes.first_level:
        return None
    return model.info.training["curriculum"]


def check_kinship(robot: Robot, model: Model) -> None:
    """Refuse a robot that is not the model's, give or take some joints."""
    shared = set(robot.joint_names) & set(model.robot.joint_names)
    if 2 * len(shared) <= min(len(robot.joints), len(model.robot.joints)):
        raise UserError(f"{model.path} drives other joints than {robot.name}")


def take_weights(actor: nn.Module, robot: Robot, settings: Settings, model: Model) -> None:
    """Make `actor` act as the model does.

    A joint that only `robot` drives starts by holding its stance, and unseen. One that only the
    model drives is taken to rest in its stance.
    """
    source = _actor_of(model, settings)
    if robot.joint_names == model.robot.joint_names:
        actor.load_state_dict(source.state_dict())
        return
    # The mirrored actor has one more input, after the observation's.
    inputs = [[*value_names(each, settings.observation), "side"] for each in (robot, model.robot)]
    first, *_, last_weight, last_bias = weights = [each.detach() for each in source.parameters()]
    weights[0] = _by_name(first.T, *inputs)[: next(actor.parameters()).shape[1]].T
    weights[-2] = _by_name(last_weight, robot.joint_names, model.robot.joint_names)
    weights[-1] = _by_name(last_bias, robot.joint_names, model.robot.joint_names)
    for parameter, weight in zip(actor.parameters(), weights, strict=True):
        parameter.data.copy_(weight)


def _by_name(rows: torch.Tensor, wanted: list[str], names: list[str]) -> torch.Tensor:
    """Return the rows with these names, and zeros for the names that have none."""
    known = dict(zip(names, rows, strict=False))
    return torch.stack([known.get(name, torch.zeros_like(rows[0])) for name in wanted])


def _actor_of(model: Model, settings: Settings) -> nn.Module:
    """Return the model's actor in torch, once it is seen to act as the model does."""
    actor = make_actor(model.robot, settings)
    graph, names = onnx.load_from_string(model.content).graph, actor.state_dict().keys()
    saved = {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in graph.initializer}
    # A layer whose input has more than two axes becomes a MatMul, with its weights transposed and
    # renamed. The graph has them in the layers' order.
    factors = [node.input[1] for node in graph.node if node.op_type == "MatMul"]
    renamed = (saved[name].T for name in factors if name not in names)
    observations = torch.tensor([probe.observation for probe in model.info.probes])
    expected = torch.tensor([probe.action for probe in model.info.probes])
    try:
        actor.load_state_dict(
            {name: saved[name] if name in saved else next(renamed) for name in names}
        )
        fits = torch.allclose(actor(observations), expected, atol=1e-3)
    except (StopIteration, KeyError, RuntimeError):
        fits = False
    if not fits:
        raise UserError(
            f"the actor of {model.path} is not the one that these settings describe. "
            "Keep its `observation`, `actor_layers`, `activation` and `mirrored_actor`"
        )
    return actor
