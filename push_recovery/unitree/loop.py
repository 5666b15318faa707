"""The control loop behind Unitree's protocol: `LowState` in and `LowCmd` out, both as bytes."""

import dataclasses
import math
from collections.abc import Callable

import numpy as np

from push_recovery.control.checks import BadInputError
from push_recovery.control.controller import Mode
from push_recovery.control.loop import ControlLoop
from push_recovery.control.watchdog import BRIDGE_SILENCE, SILENT_PERIODS
from push_recovery.policy.model_file import Model
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.readings import SensorReading
from push_recovery.unitree.motors import MotorMap, MotorMonitor
from push_recovery.unitree.protocol import LOW_CMD, PITCH_ROLL, Message, checked_command
from push_recovery.unitree.receiver import Receiver, from_makers_simulator
from push_recovery.unitree.remote import Remote
from push_recovery.unitree.variants import variant_fault

GAIN_RAMP = 0.5  # s, from no stiffness to all of it
GAIN_RAMP_STANDING = 0.1  # a robot on its feet would sink


class UnitreeLoop:
    """Give it every state, call `watch` now and then, and send its `command` after each."""

    def __init__(
        self,
        model: Model,
        control: ControlLoop,
        objection: Callable[[], str | None] = lambda: None,
        mode_machine: int | None = None,
        loopback: bool = False,
    ) -> None:
        """Command nothing until `enable`, or the remote, says so.

        Args:
            model: The policy, and the robot with its map of motors.
            control: That model's, without foot sensors.
            objection: Returns any reason of the caller's to refuse `enable`.
            mode_machine: The variant to accept, in place of the model's.
            loopback: Whether no real robot can be reached, so that the maker's simulator may be.
        """
        self.control, self._objection, self._robot = control, objection, model.robot
        self._motors, self._period = MotorMap(model.robot), 1 / model.info.state_rate
        self._variant = self._motors.mode_machine if mode_machine is None else mode_machine
        self._receiver = Receiver(self._motors, self._period, loopback)
        self._remote = Remote()
        self._monitor = MotorMonitor(self._motors, self._period)
        self.on_bridge = False
        """Whether the robot is our simulated one, which may stall or be reset."""
        self.state: Message | None = None
        """The last one that passed its checks."""
        self.rejected = 0
        """How many states have not."""
        self._problem: str | None = None  # with the states since the last good one
        self._heard_at = math.inf
        self._feedforward = np.zeros((2, len(self._motors.names)))  # a guarded program's dq and tau
        self.reset()

    def reset(self) -> None:
        """Go back to waiting, and fall silent."""
        self.control.reset()
        self._receiver.reset()
        self._skipped_at = -math.inf
        self._press_refused: str | None = None
        self._stiffness = 0.0  # the share that has ramped in
        self.command: bytes | None = None
        """The `LowCmd` to send. None until it is first enabled."""

    def start_unchecked(self) -> None:
        """Let the policy take over at the next state. This is only for where nothing can move."""
        self.reset()
        self.control.controller.enable(ramp=False)
        self._stiffness = 1.0

    def receive(self, wire: bytes, now: float) -> SensorReading | None:
        """Take a `LowState` at the time `now`, in s. Return the reading, if it ends a period."""
        try:
            state = self._receiver.check(wire)
        except BadInputError as problem:
            self.rejected, self._problem = self.rejected + 1, str(problem)
            return None
        if self.on_bridge and self.command and self._receiver.went_back(state):
            self.start_unchecked()
        self.state = state
        self._obey_remote(state)
        try:
            self._receiver.add(state, now)
        except BadInputError as problem:
            self._problem = str(problem)
            return None
        self._heard_at, self._problem = now, None
        return self._step(state) if self._receiver.due else None

    def relay(self, wire: bytes) -> bool:
        """Take a guarded program's `LowCmd`. Return whether it has changed `command`."""
        controller, names = self.control.controller, self._motors.names
        if self.state is None:
            return False
        try:
            table = self._motors.read(checked_command(wire, self.state["mode_machine"]))
        except ValueError as error:
            controller.driver.refuse(f"its command was refused: {error}")
            return False
        self._feedforward = table[3:]
        if passed := controller.relay(JointCommand(names, *table[:3])):
            self._encode()
        return bool(passed)

    def watch(self, now: float) -> None:
        """Run a control period without states, if they have stopped and one is due."""
        age = now - self._heard_at - (BRIDGE_SILENCE if self.on_bridge else 0.0)
        if age <= SILENT_PERIODS * self._period or now - self._skipped_at < 0.99 * self._period:
            return
        self._skipped_at, self._problem = now, self._problem or "lowstate has stopped"
        self.control.controller.skip(BadInputError(f"stale input: {self._problem}", age), {})
        self._encode()

    @property
    def refusal(self) -> str | None:
        """Why `enable` would be refused now."""
        if self.state is None:
            return self._problem or "waiting for lowstate"
        if self._remote.stop:
            return "the remote's damping button is down"
        return (
            self._wrong_robot(self.state)
            or self._objection()
            or self._monitor.fault
            or self.control.controller.refusal
        )

    @property
    def warning(self) -> str | None:
        """What the operator should know, though it does not stop the robot."""
        if self._press_refused and self.control.controller.mode is Mode.STOPPED:
            return f"the remote could not enable it: {self._press_refused}"
        return self._monitor.warning

    def enable(self) -> str | None:
        """Start, unless it is running. Return why it was refused, or None."""
        self._press_refused = None
        return None if self.control.controller.running else self.refusal or self.control.enable()

    def stop(self, cause: str = "stopped on request") -> None:
        """Stop, and have `command` damp if it has ever commanded."""
        self.control.stop(cause)
        self._encode()

    def damping(self) -> bytes:
        """Return a `LowCmd` that damps every motor, wherever it is."""
        names = self._motors.names
        full = self._robot.named_command(names, np.zeros(len(names)))
        return LOW_CMD.encode(self._low_cmd(dataclasses.replace(full, kp=0 * full.kp)))

    def _obey_remote(self, state: Message) -> None:
        self._remote.update(state)
        if self._remote.stop and self.control.controller.mode is not Mode.STOPPED:
            self.stop("stopped by the remote")
        elif self._remote.enable:
            self._press_refused = self.enable()

    def _step(self, state: Message) -> SensorReading:
        controller, reading = self.control.controller, self._receiver.read()
        self._monitor.update(state)
        fault = self._wrong_robot(state) or (self._monitor.fault if self._monitor.fatal else None)
        if fault and controller.running:
            self.control.stop(fault)
        self.control.step(reading)
        if controller.running:
            seconds = GAIN_RAMP_STANDING if controller.mode is Mode.ACTIVE else GAIN_RAMP
            self._stiffness = min(1.0, self._stiffness + self._period / seconds)
        self._encode()
        return reading

    def _wrong_robot(self, state: Message) -> str | None:
        if state["mode_pr"] != PITCH_ROLL:
            return "another program has left the ankles addressed by motor. Restart the robot"
        if from_makers_simulator(state):
            return None
        return variant_fault(int(state["mode_machine"]), self._variant)

    def _encode(self) -> None:
        controller = self.control.controller
        if not controller.running:
            self._stiffness = 0.0
        if not (command := controller.command):
            return
        message = self._low_cmd(dataclasses.replace(command, kp=self._stiffness * command.kp))
        if controller.mode is Mode.ACTIVE and controller.driver.relaying:
            motors, used = message["motor_cmd"], self._motors.used
            speeds, torques = self._feedforward
            motors["dq"][used] = speeds
            motors["tau"][used] = self._stiffness * controller.torque_scale * torques
        self.command = LOW_CMD.encode(message)

    def _low_cmd(self, command: JointCommand) -> Message:
        assert self.state is not None
        return self._motors.low_cmd(command, self.state["mode_machine"])
