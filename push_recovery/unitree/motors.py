"""Between the protocol's numbered motors and the robot's named joints."""

import numpy as np

from push_recovery.control.checks import LARGEST_VALUE
from push_recovery.errors import UserError
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array
from push_recovery.unitree.protocol import ENABLED, LOW_CMD, Message

PARTS = "casing", "winding"
HOT = np.array([85, 120])  # °C: the maker's limits
WARM = HOT - 15
FAULT_SECONDS = 0.25  # so that one wild sample, or a flag that an impact raises, drops no robot
FLAGS = {
    0x1: "overcurrent",
    0x200: "a hot winding",
    0x40000000: "a link timeout",
    0x80000000: "a link timeout",
}
"""The bits of `motorstate` whose meaning is known."""


class MotorMap:
    """The robot file's `unitree`, ready to index messages with."""

    def __init__(self, robot: Robot) -> None:
        """Raise a `UserError` if the robot has none."""
        if not robot.unitree:
            raise UserError(
                f"this {robot.name} has no map of Unitree's motors. Give its robot file the key "
                "`unitree`, and run `push-recovery train ROBOT --from MODEL --samples 1`, which "
                "keeps the actor"
            )
        self.mode_machine = robot.unitree.mode_machine
        self.slots = {name: slot for slot, name in enumerate(robot.unitree.motors) if name}
        """Each joint's place among the motors."""
        self.names, self.used = list(self.slots), np.array(list(self.slots.values()))

    def low_cmd(self, command: JointCommand, mode_machine: int) -> Message:
        """Return a command as a `LowCmd`. The motors that it does not name are off."""
        message, slots = LOW_CMD.blank(), [self.slots[name] for name in command.names]
        message["mode_machine"], motors = mode_machine, message["motor_cmd"]
        motors["mode"][slots], motors["q"][slots] = ENABLED, command.position
        motors["kp"][slots], motors["kd"][slots] = command.kp, command.kd
        return message

    def read(self, message: Message) -> Array:
        """Return a `LowCmd`'s q, kp, kd, dq and tau, (5, joints), all zero for a motor that is off.

        Raises:
            ValueError: If no motor could follow it.
        """
        motors = message["motor_cmd"]
        fields = np.array([motors[field] for field in ("q", "kp", "kd", "dq", "tau")], float)
        table = np.where(motors["mode"] == ENABLED, fields, 0.0)[:, self.used]
        if not np.abs(table).max() < LARGEST_VALUE or table[1:3].min() < 0:
            raise ValueError("it has a value that is not finite, or a negative gain")
        return table


class MotorMonitor:
    """Is shown a state once a control period, and watches the motors' flags and temperatures."""

    def __init__(self, motors: MotorMap, period: float) -> None:
        """`period` is in s."""
        self._motors, self._period, self._faulty_for = motors, period, 0.0
        self.fault: str | None = None
        """A flag, or heat at the maker's limit. It refuses `enable`."""
        self.warning: str | None = None
        """That, or else heat that nears the limit."""

    @property
    def fatal(self) -> bool:
        """Whether the fault has lasted long enough to stop for."""
        return self._faulty_for > FAULT_SECONDS

    def update(self, state: Message) -> None:
        """Take one state."""
        motors = state["motor_state"]
        flags, heat = (motors[field][self._motors.used] for field in ("motorstate", "temperature"))
        self.fault = self._flagged(flags) or self._over(heat, HOT, "has reached its limit of")
        self.warning = self.fault or self._over(heat, WARM, "is over")
        self._faulty_for = self._faulty_for + self._period if self.fault else 0.0

    def _flagged(self, flags: np.ndarray) -> str | None:
        if not flags.any():
            return None
        name, bits = self._motors.names[flags.argmax()], int(flags.max())
        meaning = next((text for bit, text in FLAGS.items() if bits & bit), "a fault")
        return f"the motor of {name} reports {meaning} ({bits:#x})"

    def _over(self, temperatures: np.ndarray, limits: np.ndarray, verb: str) -> str | None:
        excess = temperatures - limits
        if excess.max() < 0:
            return None
        motor, part = np.unravel_index(excess.argmax(), excess.shape)
        return f"the {PARTS[part]} of {self._motors.names[motor]} {verb} {limits[part]} °C"
