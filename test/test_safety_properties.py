"""Random sequences of faults and requests, on a robot that hangs, never give an unsafe command."""

import dataclasses

import numpy as np
import pytest

from push_recovery import Model

from lab import Lab, frozen, imu_with, joints_with

RAMP_STEP = 0.5 / 50 + 1e-9  # rad in a period


def random_fault(rng, robot):
    joint, value = rng.choice(robot.joint_names), rng.choice([np.nan, np.inf, 1e9, 0.0, -3.0, 40.0])
    change = [
        lambda _: value + 0 * _,
        lambda x: -x,
        lambda x: 57.3 * x,
        lambda x: x / 9.81,
        frozen(),
    ][rng.integers(5)]
    return [
        imu_with(**{rng.choice(["rotation", "angular_velocity", "acceleration"]): change}),
        joints_with(joint, **{rng.choice(["position", "velocity", "effort"]): change}),
        joints_with(position=lambda _: 0.0),
        lambda reading: dataclasses.replace(reading, imu=None),
        lambda reading: dataclasses.replace(reading, joints={}),
        lambda reading: dataclasses.replace(reading, foot_wrenches=None),
        lambda reading: dataclasses.replace(reading, stamp=reading.stamp - 10**9),
        frozen(),
    ][rng.integers(8)]


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("seed", range(12))
def test_no_command_breaks_a_safety_claim(seed):
    rng = np.random.default_rng(seed)
    model = Model(["g1", "valkyrie"][seed % 2])
    lab = Lab(model, height=0.3, seed=seed)
    lab.relay = lambda command: (
        command if command.kp.any() else dataclasses.replace(lab.own_command, kp=0 * lab.robot.kp)
    )
    asked, last, runs = False, None, 0
    for episode in range(40):
        lab.spoil = (
            random_fault(rng, model.robot) if episode and rng.random() < 0.4 else lambda r: r
        )
        request = rng.choice(["enable", "stop", "swing", "nothing"], p=[0.6, 0.05, 0.1, 0.25])
        if request == "enable" and not lab.controller.running and lab.loop.enable() is None:
            asked, last, runs = True, None, runs + 1
        elif request == "stop":
            lab.loop.stop()
        elif request == "swing":
            lab.shove(0.3, rng.uniform(0, 360))
        stopped = lab.mode == "stopped"
        for tick in lab.run(rng.choice([0.02, 0.1, 0.3, 0.7])):
            command = tick.command
            assert tick.mode != "active"
            assert tick.mode == "stopped" or not stopped
            assert asked or not command
            stopped = tick.mode == "stopped"
            if not command:
                continue
            assert np.isfinite([command.position, command.kp, command.kd]).all()
            if stopped:
                assert command.kd.all() and not command.kp.any()
                assert command.position.any()
            elif command.kp.any():
                ranges = np.array([model.robot.ranges[name] for name in command.names]).T
                assert (np.clip(command.position, *ranges) == command.position).all()
                assert last is None or np.abs(command.position - last).max() <= RAMP_STEP
                last = command.position
    assert runs
