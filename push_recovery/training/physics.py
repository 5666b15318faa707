"""Many robots in MuJoCo, each a little different, stepped together on every core."""

import mjbatch
import mujoco
import numpy as np
from numpy.typing import NDArray

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, Mask, cross, rotate
from push_recovery.robot.mjcf import FIRST_LINK, build_mjcf, compile_mjcf, link_frames
from push_recovery.robot.servo import Servo
from push_recovery.robot.state import Frame, JointState, RobotState, sole_wrenches, standing_state
from push_recovery.robot.urdf import add_element
from push_recovery.training.settings import Randomisation, Settings

Indices = NDArray[np.intp]

DIVERGED_SPEED = 300.0  # rad/s or m/s: no real motion comes near it


def training_model(robot: Robot, timestep: float) -> mujoco.MjModel:
    """Return the robot with the servo law built from actuators, so that it runs inside MuJoCo."""
    root = build_mjcf(robot, timestep, feet_only=True)
    servo = Servo(robot)
    actuator = add_element(root, "actuator")
    for index, (kp, pull) in enumerate(zip(servo.kp, servo.max_pull, strict=True), 1):
        add_element(actuator, "position", joint=str(index), kp=kp, forcerange=(-pull, pull))
    for index, kd in enumerate(servo.kd, 1):
        add_element(actuator, "velocity", joint=str(index), kv=kd)
    model = compile_mjcf(root)
    model.jnt_actfrclimited[1:] = True
    model.jnt_actfrcrange[1:] = np.outer(servo.max_torque, (-1, 1))
    # Explicit damping is unstable at long steps. An armature of θ·h·kd turns the step into the
    # θ-method, stable above ½, and unlike with `implicitfast` the contact solver knows of it.
    model.dof_armature[6:] = 0.65 * timestep * servo.kd
    model.opt.iterations, model.opt.ls_iterations, model.opt.tolerance = 6, 8, 1e-4
    mujoco.mj_setConst(model, mujoco.MjData(model))
    return model


class BatchedPhysics:
    """The simulations, and what sets each apart."""

    def __init__(
        self, robot: Robot, settings: Settings, rng: np.random.Generator, threads: int
    ) -> None:
        """Build and randomise the simulations."""
        self.robot, self.count = robot, settings.learning.environments
        self._steps, self._period = settings.physics_steps, 1 / settings.state_rate
        model = training_model(robot, self._period / self._steps)
        self.batch = mjbatch.Batch(model, self.count, threads)
        names = "qpos qvel ctrl time xfrc_applied qacc_warmstart qfrc_actuator sensordata"
        self._field = {
            name: self.batch.bind(name)
            for name in (*names.split(), "xpos", "xmat", "cvel", "subtree_com")
        }
        self._randomise(settings.randomisation, rng)
        self._push_arms = np.array([link.push_point for link in robot.links]) - robot.link_coms

    def _randomise(self, ranges: Randomisation, rng: np.random.Generator) -> None:
        robot, count, expand = self.robot, self.count, self.batch.expand
        links, joints = len(robot.links), len(robot.joints)
        self.hard = rng.random(count) < ranges.hardship_share
        """Which simulations have a hardship."""
        odds = np.array([1, 1, 1, 1, ranges.delay_odds])
        severity = np.eye(5)[rng.choice(5, count, p=odds / odds.sum())] * self.hard[:, None]
        severity *= np.minimum(rng.uniform(0.5, 1.25, (count, 1)), 1.0)
        slippery, payload, weak, slope, delay = severity.T

        friction = rng.uniform(*ranges.friction, count)
        friction = np.where(slippery > 0, 1 + slippery * (ranges.slippery - 1), friction)
        expand("pair_friction")[:, :, :2] = friction[:, None, None]

        masses = expand("body_mass")[:, FIRST_LINK:]
        masses *= 1 + rng.uniform(-1, 1, (count, links)) * ranges.link_mass
        masses[:, robot.link_index[robot.torso]] += payload * ranges.payload * robot.mass
        shift = ranges.link_com * standing_state(robot).com_position[2]
        expand("body_ipos")[:, FIRST_LINK:] += rng.uniform(-shift, shift, (count, links, 3))
        expand("jnt_actfrcrange")[:] *= 1 + weak[:, None, None] * (ranges.weak - 1)
        stiffness = 1 + rng.uniform(-1, 1, (count, joints, 1)) * ranges.gains
        expand("actuator_gainprm")[:, :joints] *= stiffness
        expand("actuator_biasprm")[:, :joints] *= stiffness
        expand("dof_armature")[:] *= rng.uniform(0.88, 1.12, (count, 1))

        tilt, zero = slope * ranges.slope, np.zeros(count)
        self.normal = np.stack([np.sin(tilt), zero, np.cos(tilt)], axis=-1)
        """The ground's normal in each simulation."""
        quaternion = np.stack([np.cos(tilt / 2), zero, np.sin(tilt / 2), zero], axis=-1)
        self.batch.bind("mocap_quat")[:, 0] = quaternion
        self._lateness = np.minimum(delay * ranges.delay / self._period, 1.0)[:, None]
        self.traits = np.column_stack([friction - 1, payload, weak, slope, delay])
        """What the critic may know of each simulation."""

    def place(self, ids: Indices, height: Array, yaw: Array, angles: Array) -> None:
        """Put some robots at rest, upright, with the pelvis at `height`."""
        qpos = self._field["qpos"]
        qpos[ids, :7] = 0.0
        qpos[ids, 2], qpos[ids, 3], qpos[ids, 6] = height, np.cos(yaw / 2), np.sin(yaw / 2)
        qpos[ids, 7:] = angles
        self._field["qvel"][ids] = self._field["qacc_warmstart"][ids] = 0.0

    def push(self, ids: Indices, links: Indices, forces: Array) -> None:
        """Push one link of some robots through the next step, and no others."""
        applied = self._field["xfrc_applied"]
        applied[:] = 0.0
        rotation = self._field["xmat"][ids, FIRST_LINK + links].reshape(-1, 3, 3)
        torques = cross(rotate(rotation, self._push_arms[links]), forces)
        applied[ids, FIRST_LINK + links] = np.concatenate([forces, torques], axis=-1)

    def step(self, targets: Array, last_targets: Array) -> Mask:
        """Advance to the next reading of the state, and return which simulations diverged."""
        field = self._field
        field["ctrl"][:, : targets.shape[1]] = targets + self._lateness * (last_targets - targets)
        field["time"][:] = 1.0
        self.batch.step(nstep=self._steps)
        # MuJoCo restarts a simulation that blows up, and with it that simulation's clock.
        return (field["time"] < 1.0) | ~(np.abs(field["qvel"]).max(axis=1) < DIVERGED_SPEED)

    def measure(self) -> tuple[Frame, RobotState]:
        """Return the links and the state. All but the joints are one physics step old."""
        field = self._field
        links = link_frames(field.__getitem__)
        joints = JointState(
            field["qpos"][:, 7:].copy(), field["qvel"][:, 6:].copy(), field["qfrc_actuator"][:, 6:]
        )
        wrenches = sole_wrenches(self.robot, links, field["sensordata"].reshape(-1, 2, 6))
        return links, RobotState.from_links(self.robot, links, joints, wrenches)
