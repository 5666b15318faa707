"""Many robots in MuJoCo, each a little different, stepped together on every core."""

import mjbatch
import mujoco
import numpy as np
from numpy.typing import NDArray

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, Mask, cross, rotate
from push_recovery.robot.mjcf import FIRST_LINK, add_servos, build_mjcf, compile_mjcf, link_frames
from push_recovery.robot.state import Frame, JointState, RobotState, sole_wrenches
from push_recovery.simulation.perturbation import Perturbation

Indices = NDArray[np.intp]

FIELDS = (
    "qpos", "qvel", "ctrl", "time", "xfrc_applied", "qacc_warmstart", "qfrc_actuator", "sensordata",
    "xpos", "xmat", "cvel", "subtree_com",
)  # fmt: skip
THETA = 0.65
DIVERGED_SPEED = 300.0  # rad/s or m/s: no real motion comes near it


def training_model(robot: Robot, timestep: float) -> mujoco.MjModel:
    """Return the robot with its servos, set up for speed at long steps."""
    root = build_mjcf(robot, timestep, feet_only=True)
    add_servos(root, robot, timestep)
    model = compile_mjcf(root)
    # Explicit damping is unstable at long steps. An armature of θ·h·kd turns the step into the
    # θ-method, stable above ½, and unlike with `implicitfast` the contact solver knows of it.
    model.dof_armature[6:] += THETA * timestep * robot.kd
    model.opt.iterations, model.opt.ls_iterations, model.opt.tolerance = 6, 8, 1e-4
    if model.dof_frictionloss.any():
        model.opt.ls_iterations = 30  # with fewer, the solver gives up and joints do not stick
    mujoco.mj_setConst(model, mujoco.MjData(model))
    return model


