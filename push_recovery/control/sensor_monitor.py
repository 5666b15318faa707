"""Finding wrong sensors by comparing them with gravity and with each other."""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from push_recovery.control.agreement import Agreement, Disagreement
from push_recovery.control.checks import Complaint
from push_recovery.control.support import STANDING_LOAD
from push_recovery.control.watchdog import MAX_GAP
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import GRAVITY, Array, length, rotate, rotation_vector
from push_recovery.robot.readings import ImuReading
from push_recovery.robot.state import JointState

WINDOW_SECONDS = 0.3
REVIEW_SECONDS = 0.1  # between looks at the whole window
GYRO_RATE, JOINT_RATE = 0.25, 0.5  # rad/s: above noise
RESTLESS = 0.4  # of those rates, as a mean over the window
NONZERO = 1e-4
GRAVITY_RANGE = (0.7, 1.3)
MISALIGNED = 0.35  # rad. A robot that swings on a rope feels gravity along the rope.
FALLING = 0.35  # of g, felt upwards
RATE_FAULTS: dict[Disagreement, str] = {
    "opposite": "has the opposite sign to the change of {}. Is one of them flipped?",
    "larger": "is far more than the change of {}. Is it in deg/s, or is the other frozen?",
    "smaller": "is far less than the change of {}. Is it frozen, or not reported?",
}


@dataclass(frozen=True)
class Sample:
    """One control period's readings."""

    joints: JointState
    imu: ImuReading
    load: float
    """On both feet, as a share of the weight. It is negative if the ground seems to pull."""
    load_by_efforts: float
    """The same from the joints' efforts, where foot sensors gave `load`. NaN if unknown."""


