"""One robot in MuJoCo, under the same explicit servos as in Gazebo."""

from collections import deque
from collections.abc import Sequence
from functools import partial

import mujoco
import numpy as np
from transforms3d.euler import euler2quat

from push_recovery.errors import UserError
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.geometry import Array, cross
from push_recovery.robot.mjcf import FIRST_LINK, build_mjcf, compile_mjcf, link_frames
from push_recovery.robot.state import Frame, JointState
from push_recovery.simulation.drives import Drives
from push_recovery.simulation.interface import PHYSICS_RATE, Load, Start, World


def version() -> str:
    """Return MuJoCo's version."""
    return mujoco.mj_versionString()


class Engine:
    """The `Simulator` interface on MuJoCo."""

    def __init__(self, world: World) -> None:
        """Compile the model."""
        mujoco.set_mju_user_warning(lambda _: None)  # or it writes a log in the working folder
        self.world, friction = world, float(world.perturbation.friction)
        self.model = compile_mjcf(
            build_mjcf(world.true_robot, 1 / PHYSICS_RATE, friction, world.ground)
        )
        self.model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        self.model.opt.impratio = 10  # without it, loaded feet creep
        self.data = mujoco.MjData(self.model)
        self.drives = Drives(world.true_robot, world.perturbation.plain_drive, world.sensor_steps)
        self._wrenches: deque[Array] = deque(maxlen=world.sensor_steps)

    def reset(self, start: Start) -> None:
        """Forget the past, then hold `start`'s angles until the sensors' first reading."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:] = *start.pelvis.xyz, *euler2quat(*start.pelvis.rpy), *start.angles
        mujoco.mj_step1(self.model, self.data)
        self.drives.forget()
        self.step(self.world.robot.command(start.angles), self.world.sensor_steps)

    def step(self, command: JointCommand, steps: int, loads: Sequence[Load] = ()) -> None:
        """Take physics steps, with the servos following a command for the robot's joints."""
        model, data = self.model, self.data
        angles, speeds, applied = data.qpos[7:], data.qvel[6:], data.qfrc_applied[6:]
        data.xfrc_applied[:] = 0.0
        for _ in range(steps):
            applied[:] = self.drives.torque(command, angles, speeds)
            if loads:
                self._apply(loads)
            # In this order, the links' frames are those of the state after the step.
            mujoco.mj_step2(model, data)
            mujoco.mj_step1(model, data)
            self._wrenches.append(data.sensordata.copy())
        if data.warning.number.any():
            raise UserError("the MuJoCo simulation diverged. Is the push far too large?")

    def _apply(self, loads: Sequence[Load]) -> None:
        robot = self.world.true_robot
        self.data.xfrc_applied[:] = 0.0
        for load in loads:
            index = robot.link_index[load.link]
            rotation = self.data.xmat[FIRST_LINK + index].reshape(3, 3)
            arm = rotation @ (load.point - robot.link_coms[index])
            wrench = *load.force, *(load.torque + cross(arm, load.force))
            self.data.xfrc_applied[FIRST_LINK + index] += wrench

    def links(self) -> Frame:
        """Return the frames of all links."""
        return link_frames(partial(getattr, self.data))

    def joints(self) -> JointState:
        """Return the joints' state, with the torques averaged over a control period."""
        angles, speeds = self.data.qpos[7:].copy(), self.data.qvel[6:].copy()
        return JointState(angles, speeds, self.drives.mean_torque())

    def ankle_wrenches(self) -> Array:
        """Return the shins' wrenches in the feet's frames over the last period, (steps, 2, 6)."""
        return np.reshape(self._wrenches, (-1, 2, 6))
