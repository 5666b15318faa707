"""The estimator node: encoders, an IMU and perhaps foot sensors in, the policy's inputs out."""

import contextlib
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from push_recovery.nodes import messages
from push_recovery.nodes.messages import PELVIS_IMU, WRENCHES, BadInputError
from push_recovery.nodes.outbox import ODOMETRY, Outbox
from push_recovery.nodes.periodic_node import InputParameters, PeriodicNode
from push_recovery.nodes.runtime import ERROR, OK, WARN
from push_recovery.policy.cadence import SECOND
from push_recovery.policy.estimator import Estimator
from push_recovery.records import record
from push_recovery.robot.state import RobotState

LONGEST_GAP = 0.1  # s. Integrating one IMU reading over a longer gap would do more harm than good.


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
        self._estimator = Estimator(self.robot)
        self._outbox = Outbox(self, self.robot, [*ODOMETRY, *([] if self._sensors else WRENCHES)])
        self._state: RobotState | None = None
        self._imu_stamp = self._state_stamp = 0
        self.listen([PELVIS_IMU, *(WRENCHES if self._sensors else [])])

    def received(self, topic: str, message: Any) -> None:
        """Integrate every IMU reading, however much faster than the policy they come."""
        super().received(topic, message)
        if topic != PELVIS_IMU:
            return
        stamp = messages.nanoseconds(message.header.stamp)
        seconds, self._imu_stamp = (stamp - self._imu_stamp) / SECOND, stamp
        if 0 < seconds < LONGEST_GAP and self._state:
            with contextlib.suppress(BadInputError):  # `act` reports it if it lasts
                self._estimator.integrate(messages.read_imu(topic, message), seconds)

    def act(self, problem: str | None) -> None:
        """Estimate and publish."""
        try:
            if problem:
                raise BadInputError(problem)
            joints = self.joint_state(efforts=not self._sensors)
            imu = messages.read_imu(PELVIS_IMU, self.latest[PELVIS_IMU])
            measured = [
                messages.read_wrench(t, self.latest[t].wrench) for t in WRENCHES if self._sensors
            ]
        except BadInputError as error:
            self.health.report(ERROR if self._state_stamp else WARN, str(error))
            return
        before, self._state_stamp = self._state_stamp, self.cadence.now or 0
        seconds = (self._state_stamp - before) / SECOND
        seconds = seconds if 0 < seconds < LONGEST_GAP else self.period
        wrenches = np.array(measured) if measured else None
        self._state = self._estimator.estimate(joints, imu, wrenches, seconds)
        self._publish(self._state)
        self.health.report(OK, "estimating")

    def _publish(self, state: RobotState) -> None:
        stamp = messages.stamp_at(self._state_stamp)
        self._outbox.send_wrenches(stamp, state.sole_wrenches)
        self._outbox.send_odometry(stamp, state)

    def repeat(self) -> None:
        """Publish the last estimate again, or try again if there was none."""
        if self._state:
            self._publish(self._state)
        else:
            self.act(self.problem())

    def clock_jumped(self, back: bool) -> None:
        """Start again when the bridge is reset. A robot moves on, whatever its clock does."""
        if back and self.identify_source():
            self._estimator.reset()
            self._state = None