class BatchedPhysics:
    """The simulations."""

    def __init__(
        self,
        robot: Robot,
        perturbation: Perturbation,
        count: int,
        rate: int,
        steps: int,
        armature_scale: Array | float = 1.0,
        threads: int = 0,
    ) -> None:
        """Build `count` simulations, each with its row of `perturbation` and `armature_scale`.

        The state is read at `rate`, in Hz, with `steps` physics steps from one reading to the next.
        """
        self.robot, self.count, self._steps = robot, count, steps
        self._timestep = 1 / rate / steps
        self.peak_speeds = np.zeros((count, len(robot.joints)))
        """Of the joints in the last `step`, in rad/s."""
        first = 1 + (7 + len(robot.joints)) + 6  # a state has the time, then qpos, then qvel
        self._joint_speeds = slice(first, first + len(robot.joints))
        self.batch = mjbatch.Batch(training_model(robot, self._timestep), self.count, threads)
        self._field = {name: self.batch.bind(name) for name in FIELDS}
        rotors = np.array([each.armature for each in robot.actuators]) * perturbation.armature
        stabilising = THETA * self._timestep * robot.kd * armature_scale
        self.batch.expand("dof_armature")[:, 6:] = rotors + stabilising
        self._perturb(perturbation)
        self._push_arms = np.array([link.push_point for link in robot.links]) - robot.link_coms

    def _perturb(self, perturbation: Perturbation) -> None:
        robot, expand, joints = self.robot, self.batch.expand, len(self.robot.joints)
        expand("pair_friction")[:, :, :2] = np.reshape(perturbation.friction, (-1, 1, 1))
        masses, coms = perturbation.masses_and_coms(robot)
        expand("body_mass")[:, FIRST_LINK:], expand("body_ipos")[:, FIRST_LINK:] = masses, coms
        expand("jnt_actfrcrange")[:] *= np.reshape(perturbation.strength, (-1, 1, 1))
        expand("actuator_gainprm")[:, :joints, 0] *= perturbation.stiffness
        expand("actuator_biasprm")[:, :joints, 1] *= perturbation.stiffness
        for field in ("dof_frictionloss", "dof_damping"):
            expand(field)[:, 6:] *= perturbation.joint_friction
        self.batch.set_const()  # the solver's scales, and the masses that give the CoM

        ground = self.batch.bind("mocap_quat")[:, 0]
        ground[:, 0], ground[:, 2] = np.cos(perturbation.slope / 2), np.sin(perturbation.slope / 2)
        self.normal = np.broadcast_to(perturbation.normal, (self.count, 3))
        """The ground's normal in each simulation."""

        delay = np.broadcast_to(perturbation.delay, self.count)
        steps = np.round(delay / self._timestep).astype(int)
        self._late_periods, self._late_steps = np.divmod(steps, self._steps)
        # The targets of this period, and of as many before it as the longest delay reaches.
        self._history = np.tile(robot.stance, (self._late_periods.max() + 2, self.count, 1))

    def scale_speed_limits(self, factors: Array) -> None:
        """Make each simulation's motors this much faster."""
        self.batch.expand("actuator_forcerange")[:] *= factors[:, None, None]

    def place(self, ids: Indices, height: Array, yaw: Array, angles: Array) -> None:
        """Put some robots at rest, upright, with the pelvis at `height`."""
        qpos = self._field["qpos"]
        qpos[ids, :7] = 0.0
        qpos[ids, 2], qpos[ids, 3], qpos[ids, 6] = height, np.cos(yaw / 2), np.sin(yaw / 2)
        qpos[ids, 7:] = angles
        self._field["qvel"][ids] = self._field["qacc_warmstart"][ids] = 0.0
        self._history[:, ids] = self.robot.stance

    def push(self, ids: Indices, links: Indices, forces: Array) -> None:
        """Push one link of some robots through the next step, and no others."""
        applied = self._field["xfrc_applied"]
        applied[:] = 0.0
        rotation = self._field["xmat"][ids, FIRST_LINK + links].reshape(-1, 3, 3)
        torques = cross(rotate(rotation, self._push_arms[links]), forces)
        applied[ids, FIRST_LINK + links] = np.concatenate([forces, torques], axis=-1)

    def step(self, targets: Array) -> Mask:
        """Advance to the next reading of the state, and return which simulations diverged."""
        field, history = self._field, self._history
        history[1:], history[0] = history[:-1], targets
        control, everyone = field["ctrl"][:, : targets.shape[1]], np.arange(self.count)
        field["time"][:] = 1.0
        self.peak_speeds[:] = 0.0
        # A late simulation first takes the steps for which its earlier targets still hold.
        for late_steps in np.unique(self._late_steps).tolist():
            ids = everyone[self._late_steps == late_steps]
            if late_steps:
                control[ids] = history[self._late_periods[ids] + 1, ids]
                self._advance(ids, late_steps)
            control[ids] = history[self._late_periods[ids], ids]
            self._advance(ids, self._steps - late_steps)
        # MuJoCo restarts a simulation that blows up, and with it that simulation's clock.
        return (field["time"] < 1.0) | ~(np.abs(field["qvel"]).max(axis=1) < DIVERGED_SPEED)

    def _advance(self, ids: Indices, steps: int) -> None:
        states = np.empty((len(ids), steps, self.batch.nstate))
        self.batch.step(ids, nstep=steps, history=states)
        peaks = np.abs(states[..., self._joint_speeds]).max(axis=1)
        self.peak_speeds[ids] = np.maximum(self.peak_speeds[ids], peaks)

    def measure(self) -> tuple[Frame, RobotState]:
        """Return the links and the state. All but the joints are one physics step old."""
        field = self._field
        links = link_frames(field.__getitem__)
        joints = JointState(
            field["qpos"][:, 7:].copy(), field["qvel"][:, 6:].copy(), field["qfrc_actuator"][:, 6:]
        )
        wrenches = sole_wrenches(self.robot, links, field["sensordata"].reshape(-1, 2, 6))
        return links, RobotState.from_links(self.robot, links, joints, wrenches)
