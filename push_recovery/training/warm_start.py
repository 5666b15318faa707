"""Starting a run from a model file's actor, where no checkpoint is at hand."""

import onnx
import torch
from torch import nn

from push_recovery.errors import UserError
from push_recovery.policy.model_file import Model
from push_recovery.records import parse
from push_recovery.training.settings import Settings


def last_settings(model: Model) -> Settings:
    """Return the settings of the model's last stage of training."""
    match model.info.training:
        case {"stages": [*_, {"settings": settings}]}:
            return parse(Settings, settings, model.path)
    raise UserError(f"{model.path} does not come from `train`, so no run can start from it")


def take_weights(actor: nn.Module, model: Model) -> None:
    """Give `actor` the model's weights, and check that it then acts as the model does."""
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
            "Keep its `observation`, `actor_layers` and `mirrored_actor`"
        )
