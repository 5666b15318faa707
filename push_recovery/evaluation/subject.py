"""What trials are run on: a robot and a controller, given apart."""

import hashlib
from dataclasses import dataclass

from typing_extensions import Self

from push_recovery.errors import UserError
from push_recovery.evaluation.results import Conditions
from push_recovery.evaluation.scenarios import ScenarioRequest, scenario_named
from push_recovery.formats import RELEASE
from push_recovery.nodes.launching import node_command, ros_arguments
from push_recovery.policy.editing import weights_digest
from push_recovery.policy.model_file import Model
from push_recovery.provenance import PROTOCOL, Provenance
from push_recovery.records import digest, parse
from push_recovery.robot.description import Robot
from push_recovery.robot.unwelding import unweld
from push_recovery.simulation.interface import engine_version


@dataclass(frozen=True)
class ControllerProgram:
    """A ROS program that answers the state topics on `joint_targets`."""

    name: str
    """What results call it."""
    weights: str
    """A digest of what it has learned, from which the default seed comes."""
    fingerprint: str
    """A digest of all that decides how it acts."""
    state_rate: int
    """How often it needs the state, in Hz."""
    command: list[str]
    estimator_command: list[str]
    """Of the program that supplies its state where the robot publishes only raw sensors."""


@dataclass(frozen=True)
class Subject:
    """A robot, and the controller that is to keep it up."""

    robot: Robot
    controller: ControllerProgram

    @classmethod
    def of(cls, model: Model) -> Self:
        """Return a model's robot under `policy_node`."""
        arguments = ros_arguments({"model": str(model.path)})
        controller = ControllerProgram(
            name=model.name,
            weights=weights_digest(model),
            fingerprint=hashlib.sha256(model.content).hexdigest(),
            state_rate=model.info.state_rate,
            command=node_command("policy_node", arguments),
            estimator_command=node_command("state_estimator", arguments),
        )
        return cls(model.robot, controller)

    def conditions(
        self,
        simulator: str = "gazebo",
        scenario: ScenarioRequest = "nominal",
        seed: int | None = None,
        height: float | None = None,
    ) -> Conditions:
        """Return the checked conditions of an evaluation. `height` is that of a drop, in m."""
        chosen = scenario_named(scenario)
        if height is not None and (chosen.pushes or "drop=" in chosen.name):
            raise UserError("a height is only for the scenario `drop`, when that has no size")
        if chosen.perturbation.unwelded:
            unweld(self.robot)  # so that its refusal comes before any worker starts
        weights = self.controller.weights
        provenance = Provenance(PROTOCOL, RELEASE, engine_version(simulator), digest(self.robot))
        fields = {
            "model": self.controller.name,
            "weights": weights,
            "robot": self.robot.name,
            "mass_kg": round(self.robot.mass, 4),
            "simulator": simulator,
            "scenario": chosen.name,
            "seed": int(weights[:8], 16) if seed is None else seed,
            "height_m": chosen.height if height is None else height,
            "provenance": provenance,
        }
        return parse(Conditions, fields, "cannot evaluate")
