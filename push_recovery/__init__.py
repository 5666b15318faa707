"""Teach a humanoid to stay on its feet when pushed, and run what it learned over ROS 2.

The names here are the public interface. Each is imported when it is first used, so that a robot's
computer needs neither torch nor a simulator.
"""

import importlib
import os
from typing import TYPE_CHECKING

# Unless this is set before it loads, onnxruntime stores a device id and reports to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_HOMES = {
    "analyze": "analysis.analyze",
    "UserError": "errors",
    "evaluate": "evaluation.evaluate",
    "Results": "evaluation.results",
    "read_results": "evaluation.results",
    "Controller": "control.controller",
    "ControlLoop": "control.loop",
    "JointCommand": "robot.actuator",
    "ImuReading": "robot.readings",
    "JointReading": "robot.readings",
    "SensorReading": "robot.readings",
    "Model": "policy.model_file",
    "import_policy": "policy.importer",
    "Policy": "policy.policy",
    "WalkingPolicy": "policy.policy",
    "load_robot": "robot.robot_file",
    "RobotState": "robot.state",
    "ClosedLoop": "simulation.closed_loop",
    "PushRecoveryEnv": "training.environment",
    "PushRecoveryVectorEnv": "training.environment",
    "Step": "training.reward",
    "Settings": "training.settings",
    "load_settings": "training.settings_file",
    "train": "training.train",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from push_recovery.analysis.analyze import analyze as analyze
    from push_recovery.control.controller import Controller as Controller
    from push_recovery.control.loop import ControlLoop as ControlLoop
    from push_recovery.errors import UserError as UserError
    from push_recovery.evaluation.evaluate import evaluate as evaluate
    from push_recovery.evaluation.results import Results as Results
    from push_recovery.evaluation.results import read_results as read_results
    from push_recovery.policy.importer import import_policy as import_policy
    from push_recovery.policy.model_file import Model as Model
    from push_recovery.policy.policy import Policy as Policy
    from push_recovery.policy.policy import WalkingPolicy as WalkingPolicy
    from push_recovery.robot.actuator import JointCommand as JointCommand
    from push_recovery.robot.readings import ImuReading as ImuReading
    from push_recovery.robot.readings import JointReading as JointReading
    from push_recovery.robot.readings import SensorReading as SensorReading
    from push_recovery.robot.robot_file import load_robot as load_robot
    from push_recovery.robot.state import RobotState as RobotState
    from push_recovery.simulation.closed_loop import ClosedLoop as ClosedLoop
    from push_recovery.training.environment import PushRecoveryEnv as PushRecoveryEnv
    from push_recovery.training.environment import PushRecoveryVectorEnv as PushRecoveryVectorEnv
    from push_recovery.training.reward import Step as Step
    from push_recovery.training.settings import Settings as Settings
    from push_recovery.training.settings_file import load_settings as load_settings
    from push_recovery.training.train import train as train
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"push_recovery has no '{name}'. It has: {', '.join(_HOMES)}")
        return getattr(importlib.import_module(f"push_recovery.{_HOMES[name]}"), name)
