"""The robot description, checked against MuJoCo's own kinematics and geometry."""

import dataclasses
import shutil
from functools import partial
from pathlib import Path

import mujoco
import numpy as np
import pytest

from push_recovery.errors import UserError
from push_recovery.files import shipped_folder
from push_recovery.policy.observation import TERMS, observation_mirror, observe
from push_recovery.robot.actuator import Servos
from push_recovery.robot.collisions import colliding_pairs
from push_recovery.robot.falls import GroundGauge
from push_recovery.robot.geometry import (
    Pose,
    cross,
    quaternion_from_rotation,
    rotation_from_quaternion,
)
from push_recovery.robot.links import Inertial
from push_recovery.robot.mjcf import FIRST_LINK, build_mjcf, compile_mjcf, link_frames
from push_recovery.robot.robot_file import load_robot
from push_recovery.robot.state import JointState, RobotState, resting_links, standing_state
from push_recovery.robot.symmetry import FLIP_Y, joint_mirror
from push_recovery.robot.urdf import parse_links, write_urdf
from push_recovery.xml_tools import parse_xml


def random_data(robot, rng):
    model = compile_mjcf(build_mjcf(robot))
    data = mujoco.MjData(model)
    turn = rng.normal(size=4)
    data.qpos[:] = 0, 0, 2, *turn / np.linalg.norm(turn), *rng.uniform(*robot.joint_range)
    data.qvel[:] = rng.normal(size=model.nv)
    mujoco.mj_forward(model, data)
    return model, data


def state_of(robot, data, wrenches=None):
    joints = JointState(data.qpos[7:], data.qvel[6:], data.qvel[6:] * 0)
    links = link_frames(partial(getattr, data))
    return RobotState.from_links(robot, links, joints, wrenches)


def test_valkyrie_keeps_to_the_protocol(robot):
    assert robot.mass == pytest.approx(137.29, abs=0.005)
    assert [box.size for box in robot.foot_boxes] == [(0.27, 0.16, 0.064)] * 2
    radius = {link.name: link.shapes[0].radius for link in robot.links if link.shapes}
    assert min(radius["leftHipPitchLink"], radius["rightHipPitchLink"]) >= 0.08
    assert min(radius[shin] for shin in robot.shins) >= 0.07
    assert len(colliding_pairs(robot)) == 9
    at_zero = resting_links(robot, robot.stance * 0)[robot.foot_indices].position
    assert np.ptp(standing_state(robot).soles.position[:, 1]) <= 1.2 * np.ptp(at_zero[:, 1])
    assert robot.drives["leftKneePitch"].stance <= 0.8


def test_merged_inertia_is_that_of_the_point_masses_together():
    rng = np.random.default_rng(0)
    masses, points = rng.uniform(1, 2, 6), rng.normal(size=(6, 3))
    pose = Pose((1, 2, 3), (0.3, -0.5, 1.0))
    merged = sum(map(Inertial, masses, map(tuple, points)), Inertial()).moved(pose)
    points = pose.apply(points)
    arms = points - np.average(points, axis=0, weights=masses)
    expected = sum(
        m * (r @ r * np.eye(3) - np.outer(r, r)) for m, r in zip(masses, arms, strict=True)
    )
    np.testing.assert_allclose(merged.inertia, expected, atol=1e-12)
    np.testing.assert_allclose(merged.com, np.average(points, axis=0, weights=masses))


