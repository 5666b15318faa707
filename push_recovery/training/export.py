"""Writing a torch actor as a model file."""

import copy
import io
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from push_recovery.errors import UserError
from push_recovery.outputs import Kind, Output
from push_recovery.policy.editing import with_info
from push_recovery.policy.model_file import Model, ModelInfo, Probe
from push_recovery.policy.observation import normalisation
from push_recovery.robot.description import Robot
from push_recovery.training.settings import Settings

OPSET, IR_VERSION = 17, 8  # old enough for the onnxruntime that a robot's computer may have
PROBES = 4


def export_actor(
    actor: torch.nn.Module,
    path: Path,
    robot: Robot,
    settings: Settings,
    training: dict[str, Any],
) -> None:
    """Write an actor that maps raw observations (n, values) to actions (n, joints).

    The file is written only once onnxruntime has given the same outputs as torch.
    """
    actor = copy.deepcopy(actor).cpu().eval()
    centre, spread = normalisation(robot, settings.observation)
    inputs = torch.tensor(np.random.default_rng(0).normal(centre, spread, (PROBES, len(centre))))
    inputs = inputs.float()
    wrong = UserError(f"the actor must map {len(centre)} values to {len(robot.joints)} actions")
    try:
        actions = actor(inputs)
    except RuntimeError as error:
        raise wrong from error
    if getattr(actions, "shape", None) != (PROBES, len(robot.joints)):
        raise wrong
    probes = tuple(map(Probe, inputs.tolist(), actions.tolist()))

    graph: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            actor,
            (inputs,),
            graph,
            input_names=["observation"],
            output_names=["action"],
            dynamic_axes={"observation": {0: "batch"}, "action": {0: "batch"}},
            opset_version=OPSET,
            dynamo=False,  # the newer exporter takes seconds, and writes local paths into the file
        )
    model = onnx.load_from_string(graph.getvalue())
    model.ir_version = IR_VERSION
    info = ModelInfo(
        robot, settings.control_rate, settings.observation, probes, training, settings.low_pass
    )
    with tempfile.NamedTemporaryFile(suffix=".onnx") as trial:
        Path(trial.name).write_bytes(with_info(model.SerializeToString(), info))
        Output(path, Kind.MODEL).write(Model(trial.name).content)
