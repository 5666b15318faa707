"""`import` of MJCF, on the same biped as the URDF tests have."""

import mujoco
import numpy as np
import pytest
import trimesh
from test_import import assert_same_robot, biped, imported

from push_recovery.errors import UserError
from push_recovery.importing.from_mjcf import read_mjcf
from push_recovery.robot.links import link_poses
from push_recovery.robot.robot_file import load_robot
from push_recovery.xml_tools import parse_xml

from support import cli

SOLE = '<geom type="box" size=".1 .04 .01" pos=".03 0 -.04"/>'
DRIVEN = [f"to_{side}{number}" for side in "ab" for number in range(1, 7)] + ["to_top"]


def body(name, pos, mass, com="0 0 0", axis="0 1 0", inside="", before=""):
    moments = f"{0.004 * mass} " * 3
    return f"""<body name="{name}" pos="{pos}">{before}<joint name="to_{name}" axis="{axis}"/>
        <inertial pos="{com}" mass="{mass}" diaginertia="{moments}"/>{inside}</body>"""


def leg(side, y, sole, on_shin):
    """The ankle's two joints are on one body."""
    pitch = f'<joint name="to_{side}5" axis="0 1 0"/>'
    foot = body(f"{side}6", "0 0 -.3", 0.7, axis="1 0 0", inside=sole, before=pitch)
    shin = body(f"{side}4", "0 0 -.3", 1.5, "0 0 -.12", inside=foot + on_shin)
    thigh = body(f"{side}3", "0 0 0", 2.5, "0 0 -.15", inside=shin)
    roll = body(f"{side}2", "0 0 0", 0.5, axis="1 0 0", inside=thigh)
    return body(f"{side}1", f"0 {y} -.08", 0.5, axis="0 0 1", inside=roll).replace("#", side)


def arm(name, y):
    lower = body(f"{name}2", f"0 {0.2 * y} 0", 0.5, f"0 {0.1 * y} 0", "0 0 1")
    return body(f"{name}1", f"0 {0.15 * y} .25", 0.8, f"0 {0.1 * y} 0", "1 0 0", lower)


def mjcf(extra="", sole=SOLE, on_shin="", motor='motor gear="40" ctrlrange="-2 2"', joints=DRIVEN):
    motors = "".join(f'<{motor} joint="{name}"/>' for name in joints)
    top = body("top", "0 0 .05", 8, "0 0 .15", inside=arm("p", 1) + arm("q", -1))
    return f"""<mujoco><default>
        <joint range="-114.6 114.6" armature=".02" damping=".1" frictionloss=".3"/></default>
        <worldbody><geom type="plane" size="1 1 1"/><body name="hub" pos="0 0 1"><freejoint/>
        <inertial pos="0 0 0" mass="4" diaginertia=".016 .016 .016"/>
        <site name="chip" pos=".01 0 .02" euler="0 0 90"/>
        {leg("a", 0.1, sole, on_shin)}{leg("b", -0.1, sole, on_shin)}{top}</body></worldbody>
        <actuator>{motors}</actuator>{extra}</mujoco>"""


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("plain"), mjcf(), "r.xml")[0]


def motor_of(robot, name):
    return robot.actuators[robot.joint_names.index(name)]


def test_it_is_the_urdfs_robot_with_its_motors_figures(tmp_path, plain):
    assert_same_robot(plain, imported(tmp_path, biped())[0])
    figures = {
        (a.max_torque, a.max_speed, a.armature, a.damping, a.friction) for a in plain.actuators
    }
    assert figures == {(80, 20, 0.02, 0.1, 0.3)}
    assert plain.ranges["to_a4"] == pytest.approx((-2, 2), abs=1e-3)


def test_the_links_move_as_mujocos_bodies_do(tmp_path):
    text = mjcf().replace('name="to_a5"', 'name="to_a5" pos=".02 0 .03" ref="20"')
    text = text.replace('name="to_a6"', 'name="to_a6" pos="0 .01 -.02"')
    text = text.replace('name="a4"', 'name="a4" euler="9 20 5"')
    (tmp_path / "r.xml").write_text(text)
    links = read_mjcf(parse_xml(text.encode(), tmp_path), tmp_path / "r.xml", []).links
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    data.qpos[:3], data.qpos[7:] = 0, np.random.default_rng(0).uniform(-1, 1, model.nq - 7)
    mujoco.mj_kinematics(model, data)
    angles = {model.joint(i).name: data.qpos[i + 6] for i in range(1, model.njnt)}
    poses = link_poses(links, angles)
    for link in (each for each in links if each.inertial.mass):
        com = poses[link.name].apply(link.inertial.com)
        np.testing.assert_allclose(com, data.body(link.name).xipos, atol=1e-9)


