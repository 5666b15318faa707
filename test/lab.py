"""A simulated robot under the whole `ControlLoop`, with what a lab does to one."""

import dataclasses
import functools
from collections import namedtuple

import numpy as np

from push_recovery import ControlLoop, JointReading, Model
from push_recovery.robot.geometry import UP, rotation_vector
from push_recovery.simulation.gantry import Gantry, stiff_hold
from push_recovery.simulation.interface import PHYSICS_RATE, Load, Start, World, open_simulator
from push_recovery.simulation.perturbation import Perturbation
from push_recovery.simulation.plant import Plant
from push_recovery.simulation.sensors import SensorSuite

HARDWARE = Perturbation(friction=0.8, delay=0.01, plain_drive=True, unwelded=True)
load = functools.cache(Model)
Tick = namedtuple("Tick", "mode joint_speed feet_down command")


class Lab:
    """Until the first command, the robot's own controller holds it stiffly as it started."""

    def __init__(
        self,
        model,
        height=0.0,
        pose=None,
        sensors="raw",
        seed=0,
        simulator="mujoco",
        loop=None,
        **changes,
    ):
        perturbation = dataclasses.replace(HARDWARE, **changes)
        world = World(model.robot, PHYSICS_RATE // model.info.state_rate, perturbation)
        self.plant, self.robot = Plant(open_simulator(simulator, world)), world.robot
        angles = np.array(
            [(self.robot.pose | (pose or {}))[name] for name in self.robot.joint_names]
        )
        self.plant.reset(Start.upright(world, angles, height=height))
        self.own_command = stiff_hold(self.robot, angles)
        self.sensors = SensorSuite(self.plant, sensors)
        self.sensors.reset(np.random.default_rng(seed))
        self.loop = loop or ControlLoop(model, self.sensors.has_feet)
        self.controller = self.loop.controller
        self.spoil = self.relay = lambda value: value
        if height:
            self.gantry = Gantry(self.plant)

    def grip(self, rate):
        """Hold the torso where it is, as a stand or two arms would. Move `place` to carry it."""
        plant, robot = self.plant, self.robot
        torso, point = (
            robot.link_index[robot.torso],
            np.array(robot.links[robot.link_index[robot.torso]].push_point),
        )
        start = plant.links[torso].shifted(point)
        self.place, inertia = start.position.copy(), np.trace(robot.link_inertias[torso]) / 3

        def load():
            held = plant.links[torso].shifted(point)
            force = robot.mass * (rate**2 * (self.place - held.position) - rate * held.velocity)
            tilt = rotation_vector(start.rotation @ held.rotation.T)
            torque = inertia * (4000 * tilt - 100 * held.angular_velocity)
            return Load(robot.torso, point, force + robot.weight * UP, torque)

        plant.attachment = load

    def run(self, seconds):
        plant, ticks = self.plant, []
        for _ in range(round(seconds * PHYSICS_RATE / plant.world.sensor_steps)):
            if command := self.loop.step(self.spoil(self.sensors.read())):
                plant.command(self.relay(command), plant.now)
            else:
                plant.command(self.own_command, plant.now)
            plant.advance(plant.now + plant.world.sensor_steps)
            speed = np.abs(plant.state.joints.velocity).max()
            ticks.append(Tick(self.mode, speed, plant.feet_down.any(), command))
        return ticks

    @property
    def mode(self):
        return self.controller.mode.value

    def balance(self):
        """Stand under the policy, as after an `enable` on the ground."""
        self.controller.enable(ramp=False)
        self.run(1.0)
        return self

    def shove(self, speed, direction_deg=0.0):
        self.plant.shove(self.robot.pelvis, speed * self.robot.mass, direction_deg, 0.1)


def modes(ticks):
    return {tick.mode for tick in ticks}


def imu_with(**changes):
    """Return a fault that puts each field of the IMU's reading through a function."""

    def spoil(reading):
        fields = {name: change(getattr(reading.imu, name)) for name, change in changes.items()}
        return dataclasses.replace(reading, imu=dataclasses.replace(reading.imu, **fields))

    return spoil


def joints_with(part="", **changes):
    """Return the same for the joints with `part` in their names."""

    def changed(joint):
        return JointReading(
            **joint._asdict() | {k: f(getattr(joint, k)) for k, f in changes.items()}
        )

    def spoil(reading):
        joints = {
            name: changed(each) if part in name else each for name, each in reading.joints.items()
        }
        return dataclasses.replace(reading, joints=joints)

    return spoil


def frozen():
    """Return a function that always gives the first value that it was given."""
    first = []
    return lambda value: (first or first.append(value) or first)[0]
