"""Rating and guarding what is not our own policy, through real processes."""

import dataclasses
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from PIL import Image
from std_srvs.srv import Trigger

from push_recovery import UserError, evaluate, load_robot, read_results
from push_recovery.evaluation.judge import WalkingJudge
from push_recovery.nodes.launching import node_command, ros_arguments
from push_recovery.processes import child_process
from push_recovery.robot.geometry import UP, yaw_rotation
from push_recovery.robot.state import standing_state
from push_recovery.robot.targets import read_targets

from graph import Peer
from policies import stiff_command, stiff_g1
from support import assert_refused, cli

EXAMPLE = [sys.executable, str(Path(__file__).parents[1] / "examples" / "ankle_controller.py")]
FEW = {"trials": 1, "workers": 1, "simulator": "mujoco", "seed": 1}


def outcomes(results, impulse):
    return {trial.outcome for trial in results.trials if trial.impulse == impulse}


def test_the_example_is_rated_and_takes_more_with_the_guard(tmp_path):
    program = {"controller": shlex.join(EXAMPLE), "robot": "g1", **FEW}
    alone = evaluate(impulses=[2, 50], json=tmp_path / "r.json", **program)
    assert (outcomes(alone, 2), outcomes(alone, 50)) == ({"recovered"}, {"fell"})
    guarded = evaluate(impulses=[50], guard="g1", **program)
    assert "fell" not in outcomes(guarded, 50)
    assert guarded.subject.endswith("ankle_controller.py guarded by g1")
    assert read_results(tmp_path / "r.json") == alone
    assert_refused(cli("replay", tmp_path / "r.json", "--trial", 0), "only a model's trials")


def test_a_python_policy_is_rated_and_its_bug_is_an_error():
    command = stiff_command()

    class Standing:
        def reset(self):
            self.steps = 0

        def steer(self, velocity):
            self.told = velocity[0]

        def act(self, state):
            self.steps += 1
            assert self.steps < 5 or not self.told
            return command

    assert outcomes(evaluate(Standing(), [2], robot="g1", **FEW), 2) == {"recovered"}
    with pytest.raises(UserError, match="the controller ended with status 1"):
        evaluate(Standing(), [2], robot="g1", scenario="walking", **FEW)


def test_an_imported_model_is_guarded_on_hardware_and_replays_beside_itself_alone(tmp_path):
    model, file = stiff_g1(tmp_path), tmp_path / "r.json"
    results = evaluate(model, [50], guard="g1", scenario="hardware,walking=0", json=file, **FEW)
    assert [trial.outcome for trial in results.trials].count("recovered") >= 6
    index = [trial.outcome for trial in results.trials].index("recovered")
    shown = cli("replay", file, "--trial", index, "--compare", "--gif", tmp_path / "both.gif")
    first, second, _ = shown.stdout.splitlines()
    assert "recovered" in first
    assert second.startswith("Without the guard") and second.endswith("fell")
    assert Image.open(tmp_path / "both.gif").size == (680, 300)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"controller": "true"}, "with --robot"),
        ({"model": "g1", "controller": "true"}, "not both"),
        ({"model": "g1", "robot": "g1"}, "A model has its own"),
        ({"controller": "no_such_program", "robot": "g1"}, "does not begin with a program"),
        ({"controller": "true", "robot": "g1", "rate": 33}, "control_rate"),
        ({"model": "g1", "scenario": "walking"}, "takes no velocity command"),
        ({"model": "g1", "guard": "valkyrie"}, "another robot"),
        ({"model": 7, "robot": "g1"}, "lacks the `reset` and `act`"),
        ({"controller": shlex.join(EXAMPLE), "robot": "valkyrie"}, "refused: they leave out"),
    ],
)
def test_what_cannot_be_rated_is_refused(arguments, words):
    with pytest.raises(UserError, match=words):
        evaluate(impulses=[10], **arguments, **FEW)


def test_gains_travel_with_the_targets():
    robot = load_robot("g1")
    first, second = robot.joint_names[:2]
    command = read_targets(robot, [first, f"{second}/kp", second], [0.1, 7.0, 0.2])
    assert command.targets == {first: 0.1, second: 0.2}
    assert (command.kp.tolist(), command.kd.tolist()) == ([robot.kp[0], 7], robot.kd[:2].tolist())
    with pytest.raises(ValueError, match="negative"):
        read_targets(robot, [first, f"{first}/kd"], [0.0, -1.0])


