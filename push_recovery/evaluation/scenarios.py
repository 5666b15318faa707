"""The protocol's scenarios. Each differs from `nominal` in one thing."""

import math
from dataclasses import dataclass
from typing import Literal

from push_recovery.errors import UserError
from push_recovery.simulation.perturbation import Perturbation
from push_recovery.simulation.sensors import Sensors

DROP_HEIGHT = 0.55  # m


@dataclass(frozen=True)
class Scenario:
    """The conditions of a trial."""

    perturbation: Perturbation = Perturbation()
    lands_on: Literal["pelvis", "torso", "shin"] = "pelvis"
    duration: float = 0.1
    """Of a push, in s."""
    pushes: int = 1
    """With none, the robot is dropped."""
    sensors: Sensors = "truth"
    lockstep: bool = True


SCENARIOS = {
    "nominal": Scenario(),
    "slippery": Scenario(Perturbation(friction=0.5)),
    "payload": Scenario(Perturbation(payload=0.1)),
    "weak": Scenario(Perturbation(strength=0.8)),
    "delay": Scenario(Perturbation(delay=0.02)),
    "plain-drive": Scenario(Perturbation(plain_drive=True)),
    "slope": Scenario(Perturbation(slope=math.radians(5))),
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
