"""Model files: sound, damaged and foreign."""

import json
import subprocess
import sys

import numpy as np
import onnx
import pytest

from push_recovery.errors import UserError
from push_recovery.nodes.launching import node_command, ros_arguments
from push_recovery.policy.model_file import METADATA_KEY, Model
from push_recovery.records import digest
from push_recovery.robot.robot_file import load_robot

from support import assert_refused, cli


def edited(model, change):
    graph = onnx.load_from_string(model.content)
    entry = next(each for each in graph.metadata_props if each.key == METADATA_KEY)
    info = json.loads(model.info.metadata()[METADATA_KEY])
    change(graph, info)
    entry.value = json.dumps(info)
    return graph.SerializeToString()


def zero_a_weight(graph, _):
    tensor = max(graph.graph.initializer, key=lambda each: len(each.raw_data))
    tensor.raw_data = bytes(len(tensor.raw_data))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (zero_a_weight, "no longer gives the outputs"),
        (lambda graph, _: graph.ClearField("metadata_props"), "no push_recovery metadata"),
        (lambda _, info: info.update(format=99), "format 99.*Upgrade"),
        (lambda _, info: info.update(format=2, wings=2), "'wings'.*Upgrade"),
        (lambda _, info: info.update(format=2, release="9.0.0", robot=1), "'9.0.0'. Upgrade"),
        (lambda graph, _: setattr(graph, "ir_version", 99), "Upgrade onnxruntime"),
        (lambda _, info: info.pop("robot"), "damaged.*robot"),
        (lambda _, info: info.update(probes=[]), "damaged: probes"),
        (lambda _, info: info["observation"].pop(), "no longer gives the outputs"),
        (lambda _, info: info["observation"].append("smell"), "unknown observation 'smell'"),
    ],
)
def test_an_altered_model_is_refused(model, tmp_path, change, message):
    (tmp_path / "m.onnx").write_bytes(edited(model, change))
    with pytest.raises(UserError, match=message):
        Model(tmp_path / "m.onnx")


def test_a_model_cut_off_anywhere_is_refused(model, tmp_path):
    end = model.content.index(b'"format": ')
    for size in (0, *np.random.default_rng(0).integers(end, size=20)):
        (tmp_path / "m.onnx").write_bytes(model.content[:size])
        with pytest.raises(UserError):
            Model(tmp_path / "m.onnx")


def test_other_runtimes_find_the_joints_and_gains(model):
    metadata = model.session.get_modelmeta().custom_metadata_map
    assert metadata["joint_names"].split(",") == model.robot.joint_names
    assert list(map(float, metadata["default_joint_pos"].split(","))) == model.robot.stance.tolist()
    assert {
        "joint_stiffness",
        "joint_damping",
        "action_scale",
        "observation_names",
    } < metadata.keys()


def test_inference_takes_one_thread_that_does_not_spin(model):
    options = model.session.get_session_options()
    assert options.intra_op_num_threads == 1
    assert options.get_session_config_entry("session.intra_op.allow_spinning") == "0"


def test_inspect_prints_the_servo_law_and_the_gains():
    output = cli("inspect").stdout
    assert "kp*(target - q)" in output
    assert ["leftKneePitch", "1700", "110", "350"] in [
        line.split()[:4] for line in output.splitlines()
    ]


def test_inspect_prints_all_that_a_driver_needs_for_every_joint():
    output = cli("inspect", "g1").stdout
    rows = [line.split() for line in output.splitlines()]
    assert "imu_in_pelvis, on pelvis at xyz 0.04525 0 -0.08339" in output
    assert sum(row[0].endswith("_joint") for row in rows if row) == 2 * 29
    assert ["left_wrist_yaw_joint", "20", "1", "5", "22"] in [row[:5] for row in rows]
    assert ["left_ankle_roll_joint", "0.00722", "1.2", "0.12", "35", "35", "30.86", "40.13"] in rows


@pytest.mark.parametrize("name", ["g1", "valkyrie", "valkyrie_paper"])
def test_one_name_means_one_robot(name):
    assert digest(Model(name).robot) == digest(load_robot(name))


@pytest.mark.parametrize("node", ["policy_node", "gazebo_bridge", "state_estimator"])
def test_a_node_says_once_that_its_model_is_missing(node):
    command = node_command(node, ros_arguments({"model": "no such: file.onnx"}))
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert_refused(result, "'no such: file.onnx' is not a file")
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("nodes.policy_node", {"torch", "mujoco", "gz"}),
        ("nodes.state_estimator", {"torch", "gz"}),
        ("training.train", {"rclpy", "gz"}),
    ],
)
def test_each_program_imports_only_what_it_needs(module, unwanted):
    code = f"import sys, push_recovery.{module}; print(*sys.modules)"
    assert not unwanted & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


def test_onnxruntime_keeps_no_telemetry(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    assert cli("inspect").returncode == 0
    assert not list(tmp_path.iterdir())  # where it would have stored a device id


def test_a_node_that_cannot_import_something_names_its_interpreter():
    code = "import sys; sys.modules['onnxruntime'] = None; import push_recovery.nodes.__main__ as n"
    command = [sys.executable, "-c", f"{code}; n.policy_node()"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert_refused(result, f"{sys.executable} cannot import onnxruntime")
