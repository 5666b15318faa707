"""From the stream of `LowState` to one sensor reading for each control period."""

import numpy as np

from push_recovery.control.checks import BadInputError
from push_recovery.robot.geometry import Array, rotate, rotation_from_quaternion
from push_recovery.robot.readings import SECOND, ImuReading, JointReading, SensorReading
from push_recovery.unitree.motors import MotorMap
from push_recovery.unitree.protocol import LOW_STATE, Message, intact

TICK = SECOND // 1000
TICKS = 2**32  # where `tick` wraps, after 50 days


def from_makers_simulator(state: Message) -> bool:
    """Return whether a state has neither a CRC nor a variant, as unitree_mujoco's have not."""
    return state["crc"] == 0 and state["mode_machine"] == 0


class Receiver:
    """Checks each state, gives it a stamp, and keeps it until its control period is over."""

    def __init__(self, motors: MotorMap, period: float, loopback: bool) -> None:
        """`period` is in s. Only on `loopback`, where no robot is, may states come unchecked."""
        self._motors, self._period = motors, round(period * SECOND)
        self._trusting = loopback
        self.reset()

    def reset(self) -> None:
        """Take the next state as the first."""
        self._tick: int | None = None
        self._stamp, self._read_at = 0, -self._period
        self._states: list[bytes] = []
        self._intervals: list[int] = []

    def check(self, wire: bytes) -> Message:
        """Return the state in these bytes, or raise `BadInputError`."""
        state = LOW_STATE.decode(wire)
        if intact(state):
            self._trusting = False  # this sender fills in the CRC
        elif not (self._trusting and from_makers_simulator(state)):
            raise BadInputError("lowstate fails its CRC")
        return state

    def went_back(self, state: Message) -> bool:
        """Return whether this state's tick is earlier than the last one's."""
        return self._tick is not None and (int(state["tick"]) - self._tick) % TICKS > TICKS // 2

    def add(self, state: Message, arrival: float) -> None:
        """Keep a state, or raise `BadInputError` if it is not new. `arrival` is in s."""
        tick = int(state["tick"])
        if self._trusting and tick == 0:  # the maker's simulator has no clock
            stamp = max(round(arrival * SECOND), self._stamp + 1)
        elif self._tick is None:
            stamp = tick * TICK
        elif tick == self._tick:
            raise BadInputError("the tick of lowstate stands still")
        else:  # a robot moves on, whatever its clock does
            ticks = 1 if self.went_back(state) else (tick - self._tick) % TICKS
            stamp = self._stamp + ticks * TICK
        self._states.append(state.tobytes())
        self._intervals.append(min(max(stamp - self._stamp, 1), self._period))
        self._tick, self._stamp = tick, stamp

    @property
    def due(self) -> bool:
        """Whether the last state has begun a control period."""
        begun = self._stamp // self._period > self._read_at // self._period
        return begun and self._stamp - self._read_at >= self._period // 2

    def read(self) -> SensorReading:
        """Return the last state, with the acceleration and the efforts of all since the last read.

        The estimator sets those against the change of speed over the period, so one sample of each
        would miss impacts.
        """
        states = np.frombuffer(b"".join(self._states), LOW_STATE.dtype)
        weights = np.array(self._intervals) / sum(self._intervals)
        self._states, self._intervals, self._read_at = [], [], self._stamp
        motors, used = states["motor_state"], self._motors.used
        with np.errstate(all="ignore"):  # the control loop names what is not finite
            efforts, imu = _mean(motors["tau_est"][:, used], weights), _imu(states, weights)
        columns = motors["q"][-1, used].tolist(), motors["dq"][-1, used].tolist(), efforts.tolist()
        joints = dict(zip(self._motors.names, map(JointReading, *columns), strict=True))
        return SensorReading(self._stamp, joints, imu)


def _mean(values: Array, weights: Array) -> Array:
    """Exact for a value that does not change, so that a frozen sensor still shows."""
    return values[-1] + weights @ (values - values[-1])


def _imu(states: np.ndarray, weights: Array) -> ImuReading:
    imus = states["imu_state"]
    quaternions, felt = imus["quaternion"].astype(float), imus["accelerometer"].astype(float)
    rotations = rotation_from_quaternion(quaternions)
    frozen = (felt == felt[-1]).all()
    mean = felt[-1] if frozen else _mean(rotate(rotations, felt), weights) @ rotations[-1]
    # A quaternion of the wrong length gives no rotation, which the control loop refuses.
    orientation = rotations[-1] * (quaternions[-1] @ quaternions[-1])
    return ImuReading(orientation, imus["gyroscope"][-1].astype(float), mean)
