"""From another trainer's ONNX file to a model file. Nothing in the files that it reads is run.

The graph is only ever evaluated by onnxruntime, which knows no operator that reaches outside it.
"""

import dataclasses
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from push_recovery.errors import UserError
from push_recovery.files import MEGABYTE, read_bytes
from push_recovery.outputs import Kind, Output
from push_recovery.policy.description import Description, Tensors
from push_recovery.policy.editing import with_info
from push_recovery.policy.model_file import (
    IMPORTED_MAPPING,
    MAX_BYTES,
    METADATA_KEY,
    Model,
    ModelInfo,
    Probe,
    blank_memory,
    open_session,
)
from push_recovery.policy.readers import find_config, read_description
from push_recovery.robot.description import Drive, Robot, Unwelded
from push_recovery.robot.robot_file import load_robot
from push_recovery.robot.unwelding import unweld

PROBES = 4
BEYOND_RANGE = 1e-3  # rad: exporters round the default angles


def import_policy(
    source: str | Path, robot: str | Path, out: str | Path, config: str | Path | None = None
) -> Model:
    """Turn a policy from mjlab, Isaac Lab, unitree_rl_lab or Holosoma into a model file.

    Args:
        source: The ONNX file.
        robot: A robot file, or the name of a shipped robot.
        out: The model file to write.
        config: The trainer's YAML file, or a description of your own. Unitree's `deploy.yaml` is
            found without it, where the trainer put it.

    Returns:
        The model. `info.training["assumed"]` lists what the files did not say.

    Raises:
        UserError: If a file is damaged, a term is unknown, or the parts do not fit together.
    """
    source = Path(source)
    config = Path(config) if config else find_config(source)
    output = Output(out, Kind.MODEL, others=[source, config])
    graph, machine = _read_graph(source), load_robot(robot)
    metadata = {entry.key: entry.value for entry in graph.metadata_props}
    if METADATA_KEY in metadata:
        raise UserError(f"{source} is already a model file. Use it as it is")
    description, origin = read_description(source, metadata, config, machine)
    del graph.metadata_props[:]  # it may hold a whole URDF, and the paths of a stranger's machine

    content = graph.SerializeToString()
    session = open_session(content, source)
    tensors = description.tensors or _find_tensors(session, source)
    description = dataclasses.replace(description, tensors=tensors)
    info = ModelInfo(
        robot=_as_trained(machine, description, source),
        control_rate=description.control_rate,
        observation=(),
        probes=_probes(session, description, source),
        training=origin,
        action=IMPORTED_MAPPING,
        imported=description,
    )
    with tempfile.NamedTemporaryFile(suffix=".onnx") as trial:
        Path(trial.name).write_bytes(with_info(content, info))
        output.write(Model(trial.name).content)
    return Model(out)


def _read_graph(path: Path) -> onnx.ModelProto:
    """Return the graph, with any weights that its exporter put in a file beside it."""
    content = read_bytes(path, MAX_BYTES)
    try:
        graph = onnx.load_from_string(content)
    except Exception:  # protobuf's errors differ between its implementations
        graph = onnx.ModelProto()
    if not graph.graph.node:
        raise UserError(
            f"{path} is not an ONNX file. Export the policy as one, or if this is a Git LFS "
            "pointer, fetch the file"
        )
    size = len(content)
    for tensor in filter(onnx.external_data_helper.uses_external_data, graph.graph.initializer):
        try:
            place = onnx.external_data_helper.ExternalDataInfo(tensor)
            size += place.length or (path.parent / place.location).stat().st_size
            if size > MAX_BYTES:
                raise UserError(f"{path} has over {MAX_BYTES / MEGABYTE:g} MB of weights")
            # onnx refuses any location outside the folder.
            onnx.external_data_helper.load_external_data_for_tensor(tensor, str(path.parent))
        except (OSError, ValueError, onnx.checker.ValidationError) as error:
            raise UserError(
                f"{path} keeps its weights in a file beside it, which cannot be read: {error}"
            ) from None
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]
    return graph


