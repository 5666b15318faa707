"""Each trainer's format, against its runtime's arithmetic as written out here."""

import dataclasses
import json

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from push_recovery import Model, UserError, import_policy
from push_recovery.policy.policy import policy_of
from push_recovery.robot.state import Frame, JointState, standing_state

from policies import MOTORS, POSE, stiff_g1, write_graph
from support import assert_refused, cli

RNG = np.random.default_rng(0)
ORDER = RNG.permutation(29).tolist()  # the motor of each of the policy's joints
NAMES = [MOTORS[motor] for motor in ORDER]
DEFAULT = np.array([POSE[name] for name in NAMES])
KP, KD = 20.0 + np.arange(29), 1 + np.arange(29) / 16
STEPS = 12


@dataclasses.dataclass
class Sample:
    """A state as the trainers' runtimes have it: joints in the policy's order, and body axes."""

    rotation: Rotation
    gyro: np.ndarray
    velocity: np.ndarray
    angles: np.ndarray
    speeds: np.ndarray
    command: np.ndarray

    @property
    def gravity(self):
        return self.rotation.inv().apply([0, 0, -1])


SAMPLES = [
    Sample(
        Rotation.random(random_state=step),
        *RNG.normal(size=(2, 3)),
        *RNG.normal(size=(2, 29)),
        RNG.uniform(-0.2, 0.2, 3) * (step not in (5, 6)),
    )
    for step in range(STEPS)
]


def weights(width, count=29):
    return np.random.default_rng(1).normal(0, 0.05, (width, count))


def targets(model, names=NAMES):
    """Return the imported policy's targets for the samples. A reset makes it give them again."""
    policy, robot, runs = policy_of(model), model.robot, []
    into, out_of = [NAMES.index(n) for n in robot.joint_names], list(names)
    for _ in range(2):
        policy.reset()
        runs.append([])
        for each in SAMPLES:
            motion = each.rotation.apply([each.velocity, each.gyro])
            state = dataclasses.replace(
                standing_state(robot),
                pelvis=Frame(np.zeros(3), each.rotation.as_matrix(), *motion),
                joints=JointState(each.angles[into], each.speeds[into], np.zeros(29)),
            )
            policy.steer(each.command)
            given = policy.act(state).targets
            runs[-1].append([given[name] for name in out_of])
    assert runs[0] == runs[1]
    return np.array(runs[0])


def gains(model):
    return np.array(
        [(model.robot.drives[name].kp, model.robot.drives[name].kd) for name in NAMES]
    ).T


def listed(values):
    return ",".join(f"{value:.4f}" for value in values)


MJLAB = {
    "joint_names": ",".join(NAMES),
    "joint_stiffness": listed(KP),
    "joint_damping": listed(KD),
    "default_joint_pos": listed(DEFAULT),
    "action_scale": listed(KD / 5),
    "observation_names": "base_lin_vel,base_ang_vel,projected_gravity,joint_pos,joint_vel,actions,"
    "command",
}


def test_mjlab_clips_then_scales_and_takes_the_velocity_at_the_imu(tmp_path):
    details = {
        "observation_terms_scale": "1.000,0.500;0.250;2.000,1.000,1.000,0.050,1.000,1.000",
        "observation_terms_clip": "-inf;inf,-0.300;0.300" + ",-inf;inf" * 5,
        "observation_terms_history_length": "0.000,0.000,2.000,0.000,0.000,0.000,0.000",
    }
    matrix = weights(102)
    model = import_policy(
        write_graph(tmp_path / "p.onnx", matrix, MJLAB | details), "g1", tmp_path / "m.onnx"
    )
    action, expected = np.zeros(29), []
    for before, now in zip([SAMPLES[0], *SAMPLES], SAMPLES, strict=False):
        at_imu = now.velocity + np.cross(now.gyro, [0.04525, 0, -0.08339])
        gyro = np.clip(now.gyro, -0.3, 0.3) * [0.5, 0.25, 2]
        joints = np.r_[now.angles - DEFAULT, 0.05 * now.speeds]
        action = (
            np.r_[at_imu, gyro, before.gravity, now.gravity, joints, action, now.command] @ matrix
        )
        expected.append(DEFAULT + KD / 5 * action)
    assert targets(model) == pytest.approx(np.array(expected), abs=1e-5)
    assert gains(model) == pytest.approx(np.array([KP, KD]))


