"""`import` on the faults that makers' URDFs have: each is mended, or named with its cure."""

import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import trimesh
import yaml
from test_import import SOLE, X, assert_same_robot, biped, fixed, imported, mesh_sole, part

from push_recovery.errors import UserError
from push_recovery.importing.importer import NeedsEditingError
from push_recovery.importing.verification import import_fault
from push_recovery.robot.robot_file import load_robot
from push_recovery.robot.symmetry import joint_mirror

from support import assert_refused, cli


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("plain"), biped())[0]


def edited(text, changes, sides="ab"):
    """Set attributes by path. A `#` in a path or a value stands for each side's letter."""
    root = ET.fromstring(text)
    for side in sides:
        for path, attributes in changes.items():
            for name, value in attributes.items():
                root.find(path.replace("#", side)).set(name, value.replace("#", side))
    return ET.tostring(root, encoding="unicode")


def of(number, element):
    return f"joint[@name='to_#{number}']/{element}"


def shape(geometry, origin, kind="collision"):
    return f"<{kind}><origin {origin}/><geometry><{geometry}/></geometry></{kind}>"


def assert_sole(robot, size=(0.2, 0.08), middle=(0.03, 0, -0.05)):
    np.testing.assert_allclose([box.size[:2] for box in robot.foot_boxes], [size] * 2, atol=1e-4)
    np.testing.assert_allclose(robot.sole_offsets, [middle] * 2, atol=1e-4)


def with_joint_below_the_knee(drop):
    extra = (part(f"{side}8", f"{side}4", f"0 0 {-drop}", mass=0.2) for side in "ab")
    changes = {of(5, "parent"): {"link": "#8"}, of(5, "origin"): {"xyz": f"0 0 {drop - 0.3}"}}
    return edited(biped(*extra), changes)


def test_a_knee_of_two_joints_shares_its_bend(tmp_path):
    robot, notes = imported(tmp_path, with_joint_below_the_knee(0.08))
    assert (robot.feet, robot.shins) == (("a6", "b6"), ("a8", "b8"))
    assert robot.drives["to_a4"].stance == robot.drives["to_b8"].stance == 0.35
    assert "several joints" in notes


def test_markers_under_the_sole_do_not_tilt_it(tmp_path, plain):
    markers = (shape('box size=".01 .01 .01"', f'xyz="{x} 0 -.049"') for x in (-0.075, 0.135))
    robot, _ = imported(tmp_path, biped(sole=SOLE + "".join(markers)))
    assert_sole(robot)
    assert robot.drives == plain.drives


def test_soles_that_differ_become_mirror_images(tmp_path):
    changes = {"link[@name='#6']/collision/origin": {"rpy": ".05 0 0"}}
    robot, notes = imported(tmp_path, edited(biped(), changes, "b"))
    assert "soles differ" in notes
    assert_sole(robot)
    assert robot.drives["to_a6"].stance == robot.drives["to_b6"].stance == 0


@pytest.mark.parametrize("side", "ab")
def test_a_joints_origin_may_be_anywhere_on_its_axis(tmp_path, plain, side):
    changes = {
        of(2, "origin"): {"xyz": "-.08 0 0"},
        of(3, "origin"): {"xyz": ".08 0 0"},
        "link[@name='#2']/inertial/origin": {"xyz": ".08 0 0"},
        of(6, "origin"): {"xyz": ".05 0 0"},
        "link[@name='#6']/inertial/origin": {"xyz": "-.05 0 0"},
        "link[@name='#6']/collision/origin": {"xyz": "-.02 0 -.04"},
    }
    robot, _ = imported(tmp_path, edited(biped(), changes, side))
    assert_sole(robot)
    assert robot.drives == plain.drives


def test_shoulders_on_one_line_are_paired_wherever_their_origins_are(tmp_path):
    arms = [
        part("u0", "top", "0 .3 .2", com="0 0 -.1"),
        part("v0", "top", "0 0 .2", com="0 -.3 -.1"),
    ]
    imported(tmp_path, biped(*arms))
    file = yaml.safe_load((tmp_path / "r.yaml").read_text())
    for name, pairs in (("to_u0", False), ("to_v0", True)):
        file["drives"][name] = file["locked"].pop(name)
        (tmp_path / "r.yaml").write_text(yaml.safe_dump(file))
        robot = load_robot(tmp_path / "r.yaml")
        if not pairs:
            with pytest.raises(UserError, match="'to_u0' has no mirror image"):
                joint_mirror(robot)
    index = robot.joint_names.index
    assert joint_mirror(robot).source[index("to_u0")] == index("to_v0")


