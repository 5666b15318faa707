"""The whole state from what a real robot measures: encoders, an IMU, and maybe its feet."""

from functools import partial

import mujoco
import numpy as np

from push_recovery.control.contact_forces import ContactForces
from push_recovery.control.leg_odometry import LegOdometry
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, length, quaternion_from_rotation
from push_recovery.robot.mjcf import build_mjcf, compile_mjcf, link_frames
from push_recovery.robot.readings import ImuReading
from push_recovery.robot.state import Frame, JointState, RobotState

LOADED = 0.2  # of the weight
SWING_HEIGHT = 0.15  # of the feet's distance: a foot this far above the other carries nothing
EDGE_HEIGHT = 0.005  # m: corners of a sole within about this of the lowest share its contact


class SensorFusion:
    """The orientation is the IMU's own, the velocity is `LegOdometry`'s, and the rest follows."""

    def __init__(self, robot: Robot) -> None:
        """Use MuJoCo as the kinematics and dynamics library. Nothing is simulated."""
        self._robot, self._mount = robot, robot.imu_mount
        self._model = compile_mjcf(build_mjcf(robot))
        self._data = mujoco.MjData(self._model)
        self.contact_forces = ContactForces(robot, self._model)
        self._corners = np.array([box.corners for box in robot.foot_boxes])
        self.reset()

    def reset(self) -> None:
        """Start again, at rest."""
        self.odometry = LegOdometry()
        self._last_speeds: Array | None = None
        self._gained = np.zeros(3)  # the IMU's integrated acceleration since the last estimate
        self.load_by_efforts = np.nan
        """What the efforts put on both feet, in weights. Negative if the ground seems to pull."""

    def integrate(self, imu: ImuReading, seconds: float) -> None:
        """Take an IMU reading, `seconds` after the last."""
        self._gained += self.odometry.integrate(imu, seconds)

    def estimate(
        self, joints: JointState, imu: ImuReading, wrenches: Array | None, seconds: float
    ) -> RobotState:
        """Return the state, `seconds` after the last. Without `wrenches`, the efforts give them."""
        robot, odometry, first = self._robot, self.odometry, self._last_speeds is None
        links = self._links(joints, imu)
        sensor = self._imu_frame(links)
        feet = links[robot.foot_indices]
        by_efforts = self._wrenches_from_efforts(joints, feet, sensor, seconds)
        self.load_by_efforts = by_efforts[:, 2].sum() / robot.weight
        contacts = feet.shifted(self._lowest_points(feet)).translated(
            -sensor.position, -sensor.velocity
        )
        if wrenches is None:
            heights = contacts.position[:, 2] - contacts.position[:, 2].min()
            grounded = heights < SWING_HEIGHT * length(np.subtract(*contacts.position))
            wrenches = by_efforts * (grounded & (by_efforts[:, 2] > 0))[:, None]

        loaded = wrenches[:, 2] > LOADED * robot.weight
        odometry.correct(contacts[np.flatnonzero(loaded).tolist()], seconds)
        if loaded.any() or first:
            odometry.position[2] = -contacts.position[:, 2].min()  # `odom` keeps the ground at zero
        links = links.translated(
            odometry.position - sensor.position, odometry.velocity - sensor.velocity
        )
        self.links = links
        """Those of the last estimate."""
        return RobotState.from_links(robot, links, joints, wrenches)

    def _links(self, joints: JointState, imu: ImuReading) -> Frame:
        """Return the links in the world's axes, with the pelvis's origin at rest at zero."""
        if self._mount.link == self._robot.pelvis:
            in_pelvis, by_joints = self._mount.pose.rotation, np.zeros(3)
        else:
            sensor = self._imu_frame(self._forward(np.eye(3), np.zeros(3), joints))
            in_pelvis, by_joints = sensor.rotation, sensor.angular_velocity
        rate = in_pelvis @ imu.angular_velocity - by_joints
        return self._forward(imu.rotation @ in_pelvis.T, rate, joints)

    def _forward(self, rotation: Array, angular_velocity: Array, joints: JointState) -> Frame:
        model, data = self._model, self._data
        data.qpos[:] = 0, 0, 0, *quaternion_from_rotation(rotation), *joints.position
        data.qvel[:] = 0, 0, 0, *angular_velocity, *joints.velocity
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        return link_frames(partial(getattr, data))

    def _imu_frame(self, links: Frame) -> Frame:
        return links[self._robot.link_index[self._mount.link]].attached(self._mount.pose)

    def _lowest_points(self, feet: Frame) -> Array:
        """Return where each foot would touch, in its frame: a corner, an edge or the middle."""
        heights = np.einsum("fi,fci->fc", feet.rotation[:, 2], self._corners)
        weights = np.exp((heights.min(axis=1, keepdims=True) - heights) / EDGE_HEIGHT)
        return np.einsum("fc,fci->fi", weights / weights.sum(axis=1, keepdims=True), self._corners)

    def _wrenches_from_efforts(
        self, joints: JointState, feet: Frame, sensor: Frame, seconds: float
    ) -> Array:
        speeds = self._data.qvel.copy()
        speeds[:3] = -sensor.velocity  # the pelvis's, against the IMU
        change = np.zeros_like(speeds) if self._last_speeds is None else speeds - self._last_speeds
        change[:3] += self._gained
        self._data.qacc[:] = change / seconds
        self._last_speeds, self._gained = speeds, np.zeros(3)
        return self.contact_forces(self._data, joints, feet.shifted(self._robot.sole_offsets))