@pytest.mark.parametrize("seed", range(5))
def test_state_matches_mujocos_own_sums(robot, seed):
    model, data = random_data(robot, np.random.default_rng(seed))
    mujoco.mj_subtreeVel(model, data)
    state = state_of(robot, data)
    np.testing.assert_allclose(state.com_position, data.subtree_com[FIRST_LINK], atol=1e-8)
    np.testing.assert_allclose(state.com_velocity, data.subtree_linvel[FIRST_LINK], atol=1e-8)
    ours = resting_links(robot, data.qpos[7:]).position @ state.pelvis.rotation.T + data.qpos[:3]
    np.testing.assert_allclose(ours, data.xpos[FIRST_LINK:], atol=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_ground_clearance_matches_mujocos_distances(robot, seed):
    model, data = random_data(robot, np.random.default_rng(seed))
    distances = np.array(
        [mujoco.mj_geomDistance(model, data, 0, g, 9, None) for g in range(1, model.ngeom)]
    )
    links = model.geom_bodyid[1:] - FIRST_LINK
    clearance = GroundGauge(robot).clearance(link_frames(partial(getattr, data)))
    feet, body = clearance.feet, clearance.body
    np.testing.assert_allclose(
        feet, [distances[links == i][0] for i in robot.foot_indices], atol=1e-8
    )
    assert body == pytest.approx(distances[~np.isin(links, robot.foot_indices)].min())


def test_a_mirrored_robot_gives_the_mirrored_observation(robot):
    rng = np.random.default_rng(1)
    model, data = random_data(robot, rng)
    wrenches, target = rng.uniform(0, 900, (2, 6)), rng.normal(size=len(robot.joints))
    mirror = observation_mirror(robot, TERMS)
    expected = (
        observe(robot, TERMS, state_of(robot, data, wrenches), target)[mirror.source] * mirror.sign
    )
    joints = joint_mirror(robot)
    data.qpos[:] = (
        *data.qpos[:3] * FLIP_Y,
        *data.qpos[3:7] * (1, -1, 1, -1),
        *data.qpos[7:][joints.source] * joints.sign,
    )
    data.qvel[:] = (
        *data.qvel[:3] * FLIP_Y,
        *data.qvel[3:6] * -FLIP_Y,
        *data.qvel[6:][joints.source] * joints.sign,
    )
    mujoco.mj_forward(model, data)
    mirrored = observe(
        robot, TERMS, state_of(robot, data, wrenches[::-1]), target[joints.source] * joints.sign
    )
    np.testing.assert_allclose(
        mirrored, expected, atol=0.01
    )  # the maker's masses are not quite even


@pytest.mark.parametrize("plain", [False, True])
def test_servos_never_pass_the_torque_limit_or_drive_past_the_speed_limit(robot, plain):
    servo = Servos(robot.actuators, plain)
    error, speed = np.random.default_rng(0).normal(
        0, [[[1.0]], [[10.0]]], (2, 2000, len(robot.joints))
    )
    torque = servo.torque(robot.command(error), 0 * error, speed)
    assert (np.abs(torque) <= [each.max_torque for each in robot.actuators]).all()
    assert (torque * speed <= 0)[np.abs(speed) > servo.max_speed].all()


def test_quaternions_survive_the_trip_through_a_matrix():
    quaternions = np.vstack([np.eye(4), np.random.default_rng(0).normal(size=(200, 4))])
    quaternions /= np.linalg.norm(quaternions, axis=1, keepdims=True)
    again = [quaternion_from_rotation(each) for each in rotation_from_quaternion(quaternions)]
    np.testing.assert_allclose(np.abs((again * quaternions).sum(axis=1)), 1)


def test_cross_is_numpys():
    first, second = np.random.default_rng(0).normal(size=(2, 4, 5, 3))
    np.testing.assert_allclose(cross(first, second[0]), np.cross(first, second[0]))


def test_written_urdf_reads_back_even_with_markup_in_names(robot):
    links = [
        dataclasses.replace(link, name='<b a="&">') if link.name == "torso" else link
        for link in robot.links
    ]
    again = parse_links(parse_xml(write_urdf("<x>", links).encode(), Path()), Path())
    assert [link.name for link in again] == [link.name for link in links]
    for ours, theirs in zip(links, again, strict=True):
        np.testing.assert_allclose(theirs.inertial.inertia, ours.inertial.inertia, atol=1e-8)
        assert len(theirs.shapes) == len(ours.shapes)


@pytest.fixture
def robot_file(tmp_path):
    shutil.copy(shipped_folder("urdf") / "valkyrie.urdf", tmp_path)
    return Path(shutil.copy(shipped_folder("urdf") / "valkyrie.yaml", tmp_path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_robot(robot, robot_file, encoding):
    for path in (robot_file, robot_file.with_suffix(".urdf")):
        path.write_text(path.read_text(), encoding, newline="\r\n")
    assert load_robot(robot_file) == robot


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("torso: torso", "trunk: torso", "unknown key 'trunk'. Valid keys: name, urdf, torso"),
        ("kd: 30", "kv: 30", "drives.torsoYaw.kv'. Valid keys: stance, kp, kd"),
        ("kd: 30", "kd: soft", "drives.torsoYaw.kd: .* valid number"),
        ("kd: 30", "kd: .nan", "drives.torsoYaw.kd: .* finite"),
        ("torsoYaw:", "waist:", "no joint 'waist'. Valid joints: torsoYaw"),
        ("stance: 0.05", "stance: 3", "stance of 'torsoPitch' is outside"),
        ("stance: 0.8", "stance: 0.3", "soles are not flat"),
        ("-1.3", "-3", "leftShoulderRoll: the angle -3.0 is outside"),
        ("[leftFoot, rightFoot]", "[rightFoot, leftFoot]", "left foot first"),
        ("valkyrie.urdf", "gone.urdf", "cannot read .*gone.urdf"),
        ("torsoPitch:", "torsoYaw:", "'torsoYaw' is given 2 times"),
        ("name:", "name: [", "not valid YAML"),
        ("name:", "format: 99\nname:", "format 99.*Upgrade"),
        ("kd: 30", "kd: yes", "drives.torsoYaw.kd: .* valid number"),
        ("kd: 30", "kd: 1:30", "drives.torsoYaw.kd: .* valid number"),
        ("action_scale: 0.45", "action_scale: 26", "leftHipPitch.* radians"),
        ("drives:", "sole: {size: [27, 16], middle: [0, 0, -0.09]}\ndrives:", "27 m.*metres"),
        (
            "[leftKneePitchLink, rightKneePitchLink]",
            "[rightKneePitchLink, leftKneePitchLink]",
            "`shins`",
        ),
    ],
)
def test_a_wrong_robot_file_names_its_fault(robot_file, old, new, message):
    robot_file.write_text(robot_file.read_text().replace(old, new, 1))
    with pytest.raises(UserError, match=message):
        load_robot(robot_file)


def test_a_leading_zero_is_not_octal(robot, robot_file):
    robot_file.write_text(robot_file.read_text().replace("kp: 600", "kp: 0600"))
    assert load_robot(robot_file) == robot


def test_names_may_be_in_another_letter_case(robot, robot_file):
    text = robot_file.read_text().replace("leftFoot", "LEFTFOOT").replace("torsoYaw", "torsoyaw")
    robot_file.write_text(text)
    assert load_robot(robot_file) == robot