@pytest.mark.parametrize("limits", ['effort="1e9" velocity="1e9"', 'effort="-1"', ""])
def test_placeholder_limits_are_asked_for_in_the_robot_file(tmp_path, limits):
    with pytest.raises(NeedsEditingError, match=r"real limits as `max_torque`"):
        imported(tmp_path, biped().replace('effort="80" velocity="15"', limits))
    path = tmp_path / "r.yaml"
    with pytest.raises(UserError, match="`max_torque` and `max_speed` under `actuators`"):
        load_robot(path)
    path.write_text(path.read_text().replace("max_torque: null", "max_torque: 70"))
    robot = load_robot(path)
    assert {each.max_torque for each in robot.actuators} == {70}
    assert import_fault(robot) is None


def test_knees_that_only_bend_backwards_are_noted(tmp_path):
    robot, notes = imported(tmp_path, with_ranges(4, ("-2", ".1"), ("-2", ".1")))
    assert robot.pose["to_a4"] == -0.7
    assert "knees bend backwards" in notes


def test_rotor_inertia_and_soft_limits_are_kept(tmp_path):
    extra = '<dynamics armature=".05"/><safety_controller soft_lower_limit="-1.5" k_velocity="9"/>'
    robot, _ = imported(tmp_path, biped().replace("<limit", f"{extra}<limit"))
    assert {each.armature for each in robot.actuators} == {0.05}
    assert set(robot.ranges.values()) == {(-1.5, 2)}


def test_a_sole_of_capsules_is_not_the_ankles_cover(tmp_path):
    rails = (
        shape('capsule radius=".01" length=".2"', f'xyz=".03 {y} -.04" rpy="0 1.570796 0"')
        for y in (-0.04, 0.04)
    )
    cover = shape('box size=".08 .05 .03"', 'xyz="0 0 -.01"')
    assert_sole(imported(tmp_path, biped(sole="".join(rails) + cover))[0])


def test_an_origin_may_be_a_quaternion(tmp_path):
    sole = shape('box size=".08 .2 .02"', 'xyz=".03 0 -.04" quat_xyzw="0 0 .70710678 .70710678"')
    assert_sole(imported(tmp_path, biped(sole=sole))[0])


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_collada_mesh_is_read_in_its_own_unit(tmp_path, unit):
    text = trimesh.creation.box(np.divide((0.2, 0.08, 0.02), unit)).export(file_type="dae").decode()
    (tmp_path / "f.dae").write_text(
        text.replace("</asset>", f'<unit name="u" meter="{unit}"/></asset>')
    )
    sole = shape('mesh filename="f.dae"', 'xyz=".03 0 -.04"')
    assert_sole(imported(tmp_path, biped(sole=sole))[0])


def test_a_missing_sole_is_named_and_the_ankles_cover_is_not_taken_for_it(tmp_path):
    trimesh.creation.box((200, 80, 20)).export(tmp_path / "sole.stl")
    cover = shape('box size=".08 .05 .03"', 'xyz="0 0 -.01"')
    with pytest.raises(UserError, match=r"sole\.STL is missing \(sole\.stl is there"):
        imported(tmp_path, biped(sole=mesh_sole("sole.STL") + cover))


def test_a_foot_sensor_may_be_on_a_fixed_joint(tmp_path):
    plates = (
        part(f"{side}7", f"{side}6", "0 0 -.01", mass=0.01, kind="fixed")
        + f'<gazebo reference="to_{side}7"><sensor type="force_torque"/></gazebo>'
        for side in "ab"
    )
    robot, _ = imported(tmp_path, biped(*plates))
    assert robot.foot_sensors
    assert [(each.link, each.frame) for each in robot.foot_mounts] == [("a6", "a7"), ("b6", "b7")]


def test_the_trunk_gets_a_shape_around_its_mass(tmp_path):
    root = ET.fromstring(biped())
    low = shape('box size=".1 .1 .05"', 'xyz="0 0 0"')
    whole = shape('box size=".16 .2 .4"', 'xyz="0 0 .15"', "visual")
    root.find("link[@name='top']").extend(map(ET.fromstring, (low, whole)))
    robot, _ = imported(tmp_path, ET.tostring(root, encoding="unicode"))
    assert robot.links[robot.link_index["top"]].shapes[0].size == pytest.approx((0.16, 0.2, 0.4))


def test_too_large_an_inertia_does_not_stretch_the_trunk_to_the_ground(tmp_path):
    moments = {"link[@name='hub']/inertial/inertia": {"ixx": "1", "iyy": "1"}}
    robot, _ = imported(tmp_path, edited(biped(), moments))
    assert robot.links[0].shapes[0].size[2] == pytest.approx(0.4, abs=0.01)


def with_ranges(number, left, right):
    text = edited(
        biped(), {of(number, "limit"): dict(zip(("lower", "upper"), left, strict=True))}, "a"
    )
    return edited(
        text, {of(number, "limit"): dict(zip(("lower", "upper"), right, strict=True))}, "b"
    )


