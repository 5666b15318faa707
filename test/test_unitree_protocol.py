"""Unitree's messages, and the control loop behind them, without a network."""

import dataclasses
import math

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from push_recovery import ControlLoop, UserError
from push_recovery.files import shipped_folder
from push_recovery.nodes.unitree_topics import LOWCMD, LOWSTATE, message_type
from push_recovery.robot.description import UnitreeMotors
from push_recovery.robot.robot_file import load_robot
from push_recovery.simulation.gantry import Gantry
from push_recovery.simulation.interface import Start, World
from push_recovery.unitree import remote
from push_recovery.unitree.firmware import STATE_STEPS, Firmware, unitree_plant
from push_recovery.unitree.loop import UnitreeLoop
from push_recovery.unitree.motors import MotorMap
from push_recovery.unitree.protocol import LOW_CMD, LOW_STATE, crc, intact
from push_recovery.unitree.receiver import Receiver
from push_recovery.unitree.remote import Button
from push_recovery.unitree.variants import recognise

from lab import load
from support import cli

KNEE = 3


def test_the_crc_is_the_makers():
    command = LOW_CMD.blank()
    assert crc(command.tobytes()) == 0xFE172F9F
    command["mode_machine"], motors = 5, command["motor_cmd"][:29]
    motors["mode"], motors["q"], motors["kp"], motors["kd"] = 1, np.arange(29) / 8, 40, 2
    assert deserialize_message(LOW_CMD.encode(command), message_type(LOWCMD)).crc == 0xE8336FEC


def fill(record, message, rng):
    """Give each field a value of its own, in a record and in rclpy's object alike."""
    for name in record.dtype.names:
        if record[name].dtype.names:
            parts = zip(np.atleast_1d(record[name]), np.ravel(getattr(message, name)), strict=True)
            for part, nested in parts:
                fill(part, nested, rng)
        else:
            record[name] = rng.integers(1, 200, record[name].shape)
            setattr(message, name, record[name].tolist())


@pytest.mark.parametrize(("layout", "topic"), [(LOW_STATE, LOWSTATE), (LOW_CMD, LOWCMD)])
def test_the_bytes_are_those_of_ross_own_serialiser_whatever_is_in_the_padding(layout, topic):
    record, message = layout.blank(), message_type(topic)()
    fill(record, message, np.random.default_rng(0))
    wire = layout.encode(record)
    message.crc = int(record["crc"])
    assert deserialize_message(wire, type(message)) == message
    assert layout.decode(serialize_message(message)) == record

    ignored = 0
    for place in range(4, len(wire)):
        changed = wire[:place] + bytes([wire[place] ^ 0x10]) + wire[place + 1 :]
        if intact(layout.decode(changed)):
            assert deserialize_message(changed, type(message)) == message
            ignored += 1
    assert ignored > 34 * 3  # the bytes after each motor's `mode`
    for wrong in (wire[:-4], b"\0\0" + wire[2:]):
        with pytest.raises(ValueError, match="little-endian CDR"):
            layout.decode(wrong)


class Bench:
    """A G1 on a rope, under `UnitreeLoop`. `tamper` changes each state before its CRC is made."""

    def __init__(self, steps=20, **options):
        model = load("g1")
        self.plant = plant = unitree_plant("mujoco", World(model.robot, 20))
        plant.reset(Start.upright(plant.world, plant.robot.stance, height=0.15))
        self.gantry, self.firmware, self.steps = Gantry(plant), Firmware(plant), steps
        self.firmware.reset(np.random.default_rng(0))
        self.loop = UnitreeLoop(model, ControlLoop(model), **options)
        self.controller = self.loop.control.controller
        self.tamper, self.encode = lambda state: None, LOW_STATE.encode

    def run(self, seconds, buttons=0):
        self.firmware.buttons = buttons
        for _ in range(round(seconds * 1000 / self.steps)):
            self.plant.advance(self.plant.now + self.steps)
            self.tamper(state := self.firmware.measure())
            self.loop.receive(self.encode(state), self.plant.now / 1000)
            if self.loop.command:
                self.firmware.obey(LOW_CMD.decode(self.loop.command))
        return self.controller.mode.value

    def holding(self):
        self.run(0.7)
        assert self.loop.enable() is None
        assert self.run(0.6) == "holding"
        return self

    @property
    def stiffness(self):
        return LOW_CMD.decode(self.loop.command)["motor_cmd"]["kp"].max()


