"""The estimator node: encoders, an IMU and perhaps foot sensors in, the policy's inputs out."""

import contextlib
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from push_recovery.control.checks import BadInputError
from push_recovery.control.estimator import StateEstimator
from push_recovery.nodes import messages
from push_recovery.nodes.messages import PELVIS_IMU, WRENCHES
from push_recovery.nodes.periodic_node import InputParameters, PeriodicNode
from push_recovery.nodes.runtime import ERROR, OK, WARN
from push_recovery.nodes.state_publisher import ODOMETRY, StatePublisher
from push_recovery.records import record
from push_recovery.robot.readings import SensorReading
from push_recovery.robot.state import RobotState


@record
class Parameters(InputParameters):
    """The estimator's parameters."""

    contact: Annotated[
        Literal["auto", "sensors", "efforts"],
        Field(description="Foot forces from `sensors` or joint `efforts`. `auto` asks the model"),
    ] = "auto"


class EstimatorNode(PeriodicNode):
    """Publishes the state once a control period, and nothing when its inputs are unsound."""

    def __init__(self) -> None:
        """Load the robot from the model file."""
        super().__init__("state_estimator", Parameters)
        contact = self.settings.contact
        self._sensors = self.robot.foot_sensors if contact == "auto" else contact == "sensors"
        self._estimator = StateEstimator(self.robot, self.period, self._sensors)
        self._stamp = 0  # of the last estimate
        if self._sensors:
            inputs, outputs = [PELVIS_IMU, *WRENCHES], [*ODOMETRY]
        else:
            inputs, outputs = [PELVIS_IMU], [*ODOMETRY, *WRENCHES]
        self._publisher = StatePublisher(self, self.robot, outputs)
        self.listen(inputs)

    def received(self, topic: str, message: Any) -> None:
        """Integrate every IMU reading, however much faster than the policy they come."""
        super().received(topic, message)
        if topic == PELVIS_IMU:
            with contextlib.suppress(BadInputError):  # `act` reports it if it lasts
                stamp = messages.nanoseconds(message.header.stamp)
                self._estimator.add_imu(stamp, messages.read_imu(topic, message))

    def act(self, problem: str | None) -> None:
        """Estimate and publish."""
        try:
            if problem:
                raise BadInputError(problem)
            reading = self._reading()
            state = self._estimator.estimate(reading)
        except BadInputError as error:
            self.health.report(ERROR if self._stamp else WARN, str(error))
            return
        self._stamp = reading.stamp
        self._publish(state)
        self.health.report(OK, "estimating")

    def _reading(self) -> SensorReading:
        imu, wrenches = messages.read_imu(PELVIS_IMU, self.latest[PELVIS_IMU]), None
        if self._sensors:
            wrenches = np.array([messages.read_wrench(t, self.latest[t].wrench) for t in WRENCHES])
        return SensorReading(self.synchroniser.now or 0, self.joints, imu, wrenches)

    def _publish(self, state: RobotState) -> None:
        stamp = messages.stamp_at(self._stamp)
        self._publisher.send_wrenches(stamp, state.sole_wrenches)
        self._publisher.send_odometry(stamp, state)

    def repeat(self) -> None:
        """Publish the last estimate again, or try again if there was none."""
        if self._estimator.state:
            self._publish(self._estimator.state)
        else:
            self.act(self.problem())

    def clock_jumped(self, back: bool) -> None:
        """Start again when the bridge is reset. A robot moves on, whatever its clock does."""
        if back and self.identify_source():
            self._estimator.reset()
