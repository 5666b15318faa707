"""What a compiled MJCF says of its motors, their servos and the linkages that they drive."""

from collections.abc import Iterator

import mujoco
import numpy as np
from numpy.typing import NDArray

from push_recovery.robot.actuator import Actuator
from push_recovery.robot.geometry import Array, Mask

BACKLASH = 0.1  # rad


class Drivetrain:
    """The actuators and equality constraints of a model, in its reference pose."""

    def __init__(self, model: mujoco.MjModel) -> None:
        """Find how each actuator and each constraint bears on each degree of freedom."""
        model.opt.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
        self._model, data = model, mujoco.MjData(model)
        mujoco.mj_fwdPosition(model, data)
        self._moments = np.zeros((model.nu, model.nv))
        sparse = data.moment_rownnz, data.moment_rowadr, data.moment_colind
        if model.nu:
            mujoco.mju_sparse2dense(self._moments, data.actuator_moment, *sparse)
        equalities = data.efc_J[: data.ne * model.nv].reshape(data.ne, model.nv).copy()
        # A constraint that resists moving the whole robot is a gantry, and no closed chain.
        free = model.jnt_dofadr[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
        resists = np.abs(equalities[:, np.add.outer(free, range(3)).ravel()]).sum(axis=1) > 1e-6
        gantry = np.isin(data.efc_id[: data.ne], data.efc_id[: data.ne][resists])
        self._loops = np.vstack([equalities[~gantry], *_couplings(model)])

    def loop_columns(self, joint: int) -> Array:
        """Return a joint's columns (constraints, dofs) in the Jacobian of the closed chains."""
        return self._loops[:, self._model.dof_jntid == joint]

    def actuator(self, joint: int) -> Actuator:
        """Return a hinge's hardware. MJCF has no speed limit, and may have no torque limit."""
        model, dof = self._model, self._model.jnt_dofadr[joint]
        motors = self._motors(joint)
        torque = sum(abs(self._moments[each, dof]) * self._force_limit(each) for each in motors)
        if model.jnt_actfrclimited[joint] and (len(motors) or not model.nu):
            torque = min(torque or np.inf, np.abs(model.jnt_actfrcrange[joint]).min())
        squares = self._moments[:, dof] ** 2  # a motor's own figures count by its gear, squared
        return Actuator(
            max_torque=torque if np.isfinite(torque) else 0.0,
            damping=model.dof_damping[dof]
            + squares @ getattr(model, "actuator_damping", 0 * squares),
            friction=model.dof_frictionloss[dof],
            armature=model.dof_armature[dof]
            + squares @ getattr(model, "actuator_armature", 0 * squares),
        )

    def gains(self, joint: int) -> tuple[float, float]:
        """Return a hinge's kp and kd. They are zero unless it has a position servo."""
        model, motors = self._model, self._motors(joint)
        servos = motors[model.actuator_biastype[motors] == mujoco.mjtBias.mjBIAS_AFFINE]
        squares = self._moments[servos, model.jnt_dofadr[joint]] ** 2
        kp, kd = np.maximum(-squares @ model.actuator_biasprm[servos, 1:3], 0.0)
        return float(kp), float(kd)

    def _motors(self, joint: int) -> NDArray[np.intp]:
        return np.flatnonzero(np.abs(self._moments[:, self._model.jnt_dofadr[joint]]) > 1e-9)

    def _force_limit(self, motor: int) -> float:
        model, limit = self._model, np.inf
        if model.actuator_forcelimited[motor]:
            limit = np.abs(model.actuator_forcerange[motor]).min()
        # A servo's control is an angle or a speed, and so does not limit its force.
        direct = model.actuator_biastype[motor] == mujoco.mjtBias.mjBIAS_NONE
        if direct and model.actuator_ctrllimited[motor]:
            most = np.abs(model.actuator_ctrlrange[motor]).min()
            limit = min(limit, most * abs(model.actuator_gainprm[motor, 0]))
        return float(limit)


def _couplings(model: mujoco.MjModel) -> Iterator[Array]:
    """Yield the Jacobian of each fixed tendon whose range is so short that it is a gear train."""
    for tendon in np.flatnonzero(_is_coupling(model)):
        path = model.tendon_adr[tendon] + np.arange(model.tendon_num[tendon])
        row = np.zeros(model.nv)
        row[model.jnt_dofadr[model.wrap_objid[path]]] = model.wrap_prm[path]
        yield row


def _is_coupling(model: mujoco.MjModel) -> Mask:
    fixed = model.wrap_type[model.tendon_adr] == mujoco.mjtWrap.mjWRAP_JOINT
    return fixed & (model.tendon_limited > 0) & (np.ptp(model.tendon_range, axis=1) < BACKLASH)


def unmodelled(model: mujoco.MjModel) -> list[str]:
    """Return what acts on a model's joints, and has no place in a robot file."""
    found = {
        "joint springs": model.jnt_stiffness.any(),
        "gravity compensation": model.body_gravcomp.any(),
        "tendons' limits, springs and friction": model.tendon_limited[~_is_coupling(model)].any()
        or model.tendon_stiffness.any()
        or model.tendon_damping.any()
        or model.tendon_frictionloss.any(),
        "actuators' own dynamics": model.actuator_dyntype.any() or model.actuator_gaintype.any(),
        "actuators' delays": np.any(getattr(model, "actuator_delay", 0)),
    }
    return [name for name, present in found.items() if present]