RAILS = "".join(
    f'<geom type="capsule" size=".01" fromto="-.07 {y} -.04 .13 {y} -.04"/>' for y in (-0.04, 0.04)
)
MESH = '<geom type="mesh" mesh="sole" pos=".03 0 -.04"/>'
ASSET = '<compiler meshdir="parts"/><asset><mesh file="sole.stl" scale=".001 .001 .001"/></asset>'


@pytest.mark.parametrize("text", [mjcf(sole=RAILS), mjcf(ASSET, MESH)], ids=["fromto", "mesh"])
def test_soles_of_capsules_or_a_mesh(tmp_path, text):
    (tmp_path / "parts").mkdir()
    trimesh.creation.box((200, 80, 20)).export(tmp_path / "parts" / "sole.stl")
    robot, _ = imported(tmp_path, text, "r.xml")
    np.testing.assert_allclose(robot.foot_boxes[0].size[:2], (0.2, 0.08), atol=1e-4)
    np.testing.assert_allclose(robot.sole_offsets, [(0.03, 0, -0.05)] * 2, atol=1e-4)


def test_a_mesh_that_gives_a_body_its_mass_is_needed(tmp_path):
    text = mjcf(ASSET, on_shin='<body name="#9"><geom type="mesh" mesh="sole"/></body>')
    with pytest.raises(UserError, match=r"mass of 'a9' .*parts/sole\.stl is missing"):
        imported(tmp_path, text, "r.xml")
    (tmp_path / "parts").mkdir()
    trimesh.creation.box((100, 50, 20)).export(tmp_path / "parts" / "sole.stl")
    assert imported(tmp_path, text, "r.xml")[0].mass == pytest.approx(26.2, abs=0.002)


def test_servos_give_the_gains_and_a_standing_keyframe_the_stance(tmp_path):
    def key(name, knee, ankle):
        legs = f"0 0 {-knee / 2} {knee} {ankle} 0 " * 2
        return f'<key name="{name}" qpos="0 0 1 1 0 0 0 {legs} 0 -1.2 0 1.2 0"/>'

    keys = f"<keyframe>{key('squat', 1.9, -0.95)}{key('home', 0.5, -0.25)}</keyframe>"
    servo = 'position kp="123.5" kv="3.25" forcerange="-70 70" ctrlrange="-1 1"'
    robot, notes = imported(tmp_path, mjcf(keys, motor=servo), "r.xml")
    assert "keyframe 'home'" in notes
    assert [robot.pose[name] for name in ("to_a3", "to_b4", "to_p1")] == [-0.25, 0.5, -1.2]
    assert {(each.kp, each.kd) for each in robot.drives.values()} == {(123.5, 3.25)}
    assert motor_of(robot, "to_a4").max_torque == 70


def test_sensors_keep_their_sites(tmp_path):
    wrenches = "".join(f'<{kind} site="{s}_ft"/>' for s in "ab" for kind in ("force", "torque"))
    text = mjcf(
        f'<sensor><gyro site="chip"/>{wrenches}</sensor>',
        SOLE + '<site name="#_ft" pos="0 0 -.02"/>',
    )
    robot, _ = imported(tmp_path, text, "r.xml")
    assert (robot.imu.link, robot.imu.frame, robot.foot_sensors) == ("hub", "chip", True)
    np.testing.assert_allclose(robot.imu.pose.apply((1, 0, 0)), (0.01, 1, 0.02), atol=1e-5)
    assert [(each.frame, each.pose.xyz) for each in robot.foot_mounts] == [
        ("a_ft", (0, 0, -0.02)),
        ("b_ft", (0, 0, -0.02)),
    ]


