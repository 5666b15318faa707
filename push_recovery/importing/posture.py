"""The pose of the locked joints, and a balanced stance."""

import mujoco
import numpy as np
from scipy.optimize import least_squares

from push_recovery.importing.anatomy import Anatomy, Leg
from push_recovery.importing.sides import mirror_sign, shared_range
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array
from push_recovery.robot.mjcf import FIRST_LINK, build_mjcf, compile_mjcf

ARM_SPREAD = 0.27  # rad from the vertical, for arms that the maker's zero holds out sideways
ARM_REACH = 1.1  # rad ahead. A bent elbow alone does not raise an arm this far.
KNEE_BEND = 0.7  # rad
STANDING_BENDS = (0.15, 1.5)  # rad. A straighter knee cannot lift its foot, and more is a squat.
KEYFRAME_ERROR = 0.15  # rad: how far from level and symmetric a standing keyframe may be


def arm_angles(anatomy: Anatomy) -> dict[str, float]:
    """Return the shoulder angles that lower arms which are held out sideways, or ahead."""
    angles = {}
    for arm in anatomy.arms:
        for axis, wanted, most in ((0, ARM_SPREAD, 2 * ARM_SPREAD), (1, 0.0, ARM_REACH)):
            for body in [each for each in arm.subtree()[:3] if abs(each.axis[axis]) > 0.7][:1]:
                x, y, z = body.carried().com - body.origin
                out = (y, -x)[axis]  # the way that the arm goes when it turns about this axis
                raised = np.arctan2(abs(out), -z)
                if raised > most and abs(out) >= max(abs(x), abs(y)):
                    angle = (wanted - raised) * np.sign(out * body.axis[axis])
                    limits = body.hinge.lower, body.hinge.upper
                    angles[body.hinge.name] = float(np.clip(angle, *limits))
    return angles


def _bend(leg: Leg, angles: dict[str, float]) -> float:
    """Return the angle between thigh and shin, which is positive if the knee points forward."""
    thigh, shin = leg.knees[0].origin - leg.hip, leg.ankle - leg.shin.origin
    at_zero = np.arctan2(thigh[0], -thigh[2]) - np.arctan2(shin[0], -shin[2])
    return at_zero + sum(body.axis[1] * angles.get(body.hinge.name, 0.0) for body in leg.knees)


def _knee_angles(left: Leg, right: Leg) -> dict[str, float]:
    """Return the angles that bend both knees forwards, or backwards if that is how they go."""
    pairs = list(zip(left.knees, right.knees, strict=True))
    lower, upper = np.transpose([shared_range(*pair) for pair in pairs])
    shares = np.array([body.axis[1] for body in left.knees])
    shares /= shares @ shares
    choices = [shares * (bend - _bend(left, {})) for bend in (KNEE_BEND, -KNEE_BEND)]
    chosen = next((c for c in choices if (lower < c).all() and (c < upper).all()), choices[0])
    angles: dict[str, float] = {}
    for (ours, theirs), angle in zip(
        pairs, np.clip(chosen.clip(-0.8, 0.8), lower, upper), strict=True
    ):
        angles |= {ours.hinge.name: angle, theirs.hinge.name: mirror_sign(ours, theirs) * angle}
    return angles


class Stances:
    """A robot's poses with its pelvis level."""

    def __init__(self, robot: Robot, anatomy: Anatomy) -> None:
        """Take a robot whose stance is not known yet."""
        self._robot, self._anatomy = robot, anatomy
        self._model = compile_mjcf(build_mjcf(robot))
        self._data = mujoco.MjData(self._model)
        left, right = anatomy.legs
        self._left, self._right = (
            [robot.joint_names.index(body.hinge.name) for body in leg.bodies]
            for leg in (left, right)
        )
        self._signs = np.array(list(map(mirror_sign, left.bodies, right.bodies)))

    def _array(self, angles: dict[str, float]) -> Array:
        values = [angles.get(name, 0.0) for name in self._robot.joint_names]
        return np.clip(values, *self._robot.joint_range)

    def _placed(self, angles: Array) -> tuple[Array, Array, Array]:
        """Return the soles' middles (2, 3) and rotations (2, 3, 3), and the centre of mass."""
        data, feet = self._data, np.add(self._robot.foot_indices, FIRST_LINK)
        data.qpos[7:] = angles
        mujoco.mj_kinematics(self._model, data)
        mujoco.mj_comPos(self._model, data)
        rotations = data.xmat[feet].reshape(2, 3, 3)
        soles = data.xpos[feet] + np.einsum("fij,fj->fi", rotations, self._robot.sole_offsets)
        return soles, rotations, data.subtree_com[FIRST_LINK]

    def _asymmetry(self, angles: Array) -> Array:
        return angles[self._right] - self._signs * angles[self._left]

    def stands(self, keyframe: dict[str, float]) -> bool:
        """Return whether a pose is is about mirrored, with level soles and a level pelvis."""
        angles = self._array(keyframe)
        tilts = self._placed(angles)[1][:, 2, :2].ravel()
        errors = np.abs([*tilts, *self._asymmetry(angles)])
        bend = abs(self.knee_bend(keyframe))
        return bool(errors.max() < KEYFRAME_ERROR and bend < STANDING_BENDS[1])

    def knee_bend(self, pose: dict[str, float]) -> float:
        """Return how far a pose bends the knees forwards, in rad."""
        return _bend(self._anatomy.legs[0], pose)

    def bends_knees(self, keyframe: dict[str, float]) -> bool:
        """Return whether a pose's knees are bent enough to step from."""
        return abs(self.knee_bend(keyframe)) > STANDING_BENDS[0]

    def balanced(self, keyframe: dict[str, float] | None) -> Array:
        """Return angles with the knees bent, the soles on one floor and the CoM over them.

        The legs stay as near to a keyframe's as that allows. The waist is straight.
        """
        robot, free = self._robot, self._left + self._right
        knees = _knee_angles(*self._anatomy.legs)
        in_legs = [robot.joint_names[index] for index in free]
        wanted = self._array({name: keyframe[name] for name in in_legs} if keyframe else knees)
        weights = np.array([0.05 if keyframe or n in knees else 1e-3 for n in robot.joint_names])
        long, wide, _ = robot.foot_boxes[0].size
        spread = max(-np.diff(self._placed(self._array(keyframe or {}))[0][:, 1])[0], 1.15 * wide)
        # A little behind the middle keeps the load nearer to the ankles.
        behind, leeway = (0.0, long / 5) if keyframe else (long / 20, 0.0)
        angles = wanted.copy()

        def errors(values: Array) -> Array:
            angles[free] = values
            soles, rotations, com = self._placed(angles)
            ahead, apart = soles[:, 0] - behind - com[0], soles[0] - soles[1]
            return np.hstack(
                [
                    10 * rotations[:, 2, :2].ravel(),
                    10 * apart[2],
                    0.0 if keyframe else rotations[:, 1, 0],
                    ahead - ahead.clip(-leeway, leeway),
                    0.2 * (apart[1] - spread),
                    0.3 * self._asymmetry(angles),
                    (weights * (angles - wanted))[free],
                ]
            )

        # A joint that stands at its stop could only be driven one way.
        lower, upper = (limit[free] for limit in robot.joint_range)
        margin = np.where(np.minimum(-lower, upper) > 0.2, 0.05, 0.0) * (not keyframe)
        bounds = lower + margin, upper - margin
        angles[free] = least_squares(errors, wanted[free].clip(*bounds), bounds=bounds).x
        return np.clip(angles.round(3), *robot.joint_range) + 0.0