class Onlooker(Peer):
    def __init__(self, namespace):
        super().__init__(namespace, load_robot("g1"))
        service = "policy_node/hand_back"
        self.clients[service] = self.node.create_client(Trigger, service)

    def check_targets(self):
        """Another's controller may aim past the ranges."""

    def latest(self, name):
        return dict(zip(self.targets[-1].name, self.targets[-1].position, strict=True))[name]


def test_cmd_vel_reaches_an_imported_model_and_times_out(ros, namespace, tmp_path):
    path = str(stiff_g1(tmp_path).path)
    with Onlooker(namespace) as peer:
        peer.start("gazebo_bridge", model=path, simulator="mujoco", lockstep=True)
        peer.start("policy_node", model=path, max_age=0.0)
        velocity = peer.advertise(Twist, "cmd_vel")
        peer.fresh("joint_targets")

        def steered():
            velocity.publish(Twist(linear=Vector3(x=1.0)))
            return peer.latest("left_elbow_joint") == pytest.approx(2.6)

        peer.until(steered)
        peer.until(lambda: peer.latest("left_elbow_joint") == pytest.approx(0.6))


def test_a_guard_is_refused_on_an_output_that_cannot_carry_its_gains(namespace, tmp_path):
    model = stiff_g1(tmp_path)
    settings = {"model": str(model.path), "guard": "g1", "command_joints": model.robot.joint_names}
    command = node_command("policy_node", ros_arguments(settings, namespace))
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert_refused(result, "carries no gains")


@pytest.mark.wall_clock
def test_the_node_catches_a_killed_program_and_hands_back_when_told(ros, namespace):
    program = [*EXAMPLE, *ros_arguments({}, namespace), "-r", "joint_targets:=relay/joint_targets"]
    with Onlooker(namespace) as peer:
        peer.start("gazebo_bridge", model="g1", simulator="mujoco")
        peer.start("policy_node", model="g1", relay=True)
        with child_process(program) as process:
            peer.fresh("joint_targets", 25)
            assert peer.targets[0].position[peer.targets[0].name.index("left_knee_joint/kp")] == 600
            process.kill()
            peer.await_status("the controller failed: it is silent")
        peer.fresh("joint_targets", 75)
        assert peer.status().startswith("active: the guard drives")
        assert peer.latest("left_knee_joint/kp") < 600
        assert not peer.call("policy_node/hand_back").success
        with child_process(program):
            peer.until(lambda: peer.call("policy_node/hand_back").success)
            peer.until(lambda: peer.latest("left_knee_joint/kp") == 600)


def judged(robot, velocity_at, speed=0.5, height=1.0):
    """Return the verdict on a robot that faces along y, and when it came."""
    start, facing = standing_state(robot), yaw_rotation(np.pi / 2)
    judge = WalkingJudge(start, robot.com_height, UP, speed, period=0.02)

    def state(seconds):
        return dataclasses.replace(
            start,
            pelvis=dataclasses.replace(start.pelvis, rotation=facing),
            com_position=start.com_position * (height if seconds > 0 else 1),
            com_velocity=facing @ np.r_[velocity_at(seconds), 0],
        )

    for step in range(-150, 0):
        judge.lead_in(state(step / 50))
    if judge.braced(state(0)):
        return "braced", 0
    for step in range(1, 1000):
        if outcome := judge.verdict(state(step / 50), np.ones(2), False, step / 50, step < 5):
            return outcome, step / 50
    return None


def test_a_walker_recovers_by_its_mean_velocity_in_its_own_heading(robot):
    assert judged(robot, lambda t: (0.3, 0.6 * np.sin(2 * np.pi * t))) == ("recovered", 2.08)
    assert judged(robot, lambda t: (0.24, 0)) == ("braced", 0)
    assert judged(robot, lambda t: (0.5 * (t < 0), 0)) == ("unsettled", 8)
    assert judged(robot, lambda t: (0.5, 0.26 * (t > 0))) == ("unsettled", 8)
    assert judged(robot, lambda t: (0.5, 0), height=0.7) == ("unsettled", 8)
    assert judged(robot, lambda t: (0.45 * (not 0 < t < 5), 0)) == ("recovered", 6.1)
    assert judged(robot, lambda t: (-0.2, 0), speed=0) == ("recovered", 2.08)
