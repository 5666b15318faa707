"""The robot's end of the protocol, on a simulated plant."""

import dataclasses
import math

import numpy as np
from transforms3d.euler import mat2euler

from push_recovery.errors import UserError
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.geometry import quaternion_from_rotation
from push_recovery.robot.readings import ImuReading
from push_recovery.robot.state import JointState
from push_recovery.simulation.interface import PHYSICS_RATE, World, open_simulator
from push_recovery.simulation.plant import Plant
from push_recovery.simulation.sensors import Imu, SensorErrors, imu_frame
from push_recovery.unitree import remote
from push_recovery.unitree.motors import MotorMap
from push_recovery.unitree.protocol import (
    ENABLED,
    LOW_STATE,
    Message,
    checked_command,
)

STATE_STEPS = PHYSICS_RATE // 500  # physics steps from one state to the next
ROOM_TEMPERATURE = 30  # °C


def unitree_plant(simulator: str, world: World) -> Plant:
    """Return a plant with plain PD on every motor, which takes any gains and has no timeout."""
    MotorMap(world.controlled)  # so that its refusal comes first
    drives = dataclasses.replace(world.perturbation, plain_drive=True, unwelded=True)
    robot = dataclasses.replace(world.controlled, foreign=True)
    world = dataclasses.replace(world, controlled=robot, perturbation=drives)
    return Plant(open_simulator(simulator, world), timeout=math.inf)


class Firmware:
    """Reports noisy sensors, and gives the motors what `LowCmd` says, for as long as it stands."""

    def __init__(self, plant: Plant) -> None:
        """`plant` is from `unitree_plant`."""
        self._plant, self._motors = plant, MotorMap(plant.robot)
        names = plant.robot.joint_names
        if welded := set(self._motors.names) - set(names):
            raise UserError(f"{min(welded)} needs a mass and a motor's limits to be simulated")
        self._joints = [names.index(name) for name in self._motors.names]
        self._holding = plant.robot.command(plant.robot.stance)
        self.buttons = 0
        """Those that are down on the remote."""

    def reset(self, rng: np.random.Generator) -> None:
        """Start again, drawing the sensors' errors from `rng`."""
        self._imu = Imu(STATE_STEPS / PHYSICS_RATE)
        self._errors = SensorErrors(self._plant.robot, rng)
        self._read_at = self._plant.now - STATE_STEPS

    def measure(self) -> Message:
        """Return the `LowState` of the present moment. Call it every `STATE_STEPS` or sooner."""
        plant, steps = self._plant, self._plant.now - self._read_at
        self._read_at, true = plant.now, plant.simulator.joints()
        torque = plant.simulator.drives.recent_torque(steps)
        joints = self._errors.joints(JointState(true.position, true.velocity, torque))
        imu = self._errors.imu(self._imu.read(imu_frame(plant), steps / PHYSICS_RATE))
        return self.low_state(plant.now * 1000 // PHYSICS_RATE, joints, imu)

    def low_state(self, tick: int, joints: JointState, imu: ImuReading) -> Message:
        """Return these readings as a `LowState`."""
        state, used = LOW_STATE.blank(), self._motors.used
        state["mode_machine"], state["tick"] = self._motors.mode_machine or 0, tick
        motors, sensor = state["motor_state"], state["imu_state"]
        motors["mode"][used], motors["temperature"][used] = ENABLED, ROOM_TEMPERATURE
        motors["q"][used] = joints.position[self._joints]
        motors["dq"][used] = joints.velocity[self._joints]
        motors["tau_est"][used] = joints.effort[self._joints]
        sensor["quaternion"] = quaternion_from_rotation(imu.rotation)
        sensor["rpy"] = mat2euler(imu.rotation)
        sensor["gyroscope"], sensor["accelerometer"] = imu.angular_velocity, imu.acceleration
        remote.hold(state, self.buttons)
        return state

    def check(self, wire: bytes) -> Message:
        """Return the `LowCmd` in these bytes, or say in a `ValueError` why a robot ignores it."""
        return checked_command(wire, self._motors.mode_machine or 0)

    def obey(self, command: Message) -> None:
        """Give a checked command to the motors, or raise `ValueError` if none could follow it."""
        given, holding = self._motors.read(command), self._holding
        none = np.zeros_like(holding.kp)
        table = np.array([holding.position, holding.kp, holding.kd, none, none])
        table[:, self._joints] = given  # joints without a motor here, such as fingers, are held
        position, kp, kd, velocity, torque = table
        self._plant.apply(JointCommand(holding.names, position, kp, kd, torque + kd * velocity))