def test_what_mjlab_leaves_out_is_named_and_can_be_given(tmp_path):
    source = write_graph(tmp_path / "p.onnx", weights(99), MJLAB)
    result = cli("import-policy", source, "--robot", "g1", "--out", tmp_path / "m.onnx")
    assert "assumes a control rate of 50 Hz" in result.stdout
    assert "99 values: linear_velocity" in cli("inspect", tmp_path / "m.onnx").stdout
    (tmp_path / "c.yaml").write_bytes(b"\xef\xbb\xbfcontrol_rate: 100\r\n")
    info = import_policy(source, "g1", tmp_path / "m.onnx", tmp_path / "c.yaml").info
    assert (info.control_rate, len(info.training["assumed"])) == (100, 1)


def deploy_yaml(folder, **observations):
    def term(**fields):
        return {"params": {}, "clip": None, "scale": None, "history_length": 3} | fields

    config = {
        "joint_ids_map": ORDER,
        "step_dt": 0.02,
        "stiffness": KP[np.argsort(ORDER)].tolist(),
        "damping": KD[np.argsort(ORDER)].tolist(),
        "default_joint_pos": DEFAULT.tolist(),
        "commands": {
            "base_velocity": {
                "ranges": {"lin_vel_x": (-0.1, 1), "lin_vel_y": [-1, 1], "ang_vel_z": [-1, 0.05]}
            }
        },
        "actions": {
            "JointPositionAction": {
                "clip": None,
                "scale": [9.0] * 29,
                "offset": (DEFAULT + 0.1).tolist(),
                "joint_ids": slice(None),
            }
        },
        "observations": observations
        | {
            "base_ang_vel": term(scale=[0.2] * 3, clip=[-0.1, 0.1]),
            "velocity_commands": term(),
            "joint_pos_rel": term(params={"asset_cfg": {"joint_ids": [4, 2]}}),
            "last_action": term(),
        },
    }
    (folder / "params").mkdir(exist_ok=True)
    (folder / "params" / "deploy.yaml").write_text(yaml.dump(config, sort_keys=False))
    return folder / "params" / "deploy.yaml"


@pytest.mark.parametrize("gym", [False, True])
def test_unitree_has_gains_by_motor_and_a_history_by_term_or_by_frame(tmp_path, gym):
    deploy_yaml(tmp_path, use_gym_history=gym, scale_first=gym)
    matrix = weights(111)
    beside = {"save_as_external_data": True, "location": "policy.onnx.data"}
    source = write_graph(tmp_path / "exported" / "policy.onnx", matrix, **beside)
    import_policy(source, "g1", tmp_path / "m.onnx")
    source.with_suffix(".onnx.data").unlink()
    model, action, frames, expected = Model(tmp_path / "m.onnx"), np.zeros(29), [], []
    for now in SAMPLES:
        gyro = np.clip(0.2 * now.gyro, -0.1, 0.1) if gym else 0.2 * np.clip(now.gyro, -0.1, 0.1)
        command = np.clip(now.command, [-0.1, -1, -1], [1, 1, 0.05])
        frame = [gyro, command, (now.angles - DEFAULT)[[4, 2]], action]
        frames = [*frames[1:], frame] if frames else [frame] * 3
        groups = frames if gym else zip(*frames, strict=True)
        action = np.concatenate([part for group in groups for part in group]) @ matrix
        expected.append(DEFAULT + 0.1 + 9 * action)
    assert targets(model) == pytest.approx(np.array(expected), abs=1e-5)
    assert gains(model) == pytest.approx(np.array([KP, KD]))
    lower, upper = np.array([model.robot.ranges[name] for name in NAMES]).T
    assert ((expected < lower) | (expected > upper)).any()


