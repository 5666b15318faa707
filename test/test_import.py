"""`import`, on a small biped of our own with one quirk at a time."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest
import trimesh

from push_recovery.errors import UserError
from push_recovery.importing.importer import import_robot
from push_recovery.robot.geometry import Pose
from push_recovery.robot.robot_file import load_robot
from push_recovery.robot.state import standing_state
from push_recovery.simulation.interface import Start, World, open_simulator
from push_recovery.simulation.plant import Plant
from push_recovery.xml_tools import format_numbers

from support import assert_refused, cli

X, Y, Z = "1 0 0", "0 1 0", "0 0 1"
SOLE = (
    '<collision><origin xyz=".03 0 -.04"/><geometry><box size=".2 .08 .02"/></geometry></collision>'
)


def part(
    name, parent, xyz="0 0 0", axis=Y, mass=1.0, com="0 0 0", geometry="", kind="revolute", extra=""
):
    moment = 0.004 * mass
    link = f"""<link name="{name}"><inertial><origin xyz="{com}"/><mass value="{mass}"/>
        <inertia ixx="{moment}" iyy="{moment}" izz="{moment}"/></inertial>{geometry}</link>"""
    return (
        link
        + f"""<joint name="to_{name}" type="{kind}"><parent link="{parent}"/><child link="{name}"/>
        <origin xyz="{xyz}"/><axis xyz="{axis}"/>{extra}
        <limit lower="-2" upper="2" effort="80" velocity="15"/></joint>"""
        * bool(parent)
    )


def leg(name, y, x=0.0, sole=SOLE, roll=True):
    """The names say nothing of what the parts are. The foot is `<name>6`."""
    ankle = [
        part(f"{name}5", f"{name}4", "0 0 -.3", Y, 0.1),
        part(f"{name}6", f"{name}5", "0 0 0", X, 0.6, geometry=sole),
    ]
    return "".join(
        [
            part(f"{name}1", "hub", f"{x} {y} -.08", Z, 0.5),
            part(f"{name}2", f"{name}1", axis=X, mass=0.5),
            part(f"{name}3", f"{name}2", mass=2.5, com="0 0 -.15"),
            part(f"{name}4", f"{name}3", "0 0 -.3", mass=1.5, com="0 0 -.12"),
            *(ankle if roll else [part(f"{name}6", f"{name}4", "0 0 -.3", Y, 0.7, geometry=sole)]),
        ]
    )


def biped(*extras, waist="revolute", **legs):
    arms = (
        part(f"{name}1", "top", f"0 {0.15 * y} .25", X, 0.8, f"0 {0.1 * y} 0")
        + part(f"{name}2", f"{name}1", f"0 {0.2 * y} 0", Z, 0.5, f"0 {0.1 * y} 0")
        for name, y in (("p", 1), ("q", -1))
    )
    trunk = part("hub", "", mass=4) + part("top", "hub", "0 0 .05", Y, 8, "0 0 .15", kind=waist)
    parts = [trunk, leg("b", -0.1, **legs), leg("a", 0.1, **legs), *arms, *extras]
    return f'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{"".join(parts)}</robot>'


def imported(folder, text, name="maker.urdf", **options):
    (folder / name).write_text(text)
    robot, notes = import_robot(folder / name, folder / "r.yaml", **options)
    loaded = load_robot(folder / "r.yaml")
    assert loaded.drives == robot.drives
    return loaded, " ".join(notes)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("plain"), biped())[0]


def assert_same_robot(robot, plain):
    assert (robot.pelvis, robot.torso, robot.feet, robot.shins) == (
        "hub",
        "top",
        ("a6", "b6"),
        ("a4", "b4"),
    )
    assert robot.mass == pytest.approx(plain.mass, rel=1e-3)
    ours, theirs = standing_state(robot), standing_state(plain)
    np.testing.assert_allclose(
        ours.com_position - ours.soles.position,
        theirs.com_position - theirs.soles.position,
        atol=2e-3,
    )


def test_the_parts_are_found_and_the_stance_is_balanced(plain):
    assert_same_robot(plain, plain)
    assert plain.mass == pytest.approx(26.0)
    assert len(plain.joints) == 13
    assert (
        plain.locked["to_p1"].angle == -plain.locked["to_q1"].angle == pytest.approx(-1.3, abs=0.01)
    )
    state = standing_state(plain)
    np.testing.assert_allclose(
        state.com_position[:2], state.soles.position[:, :2].mean(axis=0), atol=0.011
    )
    assert plain.drives["to_a4"].stance == 0.7


@pytest.mark.parametrize("simulator", ["gazebo", "mujoco"])
def test_the_gains_are_stable_and_the_mass_is_kept(plain, simulator):
    plant = Plant(open_simulator(simulator, World(plain, 20)))
    plant.reset(Start.upright(plant.world, plain.stance, height=5.0))
    plant.simulator.step(plain.command(plain.stance + 0.1), 600)
    assert np.abs(plant.simulator.joints().velocity).max() < 0.05
    plant.reset(Start.upright(plant.world, plain.stance))
    plant.advance(400)
    assert plant.state.sole_wrenches[:, 2].sum() == pytest.approx(26.0 * 9.81, rel=0.02)


def fixed(parent, child, rpy="0 0 0", kind="fixed"):
    return f"""<joint name="{parent}_{child}" type="{kind}"><origin xyz="0 0 .1" rpy="{rpy}"/>
        <parent link="{parent}"/><child link="{child}"/></joint>"""


def with_rotated_frames(text):
    """The same robot, with each link's frame but the root's turned at random."""
    root, rng = ET.fromstring(text), np.random.default_rng(0)
    turns = {
        link.get("name"): Pose(rpy=tuple(rng.uniform(-1, 1, 3))) for link in root.iter("link")
    } | {"hub": Pose()}

    def rewrite(origin, frame, then=Pose()):
        back = Pose.of(np.zeros(3), frame.rotation.T)
        pose = back @ Pose(tuple(map(float, origin.get("xyz").split()))) @ then
        origin.attrib = {"xyz": format_numbers(pose.xyz), "rpy": format_numbers(pose.rpy)}

    for link in root.iter("link"):
        for origin in link.iter("origin"):
            rewrite(origin, turns[link.get("name")])
    for joint in root.iter("joint"):
        parent, child = (turns[joint.find(end).get("link")] for end in ("parent", "child"))
        rewrite(joint.find("origin"), parent, child)
        axis = joint.find("axis")
        axis.set("xyz", format_numbers(np.array(axis.get("xyz").split(), float) @ child.rotation))
    return ET.tostring(root, encoding="unicode")


def rooted_at_the_torso(text):
    root = ET.fromstring(text)
    waist = root.find("joint[@name='to_top']")
    waist.find("parent").set("link", "top")
    waist.find("child").set("link", "hub")
    waist.find("origin").set("xyz", "0 0 -.05")
    return ET.tostring(root, encoding="unicode")


QUIRKS = {
    "massless frame": (biped('<link name="lamp"/>', fixed("hub", "lamp")), "merged 1"),
    "world root": (
        biped('<link name="world"/>', fixed("world", "hub", kind="floating")),
        "floating",
    ),
    "dummy root, facing y": (
        biped('<link name="base"/>', fixed("base", "hub", "0 0 1.5708")),
        "turned the robot by -90°",
    ),
    "dummy root, facing back": (
        biped('<link name="base"/>', fixed("base", "hub", "0 0 3.1416")),
        "180°",
    ),
    "root is not the pelvis": (rooted_at_the_torso(biped()), "made 'hub' the root"),
    "degenerate inertia": (
        biped().replace('ixx="0.0004"', 'ixx="1e-22"').replace('iyy="0.0004"', 'iyy="0"'),
        "physically possible",
    ),
    "continuous joint": (
        biped().replace('"to_a1" type="revolute"', '"to_a1" type="continuous"'),
        "continuous",
    ),
    "mimic joint": (
        biped(part("finger", "p2", "0 .2 0", mass=1e-4, extra='<mimic joint="to_p2"/>')),
        "mimic",
    ),
    "rotated frames": (with_rotated_frames(biped()), None),
    "tilted axes": (biped().replace(f'<axis xyz="{Z}"/>', '<axis xyz=".3 0 2"/>'), None),
    "toe joints": (biped(*(part(f"{s}7", f"{s}6", ".1 0 -.03", mass=1e-4) for s in "ab")), None),
    "plugin": (biped('<gazebo><plugin name="p" filename="libevil.so"/></gazebo>'), "1 plugins"),
    "missing mesh": (
        biped().replace(
            "</inertial></link>",
            '</inertial><visual><geometry><mesh filename="gone.stl"/></geometry></visual></link>',
            1,
        ),
        "gone.stl",
    ),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_quirk_is_reported_and_changes_nothing(tmp_path, plain, quirk):
    text, note = QUIRKS[quirk]
    robot, notes = imported(tmp_path, text)
    assert_same_robot(robot, plain)
    assert note in notes if note else notes.startswith("no motor has a rotor inertia")
    assert len(robot.joints) == 13
    assert "evil" not in (tmp_path / "r.reduced.urdf").read_text()


def test_five_joint_legs_and_no_waist(tmp_path):
    robot, _ = imported(tmp_path, biped(waist="fixed", roll=False))
    assert (len(robot.joints), robot.torso, robot.links[0].push_point) == (10, "hub", (0, 0, 0))


def test_a_sole_that_is_tilted_at_zero_stands_flat(tmp_path, plain):
    tilted = SOLE.replace('xyz=".03 0 -.04"', 'xyz=".03 0 -.04" rpy="0 .2 0"')
    robot, notes = imported(tmp_path, biped(sole=tilted))
    assert "tilted 11°" in notes
    np.testing.assert_allclose(robot.foot_boxes[0].size[:2], (0.2, 0.08), atol=1e-4)
    assert sum(robot.drives[f"to_a{n}"].stance for n in (3, 4, 5)) == pytest.approx(-0.2, abs=3e-3)


def test_the_knees_tell_the_front_when_the_feet_do_not(tmp_path):
    root = ET.fromstring(biped(sole=SOLE.replace(".03 0", "0 0")))
    for side in "ab":
        root.find(f"joint[@name='to_{side}4']/limit").set("upper", "0")
    robot, notes = imported(tmp_path, ET.tostring(root, encoding="unicode"))
    assert "180°" in notes
    assert robot.feet == ("b6", "a6")


def test_arms_that_are_held_out_ahead_are_lowered(tmp_path):
    arms = (part(f"{n}0", "top", f"0 {y} .2", Y, 1, ".2 0 0") for n, y in (("u", 0.2), ("v", -0.2)))
    robot, _ = imported(tmp_path, biped(*arms))
    assert robot.locked["to_u0"].angle == robot.locked["to_v0"].angle == 1.571


def test_xacro_finds_the_package_that_it_lies_in(tmp_path):
    (tmp_path / "package.xml").write_text("<package><name>maker</name></package>")
    (tmp_path / "body.xacro").write_text(biped())
    text = """<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">
        <xacro:include filename="$(find maker)/body.xacro"/></robot>"""
    assert imported(tmp_path, text, "r.xacro")[0].mass == pytest.approx(26.0)
    with pytest.raises(UserError, match="package 'other'"):
        imported(tmp_path, text.replace("maker", "other"), "r.xacro")


def mesh_sole(uri):
    return SOLE.replace(
        '<box size=".2 .08 .02"/>', f'<mesh filename="{uri}" scale=".001 .001 .001"/>'
    )


SPHERES = "".join(
    f'<collision><origin xyz="{x} {y} -.045"/>'
    '<geometry><sphere radius=".005"/></geometry></collision>'
    for x, y in [(-0.07, 0.04), (-0.07, -0.04), (0.13, 0.05), (0.13, -0.05)]
)


@pytest.mark.parametrize(
    "sole", [SPHERES, mesh_sole("package://maker/meshes/sole.stl"), mesh_sole("../meshes/sole.stl")]
)
def test_soles_of_spheres_or_a_mesh(tmp_path, sole):
    for folder in ("urdf", "meshes"):
        (tmp_path / folder).mkdir()
    trimesh.creation.box((200, 80, 20)).export(tmp_path / "meshes" / "sole.stl")
    robot, _ = imported(tmp_path / "urdf", biped(sole=sole))
    np.testing.assert_allclose(robot.foot_boxes[0].size[:2], (0.2, 0.08), atol=1e-4)
    np.testing.assert_allclose(robot.sole_offsets, [(0.03, 0, -0.05)] * 2, atol=1e-4)


def test_an_unknown_sole_names_the_link_and_the_option(tmp_path, plain):
    with pytest.raises(UserError, match=r"link 'a6'.*--sole"):
        imported(tmp_path, biped(sole=mesh_sole("gone.stl")))
    assert_same_robot(
        imported(tmp_path, biped(sole=mesh_sole("gone.stl")), sole=(0.2, 0.08, 0.05, 0.03))[0],
        plain,
    )


def test_only_files_named_xacro_are_expanded(tmp_path):
    text = biped('<xacro:arg name="m" default="8"/>').replace(
        '<mass value="8"/>', '<mass value="$(arg m)"/>'
    )
    robot, notes = imported(tmp_path, text, "maker.urdf.xacro", arguments={"m": "9"})
    assert robot.mass == pytest.approx(27.0)
    assert "runs any Python" in notes
    with pytest.raises(UserError, match="can run code"):
        imported(tmp_path, text)


LAUGHS = '<!DOCTYPE r [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;&a;">]><robot name="&b;"/>'
REFUSED = {
    "quadruped": (biped(leg("c", 0.1, -0.5), leg("d", -0.1, -0.5)), "more than two legs"),
    "arm": (f"<robot>{part('hub', '')}{leg('a', 0)}</robot>", "no two legs"),
    "empty": ("", "not valid XML"),
    "truncated": (biped()[:900], "not valid XML"),
    "no links": ("<robot/>", "0 links"),
    "another format": ("<sdf/>", "starts with <sdf>"),
    "loop": (biped(fixed("a6", "b6")), "one tree"),
    "bad number": (biped().replace('value="8"', 'value="8,5"'), "link 'top'"),
    "entities": (LAUGHS, "entities"),
    "too many links": (biped(*(f'<link name="{n}"/>' for n in range(2000))), "1 to 1000"),
    "too large": (biped(" " * 6_000_000), "larger than the limit"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_is_not_a_humanoid_is_refused(tmp_path, kind):
    text, message = REFUSED[kind]
    with pytest.raises(UserError, match=message):
        imported(tmp_path, text)
    assert [path.name for path in tmp_path.iterdir()] == ["maker.urdf"]


def test_the_command_draws_the_robot_and_keeps_an_edited_file(tmp_path):
    (tmp_path / "my robot.urdf").write_text(biped())
    assert "26.000 kg" in cli("import", "my robot.urdf", "--out", "é.yaml", cwd=tmp_path).stdout
    assert (tmp_path / "é.png").exists()
    assert_refused(cli("import", "my robot.urdf", "--out", "é.yaml", cwd=tmp_path), "--force")


def test_the_makers_imu_and_foot_sensors_keep_their_places_and_axes(tmp_path):
    sensors = [
        '<link name="imu_link"/>',
        fixed("top", "imu_link", "3.141593 0 0"),
        '<link name="base"/>',
        fixed("base", "hub", "0 0 1.570796"),
        *(
            f'<gazebo reference="to_{side}6"><sensor type="force_torque">'
            "<pose>0 0 -.01 0 0 1</pose></sensor></gazebo>"
            for side in "ab"
        ),
    ]
    robot, notes = imported(tmp_path, biped(*sensors))
    assert "'imu_link', on top" in notes
    assert (robot.imu.link, robot.imu.frame, robot.foot_sensors) == ("top", "imu_link", True)
    np.testing.assert_allclose(robot.imu.pose.apply((1, 2, 3)), (1, -2, -2.9), atol=1e-4)
    assert [mount.link for mount in robot.foot_mounts] == ["a6", "b6"]
    np.testing.assert_allclose(
        robot.foot_mounts[0].pose.apply((1, 0, 0)), (np.cos(1), np.sin(1), -0.01), atol=1e-4
    )