def _find_tensors(session: Any, source: Path) -> Tensors:
    """Pair each `NAME_in` with its `NAME_out`. What is left is the observation and the action."""
    inputs = [each.name for each in session.get_inputs()]
    outputs = [each.name for each in session.get_outputs()]
    pairs = {name: name.removesuffix("_in") + "_out" for name in inputs if name.endswith("_in")}
    state = {name: partner for name, partner in pairs.items() if partner in outputs}
    inputs = [name for name in inputs if name not in state]
    outputs = [name for name in outputs if name not in state.values()]
    if len(inputs) != 1 or len(outputs) != 1:
        raise UserError(
            f"{source} maps {', '.join(inputs)} to {', '.join(outputs)}, and a policy maps one "
            "observation to one action. Motion trackers cannot be imported. For recurrent state "
            "under other names, give `tensors` in --config"
        )
    return Tensors(inputs[0], outputs[0], state)


def _probes(session: Any, description: Description, source: Path) -> tuple[Probe, ...]:
    """Run the graph on a few inputs, which also shows that the description fits it."""
    tensors, width, count = description.tensors, description.inputs, len(description.action_joints)
    assert tensors
    shapes = {each.name: each.shape for each in (*session.get_inputs(), *session.get_outputs())}
    for name in (tensors.observation, tensors.action, *tensors.state, *tensors.state.values()):
        if name not in shapes:
            raise UserError(f"{source} has no tensor '{name}'. It has: {', '.join(shapes)}")
    if isinstance(taken := (shapes[tensors.observation] or [None])[-1], int) and taken != width:
        terms = (f"{t.term} {description.width(t)} × {t.history}" for t in description.observation)
        raise UserError(
            f"{source} takes {taken} values, and its terms make {width}: {', '.join(terms)}"
        )
    probes = []
    for observation in np.random.default_rng(0).normal(0, 0.1, (PROBES, 1, width)).astype("f"):
        try:
            feed = {tensors.observation: observation} | blank_memory(session, tensors)
            action = np.ravel(session.run([tensors.action], feed)[0])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise UserError(f"{source} does not run: {' '.join(str(error).split())}") from None
        if len(action) != count or not np.isfinite(action).all():
            raise UserError(f"{source} must give {count} finite actions, and gives {len(action)}")
        probes.append(Probe(observation[0].tolist(), action.tolist()))
    return tuple(probes)


def _as_trained(robot: Robot, description: Description, source: Path) -> Robot:
    """Return the robot with the policy's pose and gains. Other joints keep the robot file's."""
    if not description.joints.keys() <= robot.drives.keys() and robot.unwelded:
        robot = unweld(robot)
        if robot.locked:  # these have no motor, so they are welded in every simulation
            robot = dataclasses.replace(robot, unwelded=Unwelded(robot.links, robot.torso))
    count, drives = len(description.action_joints), dict(robot.drives)
    scales = np.abs(np.broadcast_to(description.action.scale, count)).tolist()
    scale_of = dict(zip(description.action_joints, scales, strict=True))
    for name, joint in description.joints.items():
        if name not in drives:
            raise UserError(
                f"{source} has the joint '{name}', which {robot.name} cannot drive. Is it for "
                f"another robot? This one has: {', '.join(drives)}"
            )
        lower, upper = robot.ranges[name]
        if not lower - BEYOND_RANGE <= joint.default <= upper + BEYOND_RANGE:
            raise UserError(
                f"{source}: the default angle of '{name}' is {joint.default:g}, outside its range "
                f"of {lower:g} to {upper:g} rad. Are the joints in the right order?"
            )
        stance = min(max(joint.default, lower), upper)
        drives[name] = Drive(stance, joint.kp, joint.kd, scale_of.get(name) or 1.0)
    return dataclasses.replace(robot, drives=drives, foreign=True)
