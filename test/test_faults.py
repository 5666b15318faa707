"""The policy node and the estimator as real processes, fed by a driver that misbehaves."""

import math
import uuid

import numpy as np
import pytest
from rclpy.parameter_client import AsyncParameterClient
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from push_recovery.nodes import messages
from push_recovery.nodes.messages import COM, JOINTS, PELVIS, PELVIS_IMU, WRENCHES

from graph import MS, Driver
from support import wait_until

pytestmark = [pytest.mark.usefixtures("ros"), pytest.mark.wall_clock]


@pytest.fixture(scope="module")
def shared(ros, robot):
    with Driver(f"/robot_{uuid.uuid4().hex[:8]}/left_bay", robot) as driver:
        driver.start("policy_node", use_sim_time=True, ramp_speed=5)
        yield driver


@pytest.fixture
def active(shared):
    shared.activate()
    return shared


def on(spoilt_topic, change):
    """Return a fault that changes one topic's messages. A change that returns False drops them."""
    return lambda topic, message: (
        message if topic != spoilt_topic or change(message) is not False else None
    )


def setting(path, value):
    def change(message):
        *parents, last = path.split(".")
        for name in parents:
            message = getattr(message, name)
        setattr(message, last, value(message) if callable(value) else value)

    return change


def everywhere(value):
    return lambda message: [value] * len(message.name)