def test_a_command_has_the_gains_of_all_29_motors_and_echoes_the_variant():
    bench, robot = Bench().holding(), load("g1").robot
    command = bench.firmware.check(bench.loop.command)
    assert (command["mode_machine"], command["mode_pr"]) == (5, 0)
    motors = command["motor_cmd"]
    assert motors["mode"].tolist() == [1] * 29 + [0] * 6
    knee, wrist = robot.drives["left_knee_joint"], robot.locked["right_wrist_yaw_joint"]
    assert motors[KNEE].tolist() == pytest.approx((1, knee.stance, 0, 0, knee.kp, knee.kd, 0))
    assert motors[28].tolist() == pytest.approx((1, wrist.angle, 0, 0, wrist.kp, wrist.kd, 0))


def test_the_remote_enables_on_a_press_and_damping_always_wins():
    bench = Bench()
    assert bench.run(0.8, Button.START) == "waiting"  # held since before the node started
    assert bench.run(0.1, Button.START | Button.R1) == "waiting"
    for start, stop in zip(remote.ENABLE, remote.STOP, strict=True):
        bench.run(0.1)
        assert bench.run(0.1, start | stop) == "stopped"
        assert "damping button" in bench.loop.enable()
        assert bench.run(0.1, start) == "stopped"  # letting go of `stop` is no press
        bench.run(0.1)
        assert bench.run(0.1, start) in ("ramping", "holding")
        bench.steps = STATE_STEPS
        assert bench.run(0.002, stop | Button.X) == "stopped"
        assert (bench.stiffness, bench.controller.cause) == (0, "stopped by the remote")
        bench.steps = 20
    assert (remote.ENABLE, remote.STOP) == ((0x0004, 0x1020), (0x0008, 0x0220))


def knee_with(field, value):
    def tamper(state):
        state["motor_state"][field][KNEE] = value

    return tamper


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (knee_with("motorstate", 0x1), "left_knee_joint reports overcurrent"),
        (knee_with("motorstate", 0x80000000), "link timeout"),
        (knee_with("temperature", (85, 60)), "casing of left_knee_joint has reached"),
        (knee_with("temperature", (60, 120)), "winding of left_knee_joint has reached"),
    ],
)
def test_a_motors_fault_warns_and_then_stops(fault, words):
    bench = Bench().holding()
    bench.tamper = knee_with("temperature", (60, 110))
    assert bench.run(0.4) == "holding"
    assert bench.loop.warning == "the winding of left_knee_joint is over 105 °C"
    bench.tamper = fault
    assert bench.run(0.2) == "holding"
    assert words in bench.loop.warning
    assert (bench.run(0.1), bench.stiffness) == ("stopped", 0)
    assert words in bench.controller.cause
    assert words in bench.loop.enable()
    assert bench.run(0.1, Button.START) == "stopped"
    assert bench.loop.warning.startswith("the remote could not enable it: the")


def setting(**fields):
    def tamper(state):
        for name, value in fields.items():
            state[name] = value(state[name]) if callable(value) else value

    return tamper


def test_another_variant_is_refused_with_the_commands_that_make_its_model():
    bench = Bench()
    bench.tamper = setting(mode_machine=4)
    assert bench.run(0.7) == bench.run(0.1, Button.START) == "waiting"
    for command in ("import g1_23dof_rev_1_0.urdf", "train g1_23dof_rev_1_0.yaml", "rehearse"):
        assert f"`push-recovery {command}" in bench.loop.enable()
    assert bench.loop.command is None

    bench = Bench(mode_machine=11)
    bench.tamper = setting(mode_machine=11)
    assert LOW_CMD.decode(bench.holding().loop.command)["mode_machine"] == 11
    bench.tamper = setting(mode_machine=11, mode_pr=1)
    assert bench.run(0.02) == "stopped"


def test_a_tick_may_wrap_but_not_stand_still():
    bench = Bench()
    bench.tamper = setting(tick=lambda tick: (int(tick) - 1000) % 2**32)
    bench.holding()
    bench.tamper = setting(tick=bench.plant.now - 1000)
    for _ in range(12):
        bench.run(0.02)
        bench.loop.watch(bench.plant.now / 1000)
    assert bench.controller.cause == "stale input: the tick of lowstate stands still"


def as_the_makers_simulator(state):
    state["mode_machine"] = state["tick"] = 0
    return LOW_STATE.encode(state)[:-4] + bytes(4)


def test_states_without_a_crc_pass_only_on_loopback_and_from_a_sender_that_never_had_one():
    bench = Bench(loopback=True)
    bench.encode = as_the_makers_simulator
    assert bench.holding().loop.rejected == 0
    for bench in (Bench(), Bench(loopback=True).holding()):
        bench.encode = as_the_makers_simulator
        bench.run(0.2)
        assert bench.loop.rejected == 10


