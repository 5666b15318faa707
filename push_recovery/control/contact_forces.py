"""The ground's wrench on each foot, from the torques of that leg's joints.

Only the leg's own equations of motion are used: M·a + h − τ = Jᵀ·w. Those of the whole body would
put the force of a rope, a stand or a pair of arms on the feet.
"""

import mujoco
import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, unrotate
from push_recovery.robot.mjcf import FIRST_LINK
from push_recovery.robot.state import Frame, JointState

TORQUE_ERROR = 0.01  # of m·g·h: friction at rest, and errors of the model
LIKELY_FORCE = 0.35  # of the weight
LIKELY_TORQUE = 0.035  # of m·g·h
OBSERVABLE = 0.8  # the share of a vertical force that the fit recovers
STICTION_SPEED = 0.1  # rad/s. Below it, the measured speed does not tell which way friction acts.


class ContactForces:
    """A least-squares fit that leans towards no force.

    A straight leg bears weight without any torque. Such a leg counts as unloaded, since a hanging
    robot that is taken to stand would kick.
    """

    def __init__(self, robot: Robot, model: mujoco.MjModel) -> None:
        """`model` is the robot's, from `build_mjcf`."""
        self._robot, self._model = robot, model
        self._legs = [
            [robot.link_index[name] + 5 for name in robot.chain(foot)] for foot in robot.feet
        ]
        moment = robot.weight * robot.com_height
        likely = np.repeat([LIKELY_FORCE * robot.weight, LIKELY_TORQUE * moment], 3)
        self._ridge = np.diag((TORQUE_ERROR * moment / likely) ** 2)
        self.observable = False
        """Whether both legs were last bent enough for their torques to show their load."""

    def __call__(self, data: mujoco.MjData, joints: JointState, soles: Frame) -> Array:
        """Return the wrenches (2, 6) in the soles' frames, given `data` with its `qacc` set."""
        model = self._model
        unexplained = np.zeros(model.nv)
        mujoco.mj_rne(model, data, 1, unexplained)
        unexplained += model.dof_armature * data.qacc + model.dof_damping * data.qvel
        unexplained += model.dof_frictionloss * np.tanh(data.qvel / STICTION_SPEED)
        unexplained[6:] -= joints.effort

        self.observable = True
        wrenches, jacobian = np.zeros((2, 6)), np.zeros((6, model.nv))
        for side, (foot, leg) in enumerate(zip(self._robot.foot_indices, self._legs, strict=True)):
            mujoco.mj_jac(
                model, data, jacobian[:3], jacobian[3:], soles.position[side], FIRST_LINK + foot
            )
            own = jacobian[:, leg]
            fit = np.linalg.solve(own @ own.T + self._ridge, own)
            wrenches[side] = fit @ unexplained[leg]
            self.observable &= bool(fit[2] @ own[2] > OBSERVABLE)
        return unrotate(soles.rotation[:, None], wrenches.reshape(2, 2, 3)).reshape(2, 6)
