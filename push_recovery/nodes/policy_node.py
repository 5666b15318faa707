"""The policy node: state topics in, joint targets out."""

from typing import Annotated

import numpy as np
from pydantic import Field
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger

from push_recovery.control.checks import BadInputError, driven_joints, measured_angles
from push_recovery.control.controller import Angles, Controller, Mode
from push_recovery.errors import UserError
from push_recovery.nodes import messages
from push_recovery.nodes.messages import COM, PELVIS, SOLES, TARGETS, TORSO, WRENCHES
from push_recovery.nodes.periodic_node import InputParameters, PeriodicNode
from push_recovery.nodes.runtime import ERROR, OK, WARN
from push_recovery.policy.observation import TERMS
from push_recovery.records import record
from push_recovery.robot.falls import beyond_recovery
from push_recovery.robot.state import RobotState


@record
class Parameters(InputParameters):
    """The policy node's parameters."""

    autostart: Annotated[
        bool, Field(description="Start as soon as the state is sound, with no ramp")
    ] = False
    shadow: Annotated[
        bool, Field(description="Command nothing: publish to shadow/joint_targets instead")
    ] = False
    ramp_speed: Annotated[
        float, Field(ge=0.01, le=5, description="The fastest a joint ramps to its pose, in rad/s")
    ] = 0.5
    command_joints: Annotated[
        tuple[str, ...],
        Field(description="Also publish these joints, in this order, as an array on `commands`"),
    ] = ()


class PolicyNode(PeriodicNode):
    """Feeds the controller, and publishes what it returns."""

    def __init__(self) -> None:
        """Load the model, and subscribe to what it and the safety states read."""
        super().__init__("policy_node", Parameters)
        self._controller = Controller(self.model, self.settings.ramp_speed)
        self._check_command_joints()
        prefix = "shadow/" if self.settings.shadow else ""
        self._publisher = self.create_publisher(JointState, prefix + TARGETS, 1)
        if self.settings.command_joints:
            self._commands = self.create_publisher(Float64MultiArray, prefix + "commands", 1)
        self._answer = JointState()
        self._refusal: str | None = "no state has come yet"
        self.create_service(Trigger, "~/enable", self._enable)
        self.create_service(Trigger, "~/stop", self._stop)
        self._odometry = [PELVIS, *SOLES, COM]
        if any(TERMS[name].source == "torso" for name in self.model.info.observation):
            self._odometry.append(TORSO)
        self.listen([*self._odometry, *WRENCHES])

    def _check_command_joints(self) -> None:
        listed, known = self.settings.command_joints, [*self.robot.joint_names, *self.robot.locked]
        if unknown := [name for name in listed if name not in known]:
            raise UserError(f"command_joints: no joint '{unknown[0]}'. Valid: {', '.join(known)}")
        if listed and (wrong := [n for n in self.robot.joint_names if listed.count(n) != 1]):
            raise UserError(f"command_joints must list each of these once: {', '.join(wrong)}")

    def act(self, problem: str | None) -> None:
        """Run the controller for one period."""
        controller = self._controller
        if self.on_bridge and self.silent:
            self.health.report(WARN, f"{controller.mode.value}: {problem}")
            return
        try:
            if problem:
                raise BadInputError(problem)
            state, measured = self._state(), self._measured()
        except BadInputError as error:
            self._refusal = problem = str(error)
            targets = controller.fail(problem, self._measured())
        else:
            self._refusal = "the robot has fallen" if beyond_recovery(self.robot, state) else None
            if controller.mode is Mode.WAITING:
                self._consider_starting()
            targets = controller.update(state, measured)
        self._publish(targets)
        self._report(problem)

    def _state(self) -> RobotState:
        frames = messages.read_frames({topic: self.latest[topic] for topic in self._odometry})
        wrenches = [messages.read_wrench(topic, self.latest[topic].wrench) for topic in WRENCHES]
        for name in self.settings.command_joints:
            if name in self.robot.locked and name not in self._measured():
                raise BadInputError(f"waiting for the joint {name}, which command_joints lists")
        return RobotState(
            joints=driven_joints(self.robot, self.joints),
            pelvis=frames[0],
            torso=frames[4 if TORSO in self._odometry else 0],
            soles=frames[1:3],
            com_position=frames.position[3],
            com_velocity=frames.velocity[3],
            sole_wrenches=np.array(wrenches),
        )

    def _measured(self) -> Angles:
        """Return the fresh, finite angles, or none unless all the driven joints are among them."""
        stale = self.synchroniser.stale(self.joints)
        fresh = {name: joint for name, joint in self.joints.items() if name not in stale}
        return {} if self.silent else measured_angles(self.robot, fresh)

    def _consider_starting(self) -> None:
        """Start unasked only when told to, when nothing can move, or when it is all simulated."""
        if self.identify_source() or self.settings.autostart or self.settings.shadow:
            self._controller.enable(ramp=False)

    def _publish(self, targets: Angles) -> None:
        self._answer.name, self._answer.position = list(targets), list(targets.values())
        if not targets:
            return
        self._answer.header.stamp = messages.stamp_at(self.synchroniser.now or 0)
        self._publisher.publish(self._answer)
        listed = self.settings.command_joints
        if listed and targets.keys() >= set(listed):
            self._commands.publish(Float64MultiArray(data=[targets[name] for name in listed]))

    def _report(self, problem: str | None) -> None:
        mode, cause = self._controller.mode, self._controller.cause
        if mode is Mode.WAITING:
            command = (
                f"ros2 service call {self.resolve_service_name('~/enable')} std_srvs/srv/Trigger"
            )
            self.health.report(WARN, problem or f"waiting to be enabled with: {command}")
        else:
            self.health.report(ERROR if mode is Mode.STOPPED else OK, f"{mode.value}: {cause}")

    def repeat(self) -> None:
        """Send the last answer again, or think again if there was none."""
        if self._controller.mode is Mode.WAITING:
            self.act(self.problem())
        elif self._answer.name:
            self._publisher.publish(self._answer)

    def clock_jumped(self, back: bool) -> None:
        """Start again when the bridge is reset or replaced, or when a recording loops."""
        replaced = self.on_bridge and not self.identify_source()
        if replaced or (back and (self.on_bridge or self.settings.shadow)):
            self._controller.reset()

    def _enable(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        refusal = self.problem() if self.silent else self._refusal
        if not refusal:
            self._controller.enable()
        response.success, response.message = not refusal, refusal or self._controller.mode.value
        return response

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._controller.stop("stopped on request")
        response.success, response.message = True, self._controller.cause
        return response