FAULTS = {
    "topic stops": (on(COM, lambda _: False), "stale input: /", "damping"),
    "stamp freezes": (
        on(COM, setting("header.stamp", messages.stamp_at(5))),
        "com/odometry",
        "damping",
    ),
    "nan velocity": (
        on(PELVIS, setting("twist.twist.linear.x", math.nan)),
        "not finite",
        "damping",
    ),
    "huge force": (
        on(WRENCHES[0], setting("wrench.force.z", 1e300)),
        "left_foot/wrench",
        "damping",
    ),
    "zero quaternion": (
        on(PELVIS, setting("pose.pose.orientation.w", 0.0)),
        "quaternion",
        "damping",
    ),
    "fall": (on(COM, setting("pose.pose.position.z", 0.2)), "fallen", "damping"),
    "no joint speeds": (on(JOINTS, setting("velocity", [])), "no finite velocity", "damping"),
    "infinite angles": (
        on(JOINTS, setting("position", everywhere(math.inf))),
        "no finite position",
        "silence",
    ),
    "joints stop": (on(JOINTS, lambda _: False), "joint_states have stopped", "silence"),
    "half the joints stop": (
        on(JOINTS, lambda m: "leftKneePitch" not in m.name),
        "leftKneePitch",
        "silence",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_stops_it_within_three_periods_and_for_good(active, name):
    fault, cause, response = FAULTS[name]
    active.spoil = fault
    active.run(60)
    wait_until(lambda: "stopped" in active.status(), active.idle, seconds=5)
    assert cause in active.status()
    assert active.reports()[-1].status[0].level == b"\x02"

    after = active.run(100)
    if response == "silence":
        assert not after
    else:
        measured = [active.angles[joint] for joint in after[-1].name]
        assert list(after[-1].position) == pytest.approx(measured)

    active.spoil = lambda _, message: message
    last = active.run(150)[-1]
    assert list(last.position) == pytest.approx([active.angles[joint] for joint in last.name])
    assert cause in active.status()


def test_it_keeps_the_control_rate_and_holds_only_the_joints_it_knows(active, robot):
    targets = active.run(1000)
    assert 48 <= len(targets) <= 50
    assert set(targets[-1].name) == set(active.angles) - {"stranger"}
    locked = next(iter(robot.locked))
    assert targets[-1].position[targets[-1].name.index(locked)] == robot.locked[locked].angle


@pytest.mark.parametrize("topic", [JOINTS, COM])
def test_one_lost_message_at_the_control_rate_changes_nothing(active, topic, monkeypatch):
    monkeypatch.setattr(active, "joint_period", 20 * MS)
    monkeypatch.setattr(active, "period", 20 * MS)
    active.run(100)
    active.spoil = on(topic, lambda _: False)
    active.run(20)
    active.spoil = lambda _, message: message
    assert len(active.run(200)) >= 8
    assert active.status().startswith("active")


def test_a_clock_that_jumps_back_keeps_the_rate_and_undoes_no_stop(active):
    active.now -= 500_000 * MS
    assert len(active.run(400)) >= 18
    assert active.status().startswith("active")
    assert active.call("policy_node/stop").success
    active.now -= 100_000 * MS
    active.run(200)
    assert active.status() == "stopped: stopped on request"


def test_a_lifted_robot_keeps_still_until_it_is_set_down(active, robot):
    active.spoil = lambda topic, message: (
        messages.TYPES[topic](header=message.header) if topic in WRENCHES else message
    )
    active.await_status("holding")
    for targets in active.run(200):
        by_name = dict(zip(targets.name, targets.position, strict=True))
        assert [by_name[name] for name in robot.joint_names] == robot.stance.tolist()
    active.spoil = lambda _, message: message
    active.await_status("active: both feet are loaded")


def test_it_subscribes_only_to_what_it_reads_and_describes_its_parameters(active):
    topics = active.node.get_subscriber_names_and_types_by_node("policy_node", active.namespace)
    names = {name.removeprefix(f"{active.namespace}/") for name, _ in topics}
    assert names == {JOINTS, *active.others, "/clock"}
    answer = AsyncParameterClient(active.node, "policy_node")
    active.until(answer.services_are_ready)
    answer = answer.describe_parameters(["max_age", "command_joints"])
    active.until(answer.done)
    assert all(each.description and each.read_only for each in answer.result().descriptors)
    assert answer.result().descriptors[0].floating_point_range[0].to_value == 50


def test_it_names_what_is_missing_and_moves_nothing_until_enabled_even_after_a_restart(
    namespace, robot
):
    with Driver(namespace, robot, reliable=True) as driver:
        process = driver.start("policy_node", use_sim_time=True, reliable=True)
        driver.spoil = lambda topic, m: (
            None if topic == COM or "leftKneePitch" in getattr(m, "name", "") else m
        )
        driver.await_status(f"waiting for {namespace}/com/odometry, the joints")
        assert "leftKneePitch" in driver.status()
        assert not driver.call("policy_node/enable").success
        driver.spoil = lambda _, message: message
        driver.await_status(f"ros2 service call {namespace}/policy_node/enable")
        assert not driver.targets

        driver.angles["leftKneePitch"] = 0.6
        assert driver.call("policy_node/enable").success
        driver.await_status("active")
        knee = [each.position[each.name.index("leftKneePitch")] for each in driver.targets[:20]]
        assert knee[0] == pytest.approx(0.6, abs=0.011)
        assert np.abs(np.diff(knee)).max() <= 0.0101

        process.kill()
        driver.start("policy_node", use_sim_time=True)
        driver.await_status("waiting to be enabled")
        assert not driver.run(200)


def test_on_the_wall_clock_it_stops_when_the_driver_dies(namespace, robot):
    with Driver(namespace, robot) as driver:
        driver.start("policy_node", autostart=True, max_age=25)
        driver.await_status("active")
        driver.spoil = lambda *_: None
        driver.await_status("stopped: stale input")


def test_shadow_mode_commands_nothing_and_arrays_follow_the_given_order(namespace, robot):
    order = robot.joint_names[::-1]
    with Driver(namespace, robot) as driver:
        shadow = driver.listen(JointState, "shadow/joint_targets")
        arrays = driver.listen(Float64MultiArray, "shadow/commands")
        driver.start("policy_node", use_sim_time=True, shadow=True, command_joints=order)
        driver.until(lambda: len(arrays) > 5 and len(shadow) > 5)
        assert driver.node.count_publishers(f"{namespace}/joint_targets") == 0
        assert driver.node.count_publishers(f"{namespace}/commands") == 0
        in_order = [[each.position[each.name.index(name)] for name in order] for each in shadow]
        assert list(arrays[-3].data) in in_order


def test_the_estimator_feeds_the_policy_and_its_death_stops_it(namespace, robot):
    with Driver(namespace, robot, topics=(PELVIS_IMU, *WRENCHES)) as driver:
        estimates = driver.listen(messages.TYPES[COM], COM)
        estimator = driver.start("state_estimator", use_sim_time=True)
        driver.start("policy_node", use_sim_time=True, ramp_speed=5)
        driver.activate()
        assert len(driver.run(400)) >= 18
        position = messages.xyz(estimates[-1].pose.pose.position)
        np.testing.assert_allclose(position[2], driver.state.com_position[2], atol=1e-3)

        driver.spoil = on(PELVIS_IMU, setting("linear_acceleration.x", math.nan))
        driver.await_status("pelvis/imu has a value that is not finite", "state_estimator")
        driver.await_status("stopped: stale input")
        driver.activate()

        estimator.kill()
        driver.await_status("stopped: stale input")
        driver.start("state_estimator", use_sim_time=True)
        driver.fresh(COM, 20)
        assert driver.status().startswith("stopped")
        driver.activate()
