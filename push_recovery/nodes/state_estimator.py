"""The estimator node: encoders, an IMU and perhaps foot sensors in, the policy's inputs out."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from push_recovery.nodes import messages
from push_recovery.nodes.messages import PELVIS_IMU, WRENCHES, BadInput
from push_recovery.nodes.outbox import ODOMETRY, Outbox
from push_recovery.nodes.periodic_node import InputParameters, PeriodicNode
from push_recovery.nodes.runtime import ERROR, OK, WARN, run_node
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
            try:
                self._estimator.integrate(messages.read_imu(topic, message), seconds)
            except BadInput:
                pass  # `act` reports it if it lasts

    def act(self, problem: str | None) -> None:
        """Estimate and publish."""
        try:
            if problem:
                raise BadInput(problem)
            joints = self.joint_state(efforts=not self._sensors)
            imu = messages.read_imu(PELVIS_IMU, self.latest[PELVIS_IMU])
            measured = [
                messages.read_wrench(t, self.latest[t].wrench) for t in WRENCHES if self._sensors
            ]
        except BadInput as error:
            self.health.report(ERROR if self._state_stamp else WARN, str(error))
            return
        before, self._state_stamp = self._state_stamp, self.cadence.now or 0
        seconds = max((self._state_stamp - before) / SECOND, self.period / 2)
        wrenches = np.array(measured) if measured else None
        self._state = self._estimator.estimate(joints, imu, wrenches, seconds)
        self.repeat()
        self.health.report(OK, "estimating")

    def repeat(self) -> None:
        """Publish the last estimate."""
        if self._state:
            stamp = messages.stamp_at(self._state_stamp)
            self._outbox.send_wrenches(stamp, self._state.sole_wrenches)
            self._outbox.send_odometry(stamp, self._state)

    def clock_jumped_back(self) -> None:
        """Start again: a simulator was reset, or a recording looped."""
        self._estimator.reset()
        self._state = None


def main() -> None:
    """Run the node."""
    run_node(EstimatorNode)


if __name__ == "__main__":
    main()
