"""The protocol's scenarios. Each differs from `nominal` in one thing."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Literal

from push_recovery.errors import UserError
from push_recovery.robot.description import Inertial, Robot
from push_recovery.simulation.interface import PHYSICS_RATE, World

DROP_HEIGHT = 0.55  # m


@dataclass(frozen=True)
class Scenario:
    """The conditions of a trial."""

    friction: float = 1.0
    payload: float = 0.0
    """As a share of the robot's mass."""
    strength: float = 1.0
    """The share of each torque limit that is left."""
    delay: float = 0.0
    plain_drive: bool = False
    slope: float = 0.0
    lands_on: Literal["pelvis", "torso", "shin"] = "pelvis"
    duration: float = 0.1
    pushes: int = 1
    """With none, the robot is dropped."""
    sensors: Literal["truth", "raw", "raw_without_feet"] = "truth"
    lockstep: bool = True

    def world(self, robot: Robot, state_rate: int) -> World:
        """Return the simulator's world. The policy keeps the robot that it was trained on."""
        links = []
        for link in robot.links:
            inertial, joint = link.inertial, link.joint
            if link.name == robot.torso:
                inertial += Inertial(self.payload * robot.mass, link.push_point)
            if joint:
                joint = dataclasses.replace(joint, max_torque=self.strength * joint.max_torque)
            links.append(dataclasses.replace(link, inertial=inertial, joint=joint))
        changed = dataclasses.replace(robot, links=tuple(links))
        steps = PHYSICS_RATE // state_rate
        return World(changed, steps, self.friction, self.slope, self.plain_drive)


SCENARIOS = {
    "nominal": Scenario(),
    "slippery": Scenario(friction=0.5),
    "payload": Scenario(payload=0.1),
    "weak": Scenario(strength=0.8),
    "delay": Scenario(delay=0.02),
    "plain-drive": Scenario(plain_drive=True),
    "slope": Scenario(slope=math.radians(5)),
    "torso": Scenario(lands_on="torso"),
    "long": Scenario(duration=0.5),
    "shin": Scenario(lands_on="shin"),
    "repeated": Scenario(pushes=5),
    "estimated": Scenario(sensors="raw"),
    "estimated-no-foot-sensors": Scenario(sensors="raw_without_feet"),
    "realtime": Scenario(lockstep=False),
    "drop": Scenario(pushes=0),
}


def scenario_named(name: str) -> Scenario:
    """Look a scenario up, or list the valid names."""
    if name not in SCENARIOS:
        raise UserError(f"no scenario '{name}'. Valid scenarios: {', '.join(SCENARIOS)}")
    return SCENARIOS[name]
