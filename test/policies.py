"""Small policies in other trainers' formats, and a G1 that only holds a pose."""

import numpy as np
import onnx
import yaml
from onnx import helper, numpy_helper

from push_recovery import JointCommand, import_policy, load_robot

MOTORS = list(load_robot("g1").unitree.motors)
BENT = {"hip_pitch": -0.39, "knee": 0.756, "ankle_pitch": -0.366, "elbow": 0.6}
POSE = {name: next((v for k, v in BENT.items() if k in name), 0.0) for name in MOTORS}


def write_graph(path, weights, metadata=None, recurrent=False, bias=0.0, **saving):
    """Write actions = obs @ weights + bias. A recurrent one adds the sum of its earlier actions."""
    width, count = weights.shape

    def tensor(name, *shape):
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    inputs, outputs = [tensor("obs", 1, width)], [tensor("actions", 1, count)]
    nodes = [helper.make_node("Gemm", ["obs", "w", "b"], ["now" if recurrent else "actions"])]
    if recurrent:
        inputs.append(tensor("h_in", 1, 1, count))
        outputs.append(tensor("h_out", 1, 1, count))
        nodes.append(helper.make_node("Add", ["now", "h_in"], ["h_out"]))
        nodes.append(helper.make_node("Flatten", ["h_out"], ["actions"]))
    values = {"w": weights, "b": np.broadcast_to(bias, count)}
    stored = [numpy_helper.from_array(value.astype("f"), name) for name, value in values.items()]
    model = helper.make_model(
        helper.make_graph(nodes, "policy", inputs, outputs, stored),
        ir_version=8,
        opset_imports=[helper.make_opsetid("", 17)],
    )
    helper.set_model_props(model, metadata or {})
    path.parent.mkdir(exist_ok=True)
    onnx.save(model, path, **saving)
    return path


def stiff_gains(name):
    """The arms' damping is unitree_rl_lab's, which is too much for a plain torque at 1 kHz."""
    return (40, 10) if MOTORS.index(name) >= 15 else (600, 8)


def stiff_g1(folder, **changes):
    """Import a G1 that holds its pose, and aims its left elbow by the forward command."""
    description = {
        "control_rate": 50,
        "joints": {
            name: dict(zip(("default", "kp", "kd"), (angle, *stiff_gains(name)), strict=True))
            for name, angle in POSE.items()
        },
        "action": {"joints": ["left_elbow_joint"], "scale": 2.0},
        "observation": [{"term": "command"}],
    }
    (folder / "stiff.yaml").write_text(yaml.safe_dump(description | changes, sort_keys=False))
    graph = write_graph(folder / "graph.onnx", np.eye(3, 1))
    return import_policy(graph, "g1", folder / "stiff.onnx", folder / "stiff.yaml")


def stiff_command():
    """The same pose, as an outside program would command it."""
    kp, kd = np.array([stiff_gains(name) for name in MOTORS], dtype=float).T
    return JointCommand(MOTORS, np.array([*POSE.values()]), kp, kd)
