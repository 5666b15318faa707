"""The whole way from a robot's sensors to its drives, with every check and without ROS."""

from push_recovery.control.checks import BadInputError, measured_angles
from push_recovery.control.controller import Controller
from push_recovery.control.estimator import StateEstimator
from push_recovery.policy.model_file import Model
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.readings import SensorReading


class ControlLoop:
    """`state_estimator` wraps its `estimator`, and `policy_node` its `controller`."""

    def __init__(self, model: Model, foot_sensors: bool | None = None) -> None:
        """Command nothing until `controller.enable` is called.

        Args:
            model: The policy, and the robot as the policy knows it.
            foot_sensors: Whether the readings have foot wrenches. By default the model says.
        """
        self._robot = model.robot
        if foot_sensors is None:
            foot_sensors = model.robot.foot_sensors
        self.estimator = StateEstimator(model.robot, 1 / model.info.state_rate, foot_sensors)
        self.controller = Controller(model)

    def reset(self) -> None:
        """Forget the past, as when a simulation starts again."""
        self.estimator.reset()
        self.controller.reset()

    def step(self, reading: SensorReading) -> JointCommand | None:
        """Return the command for the drives, if any. Call it at the model's `state_rate`."""
        measured = measured_angles(self._robot, reading.joints)
        try:
            if reading.imu:
                self.estimator.add_imu(reading.stamp, reading.imu)
            self.controller.update(self.estimator.estimate(reading), measured)
        except BadInputError as error:
            self.controller.fail(str(error), measured)
        return self.controller.command