def test_unitrees_clock_has_ticked_twice_by_the_first_action(tmp_path):
    config = deploy_yaml(tmp_path, gait_phase={"params": {"period": 0.6}})
    source = write_graph(tmp_path / "p.onnx", np.eye(113, 29) * (np.arange(29) < 2))
    actions = (
        targets(import_policy(source, "g1", tmp_path / "m.onnx", config)) - DEFAULT - 0.1
    ) / 9
    phase = 2 * np.pi * (2 + np.arange(STEPS)) * 0.02 / 0.6
    assert actions[:, :2] == pytest.approx(np.c_[np.sin(phase), np.cos(phase)], abs=1e-6)


def io_descriptors(folder, command="generated_commands", shape=3):
    def term(name, scale=None, **fields):
        overloads = {"clip": None, "history_length": 0, "scale": scale}
        return {
            "full_path": f"isaaclab.envs.mdp.observations.{name}",
            "overloads": overloads,
        } | fields

    action = {"full_path": "isaaclab.envs.mdp.actions.joint_actions.JointPositionAction"}
    action |= {"joint_names": NAMES[5:1:-1], "scale": 0.5, "offset": 0.1, "clip": [[-0.2, 0.3]] * 4}
    robot = {"joint_names": NAMES, "default_joint_pos": DEFAULT.tolist()}
    robot |= {"default_joint_stiffness": KP.tolist(), "default_joint_damping": KD.tolist()}
    terms = [
        term(command, shape=[shape]),
        term("joint_pos", joint_names=NAMES[:2]),
        term("joint_vel_rel", 0.05, joint_names=NAMES),
        term("last_action"),
    ]
    config = {
        "actions": [action],
        "articulations": {"robot": robot},
        "observations": {"policy": terms},
        "scene": {"dt": 0.01},
    }
    (folder / "io.yaml").write_text(yaml.safe_dump(config))
    return folder / "io.yaml"


def test_isaac_lab_may_be_recurrent_and_drive_only_some_joints(tmp_path):
    matrix = weights(38, 4)
    source = write_graph(tmp_path / "p.onnx", matrix, recurrent=True)
    model = import_policy(source, "g1", tmp_path / "m.onnx", io_descriptors(tmp_path))
    action, expected = np.zeros(4), np.tile(DEFAULT, (STEPS, 1))
    for row, now in zip(expected, SAMPLES, strict=True):
        action = action + np.r_[now.command, now.angles[:2], 0.05 * now.speeds, action] @ matrix
        row[5:1:-1] = np.clip(0.1 + 0.5 * action, -0.2, 0.3)
    assert targets(model) == pytest.approx(expected, abs=1e-5)
    assert model.info.control_rate == 100


HOLOSOMA = {"dof_names": json.dumps(NAMES), "kp": str(KP.tolist()), "kd": str(KD.tolist())}


def test_holosoma_sorts_its_terms_and_stops_its_clock_to_stand(tmp_path):
    matrix = weights(100)
    model = import_policy(
        write_graph(tmp_path / "p.onnx", matrix, HOLOSOMA), "g1", tmp_path / "m.onnx"
    )
    pose = np.array([model.robot.pose[name] for name in NAMES])
    action, expected = np.zeros(29), []
    ticks = [1, 2, 3, 4, 5, None, None, 0, 1, 2, 3, 4]
    for now, tick in zip(SAMPLES, ticks, strict=True):
        phase = np.full(2, np.pi) if tick is None else np.array([0, np.pi]) + 2 * np.pi * tick / 50
        first = np.r_[action, 0.25 * now.gyro, now.command[[2, 0, 1]], np.cos(phase)]
        action = (
            np.r_[first, now.angles - pose, 0.05 * now.speeds, now.gravity, np.sin(phase)] @ matrix
        )
        expected.append(pose + 0.25 * action)
    assert targets(model) == pytest.approx(np.array(expected), abs=1e-5)
    assert model.robot.pose["right_shoulder_roll_joint"] == -0.2