NOTED = {
    "flipped ankle": (with_ranges(5, ("-.9", ".5"), ("-.5", ".9")), "'to_b5'.* one is flipped"),
    "cut linkage": (
        biped(*(part(f"{s}8", f"{s}4", "0 0 -.1", mass=1e-3) for s in "ab")),
        "cut linkage do: to_.8, to_.8",
    ),
    "unknown physics": (
        biped("<loop_joint/>").replace("<limit", '<dynamics stiffness="3"/><limit'),
        "not modelled.*<dynamics stiffness>, <robot><loop_joint>",
    ),
    "placeholder speed": (biped().replace('"15"', '"1000"'), "assumed a speed limit of 20"),
    "damping too great to simulate": (
        biped().replace("<limit", '<dynamics damping="9"/><limit'),
        "lowered joint damping",
    ),
}


@pytest.mark.parametrize("kind", NOTED)
def test_what_may_be_wrong_is_noted(tmp_path, plain, kind):
    text, note = NOTED[kind]
    robot, notes = imported(tmp_path, text)
    assert_same_robot(robot, plain)
    assert robot.locked.keys() == plain.locked.keys()
    assert re.search(note, notes)


REFUSED = {
    "flipped knee": (with_ranges(4, ("-.1", "2.2"), ("-2.2", ".1")), "'to_b4'.* one is flipped"),
    "swapped limits": (
        with_ranges(2, (".5", "-.5"), (".5", "-.5")),
        "lower limit.* above its upper",
    ),
    "short shin": (
        edited(biped(), {of(5, "origin"): {"xyz": "0 0 -.27"}}, "b"),
        r"'to_b5' is 0\.030 m .* mirror image of 'to_a5'",
    ),
    "heavy thigh": (
        edited(biped(), {"link[@name='#3']/inertial/mass": {"value": "25"}}, "b"),
        "mass of 'a3' or 'b3'",
    ),
    "no ranges": (biped().replace('lower="-2" upper="2"', ""), "Only hinges with a range move"),
    "sole in mm": (biped().replace(".2 .08 .02", "200 80 20"), "200 m long.*Check the scale"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_only_the_makers_file_can_mend_is_refused_with_its_cause(tmp_path, kind):
    text, message = REFUSED[kind]
    with pytest.raises(UserError, match=message):
        imported(tmp_path, text)
    assert not (tmp_path / "r.yaml").exists()


FAILING = {
    "passive spring": (
        edited(with_joint_below_the_knee(0.05), {of(8, "limit"): {"effort": "0"}}),
        "to_a8, to_b8 have no motor.* passive",
    ),
    "weak knees": (
        edited(biped(), {of(n, "limit"): {"effort": "4", "velocity": "2"} for n in (3, 4, 5)}),
        "cannot bear its 26 kg.* limit of 4 N·m",
    ),
    "hardly any damping": (
        biped().replace('effort="80" velocity="15"', 'effort="2" velocity="90"'),
        "hung up, .* still moves",
    ),
    "mass far ahead": (
        biped(part("load", "top", "2 0 0", X, 20, kind="fixed")),
        "centre of mass is .* ahead",
    ),
    "ankles that cannot level the soles": (
        edited(biped(), {of(n, "limit"): {"lower": ".3", "upper": "1"} for n in (3, 4, 5)}),
        "pitched by .* range of to_.3, to_.4, to_.5",
    ),
}


@pytest.mark.parametrize("kind", FAILING)
def test_a_result_that_fails_its_check_is_written_with_its_cause(tmp_path, kind):
    text, message = FAILING[kind]
    with pytest.raises(NeedsEditingError, match=message):
        imported(tmp_path, text)
    assert yaml.safe_load((tmp_path / "r.yaml").read_text())["feet"] == ["a6", "b6"]


def test_the_command_fails_but_draws_a_robot_that_needs_editing(tmp_path):
    (tmp_path / "r.urdf").write_text(biped().replace('"80"', '"1e9"'))
    assert_refused(cli("import", "r.urdf", "--out", "r.yaml", cwd=tmp_path), "Wrote r.yaml")
    assert (tmp_path / "r.png").exists()


def test_locked_lines_can_be_moved_to_drives_as_they_are(tmp_path):
    robot, _ = imported(tmp_path, biped('<link name="lamp"/>', fixed("top", "lamp")))
    path = tmp_path / "r.yaml"
    path.write_text(path.read_text().replace("locked:\n", "") + "locked:\n")
    driven = load_robot(path)
    assert sorted(robot.locked) == ["to_p1", "to_p2", "to_q1", "to_q2"]
    for name, lock in robot.locked.items():
        drive = driven.drives[name]
        assert (drive.stance, drive.kp, drive.kd) == (lock.angle, lock.kp, lock.kd)
    assert import_fault(driven) is None


def test_a_stance_that_is_off_says_by_how_much(tmp_path):
    imported(tmp_path, biped())
    path = tmp_path / "r.yaml"
    path.write_text(path.read_text().replace("to_a4:  {stance: 0.7", "to_a4:  {stance: 0.9"))
    with pytest.raises(UserError, match=r"'a6' .* pitched by \+0\.20. rad; 'a6' is \d+ mm above"):
        load_robot(path)
