"""The whole way from a robot's sensors to its drives, with every check and without ROS."""

from typing import Any

from push_recovery.control.checks import BadInputError, angles_of
from push_recovery.control.controller import WARM_UP, Controller
from push_recovery.control.estimator import StateEstimator
from push_recovery.policy.model_file import Model
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.readings import SECOND, SensorReading


class ControlLoop:
    """`state_estimator` wraps its `estimator`, and `policy_node` its `controller`."""

    def __init__(
        self,
        model: Model,
        foot_sensors: bool | None = None,
        ramp_speed: float = 0.5,
        torque_scale: float = 1.0,
        shadow: bool = False,
        **driving: Any,
    ) -> None:
        """Command nothing until `enable`.

        Args:
            model: The policy, and the robot with the places of its sensors.
            foot_sensors: Whether the readings have foot wrenches. By default the model says.
            ramp_speed: The fastest that a joint ramps to its pose, in rad/s.
            torque_scale: The share of the policy's gains to command, above 0 and up to 1.
            shadow: Whether its commands go nowhere, so that no joint is expected to follow them.
            driving: The options of `Driver`, such as a `guard`.
        """
        if foot_sensors is None:
            foot_sensors = model.robot.foot_sensors
        self.controller = Controller(model, ramp_speed, torque_scale, WARM_UP, shadow, **driving)
        self.driver = self.controller.driver
        self.estimator = StateEstimator(self.driver.robot, 1 / model.info.state_rate, foot_sensors)
        self._stamp: int | None = None

    def reset(self) -> None:
        """Forget the past, as when a simulation starts again."""
        self.estimator.reset()
        self.controller.reset()
        self._stamp = None

    def enable(self) -> str | None:
        """Start, or return why not. It needs half a second of good readings first."""
        return self.controller.enable()

    def stop(self, cause: str = "stopped on request") -> JointCommand | None:
        """Stop, and return the command that damps. It is None if nothing was ever commanded."""
        self.controller.stop(cause)
        return self.controller.command

    def step(self, reading: SensorReading) -> JointCommand | None:
        """Return the command for the drives, or None before the first `enable`.

        Call it at the model's `state_rate`, also when nothing new has come: a reading with the last
        one's stamp counts as a gap. It raises nothing, and any failure ends in damping.
        """
        try:
            self._step(reading)
        except Exception as error:
            problem = BadInputError(f"the control loop failed: {error!r}", age=float("inf"))
            self.controller.skip(problem, {})
        return self.controller.command

    def _step(self, reading: SensorReading) -> None:
        estimator, controller = self.estimator, self.controller
        before, self._stamp = self._stamp, reading.stamp
        waited = 0.0 if before is None else (reading.stamp - before) / SECOND
        if reading.stamp == before:
            controller.skip(BadInputError("stale input: the stamps have stopped"), {})
            return
        if waited > controller.watchdog.limit:
            controller.skip(
                BadInputError(f"stale input: no reading for {waited:.2f} s", waited), {}
            )
        state, measured = estimator.estimate(reading), angles_of(reading.joints)
        controller.hear(estimator.complaint)
        if state:
            controller.update(state, measured)
        else:
            assert estimator.complaint
            controller.skip(BadInputError(estimator.complaint.cause), measured)