def test_a_newer_holosoma_file_brings_its_own_terms_and_fills_its_history_with_zeros(tmp_path):
    terms = {"dof_vel": {"scale": 0.1, "clip": [-0.05, 0.05]}, "base_ang_vel": {"scale": 2.0}}
    experiment = {
        "observation": {"groups": {"actor_obs": {"terms": terms, "history_length": 2}}},
        "robot": {"control": {"action_scale": 0.5}, "init_state": {"default_joint_angles": POSE}},
        "simulator": {"config": {"sim": {"fps": 200, "control_decimation": 4}}},
    }
    matrix, metadata = weights(64), HOLOSOMA | {"experiment_config": json.dumps(experiment)}
    model = import_policy(
        write_graph(tmp_path / "p.onnx", matrix, metadata), "g1", tmp_path / "m.onnx"
    )
    first = np.r_[
        [0] * 3, 2 * SAMPLES[0].gyro, [0] * 29, np.clip(SAMPLES[0].speeds / 10, -0.05, 0.05)
    ]
    assert targets(model)[0] == pytest.approx(DEFAULT + 0.5 * first @ matrix, abs=1e-5)


@pytest.mark.parametrize(
    ("width", "changes", "robot", "words"),
    [
        (99, {"observation_names": "joint_pos,height_scan"}, "g1", "'height_scan' is unknown"),
        (98, {}, "g1", "takes 98 values, and its terms make 99"),
        (99, {}, "valkyrie", "Is it for another robot"),
        (99, {"joint_damping": "1,2"}, "g1", "29 stiffnesses and 2 dampings"),
        (99, {"action_scale": "half"}, "g1", "not as mjlab writes it"),
        (99, {"default_joint_pos": listed(DEFAULT + 20)}, "g1", "outside its range"),
        (99, {"push_recovery": "{}"}, "g1", "already a model file"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused(tmp_path, width, changes, robot, words):
    source = write_graph(tmp_path / "p.onnx", weights(width), MJLAB | changes)
    with pytest.raises(UserError, match=words):
        import_policy(source, robot, tmp_path / "m.onnx")
    assert not (tmp_path / "m.onnx").exists()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"observation": [{"term": "comand"}]}, "unknown term 'comand'. Did you mean 'command'"),
        ({"observation": [{"term": "clock"}]}, "needs a `clock`"),
        ({"observation": [{"term": "command", "components": [3]}]}, "components 0 to 2"),
        ({"observation": [{"term": "command", "history": 10**9}]}, "history"),
        ({"action": {"scale": [1, 2]}}, "has 2 values, and needs 29"),
        ({"action": {"scale": 1}}, "must give 29 finite actions"),
        ({"command_ranges": {"forward": [0.2, 1]}}, "must include zero"),
        ({"tensors": {"observation": "x", "action": "actions"}}, "no tensor 'x'"),
    ],
)
def test_a_wrong_description_is_refused(tmp_path, changes, words):
    with pytest.raises(UserError, match=words):
        stiff_g1(tmp_path, **changes)


def test_other_trainers_unknown_terms_are_refused_by_name(tmp_path):
    source = write_graph(tmp_path / "p.onnx", weights(38, 4))
    for write, words in [
        (lambda: io_descriptors(tmp_path, "height_scan"), "'height_scan' is unknown"),
        (lambda: io_descriptors(tmp_path, shape=4), "'generated_commands' has 4 values"),
        (lambda: deploy_yaml(tmp_path, motion_command={}), "'motion_command' is unknown"),
        (lambda: None, "does not say what it observes"),
    ]:
        with pytest.raises(UserError, match=words):
            import_policy(source, "g1", tmp_path / "m.onnx", write())


def test_nothing_in_the_files_is_run_or_reaches_outside_their_folder(tmp_path):
    config, marker = deploy_yaml(tmp_path), tmp_path / "marker"
    source = write_graph(tmp_path / "exported" / "p.onnx", weights(111))
    clean = config.read_text()
    config.write_text(f"{clean}x: !!python/object/apply:os.mkdir ['{marker}']\n")
    result = cli("import-policy", source, "--robot", "g1", "--out", tmp_path / "m.onnx")
    assert_refused(result, "not valid YAML")
    assert not marker.exists()

    config.write_text(clean)
    write_graph(source, weights(111), save_as_external_data=True, location="xx_w.bin")
    source.with_name("xx_w.bin").rename(tmp_path / "w.bin")
    source.write_bytes(source.read_bytes().replace(b"xx_w.bin", b"../w.bin"))
    with pytest.raises(UserError, match="cannot be read"):
        import_policy(source, "g1", tmp_path / "m.onnx")