def test_an_ankles_linkage_is_reduced_by_its_ratio(tmp_path):
    """The crank is half as long as the heel's lever, and so turns twice as fast as the ankle."""
    rod = """<body name="#rod" pos="-.02 0 0"><joint type="ball" limited="false" armature="0"
        damping="0" frictionloss="0"/><geom size=".005"/></body>"""
    crank = body("#crank", "-.02 0 -.1", 0.001, inside=rod)
    loops = "".join(f'<connect body1="{s}6" body2="{s}rod" anchor="-.04 0 0"/>' for s in "ab")
    joints = [name.replace("5", "crank") for name in DRIVEN]
    text = mjcf(f"<equality>{loops}</equality>", on_shin=crank, joints=joints)
    robot, notes = imported(tmp_path, text, "r.xml")
    assert "reduced closed chains" in notes
    assert sorted(robot.locked) == ["to_p1", "to_p2", "to_q1", "to_q2"]
    ankle = motor_of(robot, "to_a5")
    assert (ankle.max_torque, ankle.armature) == pytest.approx((2 * 80, 0.02 + 4 * 0.02))


def test_a_urdf_takes_only_the_motors_figures(tmp_path):
    (tmp_path / "m.xml").write_text(mjcf(motor='motor ctrlrange="-60 60"').replace('"8"', '"9"'))
    (tmp_path / "r.urdf").write_text(biped())
    cli("import", "r.urdf", "--actuators", "m.xml", "--out", "r.yaml", cwd=tmp_path)
    robot = load_robot(tmp_path / "r.yaml")
    assert robot.mass == pytest.approx(26)
    assert {(a.max_torque, a.max_speed, a.armature) for a in robot.actuators} == {(60, 15, 0.02)}
    (tmp_path / "m.xml").write_text(mjcf().replace("to_", "other_"))
    with pytest.raises(UserError, match="has none of the joints"):
        imported(tmp_path, biped(), actuators=tmp_path / "m.xml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_scene_saved_on_windows_gives_the_same_robot(tmp_path, plain, encoding):
    (tmp_path / "Robot.XML").write_text(mjcf(), encoding, newline="\r\n")
    scene = """\ufeff<mujoco>\r\n<include file="Robot.XML"/><size memory="900G"/><!-- ---- -->
        <extension><plugin plugin="not.there"/></extension><asset><texture file="gone.png"/></asset>
        <worldbody><body pos="1, 0, 0"><freejoint/><geom size=".1"/></body></worldbody></mujoco>"""
    robot, notes = imported(tmp_path, scene, "SCENE.XML")
    assert robot == plain
    assert "plugins, which are never loaded" in notes


def test_springs_are_named(tmp_path):
    text = mjcf().replace('armature=".02"', 'armature=".02" stiffness="1"')
    assert "not modelled: joint springs" in imported(tmp_path, text, "r.xml")[1]


COPIES = '<replicate count="99">' * 4 + "<site/>" + "</replicate>" * 4
REFUSED = {
    "includes itself": (mjcf('<include file="r.xml"/>'), "includes itself"),
    "missing include": (mjcf('<include file="gone.xml"/>'), "'gone.xml', which is not a file"),
    "many includes": (mjcf('<include file="empty.xml"/>' * 200), "limit of 100 files"),
    "large includes": (mjcf('<include file="large.xml"/>' * 3), "or 5 MB"),
    "replicated": (mjcf(f"<worldbody>{COPIES}</worldbody>"), "limit of 10000 elements"),
    "deep": (mjcf("<a>" * 5000 + "</a>" * 5000), "nests deeper"),
    "attached": (mjcf('<asset><model file="r.xml"/></asset>'), "attaches other models"),
    "misspelt": (mjcf().replace("armature", "armatur"), "MuJoCo cannot read .*armatur"),
    "not a number": (mjcf().replace('"8"', '"NaN"'), "needs numbers"),
    "negative damping": (mjcf().replace('damping=".1"', 'damping="-1"'), "damping: .* greater"),
    "no robot": ("<mujoco/>", "no hinges"),
    "tied legs": (
        mjcf('<equality><joint joint1="to_a4" joint2="to_a5"/></equality>'),
        "keeps to_a4, to_a5 from moving freely",
    ),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_cannot_be_imported_is_refused(tmp_path, kind):
    (tmp_path / "empty.xml").write_text("<mujoco/>")
    (tmp_path / "large.xml").write_text(f"<mujoco>{' ' * 2_000_000}</mujoco>")
    text, message = REFUSED[kind]
    with pytest.raises(UserError, match=message):
        imported(tmp_path, text, "r.xml")
    assert not (tmp_path / "r.yaml").exists()