class SensorMonitor:
    """What is certain stops the robot. What only seems wrong at rest refuses `enable`."""

    def __init__(self, robot: Robot, period: float, foot_sensors: bool) -> None:
        """Expect a sample every `period` seconds."""
        self._robot, self._period, self._foot_sensors = robot, period, foot_sensors
        self._window: deque[Sample] = deque(maxlen=max(4, round(WINDOW_SECONDS / period)))
        self._rates = [f"the gyroscope's {axis}" for axis in "xyz"]
        self._rates += [f"the velocity of {name}" for name in robot.joint_names]
        self._significant = np.repeat([GYRO_RATE, JOINT_RATE], [3, len(robot.joints)])
        self._agreement = Agreement(len(self._rates), self._significant, period)
        self._unchanged = np.zeros(2 + len(robot.joints))  # s: gyroscope, accelerometer, joints
        self._review: Complaint | None = None
        self._since_review = 0.0

    def update(self, sample: Sample, seconds: float) -> Complaint | None:
        """Take a sample, `seconds` after the last, and return what is wrong."""
        window = self._window
        window.append(sample)
        if len(window) == 1:
            return None
        frozen, rates = self._frozen(window[-2], sample, seconds), self._rates_differ(seconds)
        self._since_review += seconds
        if len(window) == window.maxlen and self._since_review > REVIEW_SECONDS:
            self._since_review, self._review = 0.0, self._review_window()
        return Complaint(fault, fatal=True) if (fault := frozen or rates) else self._review

    def _frozen(self, before: Sample, now: Sample, seconds: float) -> str | None:
        """A real sensor that repeats a value exactly, while it or its neighbour reports motion."""
        gyro, joints = now.imu.angular_velocity, now.joints
        same_gyro = (gyro == before.imu.angular_velocity).all()
        turning = np.abs(gyro).max() > NONZERO
        same_joints = (joints.position == before.joints.position) & (
            joints.velocity == before.joints.velocity
        )
        same_joints &= ~(np.abs(joints.effort - before.joints.effort) > 0)
        stuck = [
            same_gyro and turning,
            turning and (now.imu.acceleration == before.imu.acceleration).all(),
            *(same_joints & (np.abs(joints.velocity) > NONZERO)),
        ]
        self._unchanged = (self._unchanged + seconds) * stuck
        if self._unchanged.max() <= MAX_GAP + 1.5 * self._period:
            return None
        sensors = ["the IMU's gyroscope", "the IMU's accelerometer", *self._robot.joint_names]
        return f"{sensors[self._unchanged.argmax()]} is frozen: it repeats one reading"

    def _rates_differ(self, seconds: float) -> str | None:
        before, now = self._window[-2], self._window[-1]
        claims = np.array([_rates(before), _rates(now)])
        if found := self._agreement.update(claims, _change(before, now) / seconds):
            return self._rate_fault(*found)
        return None

    def _rate_fault(self, channel: int, kind: Disagreement) -> str:
        other = "the IMU's orientation" if channel < 3 else "its position"
        return f"{self._rates[channel]} {RATE_FAULTS[kind].format(other)}"

    def _review_window(self) -> Complaint | None:
        imus = [sample.imu for sample in self._window]
        rotations = np.array([imu.rotation for imu in imus])
        accelerations = np.array([imu.acceleration for imu in imus])
        felt = rotate(rotations, accelerations) / GRAVITY
        loads = np.array([(each.load, each.load_by_efforts) for each in self._window])
        gravity = _gravity_fault(np.median(felt, axis=0))
        # Feet that carry the robot leave no doubt that it is not falling.
        if (
            gravity
            and loads[:, 0].mean() > STANDING_LOAD
            and np.quantile(felt[:, 2], 0.8) < FALLING
        ):
            return Complaint(gravity, fatal=True)
        if unloaded := self._load_fault(loads):
            return unloaded
        noisy = bool(np.diff(accelerations, axis=0).all())
        if noisy and (np.abs(rotations - np.eye(3)) < 1e-12).all():
            return Complaint("the IMU's orientation is exactly the identity. Is it left unset?")
        doubt = gravity or self._restless() or self._unreported(noisy)
        return Complaint(doubt) if doubt else None

    def _load_fault(self, loads: Array) -> Complaint | None:
        """Compare the feet's load with the weight, and the foot sensors with the efforts."""
        source = "the foot sensors" if self._foot_sensors else "the joints' efforts"
        sensed, by_efforts = loads.T
        if sensed.max() < -0.4:
            return Complaint(f"by {source} the ground pulls. Is their sign flipped?")
        if sensed.min() > 1.6:
            return Complaint(
                f"by {source} the feet carry {sensed.min():.1f} weights. Check their units"
            )
        if np.abs(sensed - by_efforts).min() > 0.5:
            cause = (
                f"the foot sensors read {np.median(sensed):.0%} of the weight, and the joints' "
                f"efforts give {np.median(by_efforts):.0%}. Check the sensors' units and zero"
            )
            return Complaint(cause, fatal=sensed.min() > STANDING_LOAD)  # it may be hanging
        return None

    def _restless(self) -> str | None:
        """Noise in deg/s looks like motion, though the angles go nowhere."""
        samples = list(self._window)
        stride = len(samples) // 3
        ends = samples[::stride]
        travelled = np.mean([np.abs(_change(*two)) for two in pairwise(ends)], axis=0)
        claimed = np.median([np.abs(_rates(sample)) for sample in samples], axis=0)
        excess = (claimed - 3 * travelled / (stride * self._period)) / self._significant
        return self._rate_fault(int(excess.argmax()), "larger") if excess.max() > RESTLESS else None

    def _unreported(self, noisy_imu: bool) -> str | None:
        """A field that stays exactly the same while others are as noisy as real sensors are."""
        joints = [sample.joints for sample in self._window]
        noisy_joints = np.diff([each.position for each in joints], axis=0).all(axis=0).any()
        if (
            noisy_joints
            and noisy_imu
            and not np.any([s.imu.angular_velocity for s in self._window])
        ):
            return "the gyroscope reads exactly zero. Is it reported?"
        if noisy_joints and noisy_imu and not np.any([each.velocity for each in joints]):
            return "every velocity in joint_states is exactly zero. Are they reported?"
        bent = np.abs(joints[-1].position - self._robot.stance).max() < 0.3
        if bent and not self._foot_sensors and not np.any([each.effort for each in joints]):
            return "every effort in joint_states is exactly zero. Are they reported?"
        return None


def _rates(sample: Sample) -> Array:
    return np.concatenate([sample.imu.angular_velocity, sample.joints.velocity])


def _change(before: Sample, now: Sample) -> Array:
    """Return what the rates should add up to between two samples."""
    rotated = rotation_vector(before.imu.rotation.T @ now.imu.rotation)
    return np.concatenate([rotated, now.joints.position - before.joints.position])


def _gravity_fault(felt: Array) -> str | None:
    """Explain an acceleration, in g and in the world's axes, that is not 1 upwards."""
    size = float(length(felt))
    if 0.5 < size * GRAVITY < 2:
        return "the accelerometer reads about 1. It must be in m/s², and not in g"
    if not GRAVITY_RANGE[0] < size < GRAVITY_RANGE[1]:
        return (
            f"the accelerometer reads {size * GRAVITY:.3g} m/s², and not 9.8. Check its units, and "
            "that it includes gravity"
        )
    if felt[2] < -0.8 * size:
        return "the accelerometer has gravity the wrong way up. At rest it must read +9.8 upwards"
    if felt[2] < np.cos(MISALIGNED) * size:
        return (
            "the IMU's orientation and its accelerometer disagree about where up is. Is the "
            "orientation unset, or its quaternion in the wrong order?"
        )
    return None