def test_every_state_counts_towards_a_periods_acceleration_and_efforts():
    receiver, state = Receiver(MotorMap(load("g1").robot), 0.02, False), LOW_STATE.blank()
    readings = []
    for tick in (0, *range(1, 11), *range(12, 21, 2)):
        turned = tick < 20  # a quarter turn about z, so that its x is the last state's y
        state["imu_state"]["quaternion"] = (0.5**0.5, 0, 0, 0.5**0.5) if turned else (1, 0, 0, 0)
        state["imu_state"]["accelerometer"] = 100 * (tick == 3) + 50 * (tick == 14), 0, 9.81
        state["tick"], state["motor_state"]["tau_est"][KNEE] = tick, 40 * (tick == 14)
        receiver.add(state, 0.0)
        if receiver.due:
            readings.append(receiver.read())
    assert [reading.stamp for reading in readings] == [0, 20_000_000]
    assert readings[1].imu.acceleration == pytest.approx([0, 10, 9.81], abs=1e-5)
    assert readings[1].joints["left_knee_joint"].effort == pytest.approx(4)


def test_the_simulated_motors_follow_the_commanded_gains_and_torque_for_ever():
    bench = Bench()
    command, plant = LOW_CMD.blank(), bench.plant
    command["mode_machine"], motors = 5, command["motor_cmd"]
    motors["mode"], motors["kp"], motors["kd"], motors["tau"][21] = 1, 20, 1, 4
    motors["mode"][28], motors["q"][28] = 0, 1.0
    bench.firmware.obey(bench.firmware.check(LOW_CMD.encode(command)))
    plant.advance(1500)
    angles = dict(zip(plant.robot.joint_names, plant.state.joints.position, strict=True))
    assert angles["left_wrist_yaw_joint"] == pytest.approx(4 / 20, abs=0.04)
    assert angles["right_wrist_yaw_joint"] == pytest.approx(0, abs=0.04)

    with pytest.raises(ValueError, match="CRC"):
        bench.firmware.check(LOW_CMD.encode(command)[:-4] + bytes(4))
    command["mode_machine"] = 4
    with pytest.raises(ValueError, match="mode_machine is 4"):
        bench.firmware.check(LOW_CMD.encode(command))
    motors["q"][0] = math.nan
    with pytest.raises(ValueError, match="not finite"):
        bench.firmware.obey(command)


def test_the_shipped_g1_has_the_makers_order_of_motors():
    robot = load_robot("g1")
    assert load("g1").robot.unitree == robot.unitree
    assert robot.unitree == recognise("g1_29dof_rev_1_0", robot.pose, robot.drives)
    assert [robot.unitree.motors[slot] for slot in (0, 11, 14, 18, 22)] == [
        f"{name}_joint"
        for name in [
            "left_hip_pitch",
            "right_ankle_roll",
            "waist_pitch",
            "left_elbow",
            "right_shoulder_pitch",
        ]
    ]
    assert recognise("g10", robot.pose, robot.drives) is None
    with pytest.raises(UserError, match="no map of Unitree's motors"):
        MotorMap(load("valkyrie").robot)
    for motors, words in ((robot.unitree.motors[1:], "once"), (("hip",), "no joint 'hip'")):
        with pytest.raises(ValueError, match=words):
            dataclasses.replace(robot, unitree=UnitreeMotors(motors))


def test_an_imported_g1_of_23_joints_gets_its_map_with_gaps(tmp_path):
    urdf = (shipped_folder("urdf") / "g1.urdf").read_text()
    urdf = urdf.replace('<robot name="g1"', '<robot name="g1_23dof_rev_1_0"')
    missing = ["waist_roll", "waist_pitch"]
    missing += [f"{side}_wrist_{axis}" for side in ("left", "right") for axis in ("pitch", "yaw")]
    for name in missing:
        urdf = urdf.replace(f'"{name}_joint" type="revolute"', f'"{name}_joint" type="fixed"')
    (tmp_path / "maker.urdf").write_text(urdf)
    result = cli("import", tmp_path / "maker.urdf", "--out", tmp_path / "r.yaml")
    assert "mapped Unitree's motors, with mode_machine 4" in result.stdout, result.stderr
    motors = MotorMap(load_robot(tmp_path / "r.yaml"))
    assert sorted(set(range(29)) - set(motors.used)) == [13, 14, 20, 21, 27, 28]
    assert motors.slots["right_shoulder_pitch_joint"] == 22
