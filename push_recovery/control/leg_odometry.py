"""The whole state from what a real robot measures: encoders, a pelvis IMU, and maybe its feet.

The IMU gives the orientation. A Kalman filter integrates its acceleration, and corrects the
pelvis's velocity and the accelerometer's bias with each foot that stands still. In flight it only
integrates, and a foot that disagrees too much with it is taken to be slipping.
"""

from functools import partial

import mujoco
import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import (
    GRAVITY,
    UP,
    Array,
    length,
    quaternion_from_rotation,
    unrotate,
)
from push_recovery.robot.mjcf import FIRST_LINK, build_mjcf, compile_mjcf, link_frames
from push_recovery.robot.readings import ImuReading
from push_recovery.robot.state import Frame, JointState, RobotState

ACCELERATION_NOISE = 0.05  # m/s per √s, at rest
MOTION_NOISE = 0.003  # √s, times the acceleration: a rough ride integrates less well
BIAS_DRIFT = 0.01  # m/s² per √s
FOOT_NOISE = 0.03  # m/s, of a loaded foot that lies still
ROLLING_NOISE = 0.05  # m, times the foot's angular speed
SLIP_GATE = 11.3  # χ² with three degrees of freedom, at 99%
LOST_SECONDS = 0.6  # no foot slips for this long, so after it the filter is what is wrong
LOADED = 0.2  # of the weight
SWING_HEIGHT = 0.15  # of the feet's distance: a foot this far above the other carries nothing


class LegOdometry:
    """Call `integrate` with each IMU reading, and `estimate` once a control period."""

    def __init__(self, robot: Robot) -> None:
        """Use MuJoCo as the kinematics and dynamics library. Nothing is simulated."""
        self._robot = robot
        self._model = compile_mjcf(build_mjcf(robot))
        self._data = mujoco.MjData(self._model)
        self._corners = np.array([box.corners for box in robot.foot_boxes])
        self.reset()

    def reset(self) -> None:
        """Start again, at rest."""
        self._position, self._velocity, self._bias = np.zeros((3, 3))
        self._covariance = np.diag(np.repeat([0.1**2, 0.15**2], 3))
        self._last_speeds: Array | None = None
        self._gained = np.zeros(3)  # the integrated acceleration since the last estimate
        self._rejected_for = 0.0

    def integrate(self, imu: ImuReading, seconds: float) -> None:
        """Predict over the time since the last reading."""
        acceleration = imu.rotation @ (imu.acceleration - self._bias) - GRAVITY * UP
        self._position = self._position + seconds * (self._velocity + seconds * acceleration / 2)
        self._velocity = self._velocity + seconds * acceleration
        self._gained += seconds * acceleration
        transition = np.eye(6)
        transition[:3, 3:] = -seconds * imu.rotation
        noise = np.repeat([ACCELERATION_NOISE + MOTION_NOISE * length(acceleration), BIAS_DRIFT], 3)
        self._covariance = transition @ self._covariance @ transition.T + np.diag(
            noise**2 * seconds
        )

    def estimate(
        self, joints: JointState, imu: ImuReading, wrenches: Array | None, seconds: float
    ) -> RobotState:
        """Return the state, `seconds` after the last. Without `wrenches`, the efforts give them."""
        robot, model, data = self._robot, self._model, self._data
        data.qpos[:] = 0, 0, 0, *quaternion_from_rotation(imu.rotation), *joints.position
        data.qvel[:] = 0, 0, 0, *imu.angular_velocity, *joints.velocity
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        links = link_frames(partial(getattr, data))  # relative to the pelvis, in the world's axes
        feet = links[robot.foot_indices]
        contacts = feet.shifted(self._lowest_points(feet))
        if wrenches is None:
            wrenches = self._wrenches_from_efforts(joints.effort, feet, contacts, seconds)
        loaded = wrenches[:, 2] > LOADED * robot.weight
        self._correct(contacts[np.flatnonzero(loaded).tolist()], seconds)
        if loaded.any() or self._last_speeds is None:
            self._position[2] = -contacts.position[:, 2].min()  # `odom` keeps the ground at zero
        self._last_speeds, self._gained = data.qvel.copy(), np.zeros(3)
        position, velocity = links.position + self._position, links.velocity + self._velocity
        links = Frame(position, links.rotation, velocity, links.angular_velocity)
        return RobotState.from_links(robot, links, joints, wrenches)

    def _lowest_points(self, feet: Frame) -> Array:
        """Return where each foot would touch, in its frame: a corner, an edge or the middle."""
        heights = np.einsum("fi,fci->fc", feet.rotation[:, 2], self._corners)
        weights = np.exp((heights.min(axis=1, keepdims=True) - heights) / 0.005)
        return np.einsum("fc,fci->fi", weights / weights.sum(axis=1, keepdims=True), self._corners)

    def _correct(self, contacts: Frame, seconds: float) -> None:
        """Use that each of these points is at rest, unless it seems to slip."""
        lost, used = self._rejected_for > LOST_SECONDS, False
        if lost:
            self._covariance[:3, :3] += np.eye(3)
        for velocity, angular_velocity in zip(
            contacts.velocity, contacts.angular_velocity, strict=True
        ):
            error = -velocity - self._velocity
            variance = (FOOT_NOISE + ROLLING_NOISE * length(angular_velocity)) ** 2
            precision = np.linalg.inv(self._covariance[:3, :3] + variance * np.eye(3))
            if error @ precision @ error < SLIP_GATE or lost:
                gain = self._covariance[:, :3] @ precision
                self._velocity = self._velocity + gain[:3] @ error
                self._bias = self._bias + gain[3:] @ error
                self._covariance = self._covariance - gain @ self._covariance[:3]
                used = True
        if used:
            self._rejected_for = 0.0
        elif len(contacts.position):
            self._rejected_for += seconds

    def _wrenches_from_efforts(
        self, efforts: Array, feet: Frame, contacts: Frame, seconds: float
    ) -> Array:
        """Return the ground wrenches that best explain the motion: M·a + h − τ = Jᵀ·w."""
        robot, model, data = self._robot, self._model, self._data
        data.qacc[:] = (
            0.0 if self._last_speeds is None else (data.qvel - self._last_speeds) / seconds
        )
        data.qacc[:3] = self._gained / seconds
        unexplained = np.zeros(model.nv)
        mujoco.mj_rne(model, data, 1, unexplained)
        unexplained[6:] -= efforts

        soles = feet.shifted(robot.sole_offsets)
        jacobians = np.zeros((2, 6, model.nv))
        apart = length(np.subtract(*contacts.position))
        for side, jacobian in enumerate(jacobians):
            if contacts.position[side, 2] - contacts.position[1 - side, 2] < SWING_HEIGHT * apart:
                body = FIRST_LINK + robot.foot_indices[side]
                mujoco.mj_jac(model, data, jacobian[:3], jacobian[3:], soles.position[side], body)
        solution = np.linalg.lstsq(jacobians.reshape(12, -1).T, unexplained, rcond=1e-3)[0]
        in_soles = unrotate(soles.rotation[:, None], solution.reshape(2, 2, 3)).reshape(2, 6)
        return in_soles * (in_soles[:, 2:3] > 0)  # the ground cannot pull
