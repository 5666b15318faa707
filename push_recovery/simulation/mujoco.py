"""One robot in MuJoCo, under the same explicit servos as in Gazebo."""

from collections.abc import Sequence
from functools import partial

import mujoco
import numpy as np
from transforms3d.euler import euler2quat

from push_recovery.robot.geometry import Array, cross
from push_recovery.robot.mjcf import FIRST_LINK, build_mjcf, compile_mjcf, link_frames
from push_recovery.robot.state import Frame, JointState
from push_recovery.simulation.drives import Drives
from push_recovery.simulation.interface import PHYSICS_RATE, Load, Start, World


class Engine:
    """The `Simulator` interface on MuJoCo."""

    def __init__(self, world: World) -> None:
        """Compile the model."""
        self.world = world
        self.model = compile_mjcf(
            build_mjcf(world.robot, 1 / PHYSICS_RATE, world.friction, world.ground)
        )
        self.model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        self.model.opt.impratio = 10  # without it, loaded feet creep
        self.data = mujoco.MjData(self.model)
        self.drives = Drives(world.robot, world.plain_drive, world.sensor_steps)
        self._wrenches = np.zeros((2, 6))

    def reset(self, start: Start) -> None:
        """Forget the past, then hold `start`'s angles until the sensors' first reading."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:] = *start.pelvis.xyz, *euler2quat(*start.pelvis.rpy), *start.angles
        mujoco.mj_step1(self.model, self.data)
        self.drives.forget()
        self.step(start.angles, self.world.sensor_steps)

    def step(self, targets: Array, steps: int, loads: Sequence[Load] = ()) -> None:
        """Take physics steps, with the servos pulling towards `targets`."""
        model, data = self.model, self.data
        angles, speeds, applied = data.qpos[7:], data.qvel[6:], data.qfrc_applied[6:]
        data.xfrc_applied[:] = 0.0
        for _ in range(steps):
            applied[:] = self.drives.torque(targets, angles, speeds)
            if loads:
                self._apply(loads)
            # In this order, the links' frames are those of the state after the step.
            mujoco.mj_step2(model, data)
            mujoco.mj_step1(model, data)
        if data.warning.number.any():
            raise RuntimeError("the MuJoCo simulation diverged")
        self._wrenches = data.sensordata.reshape(2, 6).copy()

    def _apply(self, loads: Sequence[Load]) -> None:
        robot = self.world.robot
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
        """Return the last reading of each shin's wrench on its foot, in the foot's frame (2, 6)."""
        return self._wrenches
