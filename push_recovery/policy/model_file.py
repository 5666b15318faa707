"""The model file: one ONNX actor whose metadata holds all that is needed to run it."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import onnxruntime
from pydantic import Field

from push_recovery.errors import UserError
from push_recovery.files import MEGABYTE, locate, read_bytes
from push_recovery.formats import FORMATS, RELEASE, migrate, parse_stored
from push_recovery.policy.low_pass import LowPass, state_rate
from push_recovery.policy.observation import TERMS, value_names
from push_recovery.provenance import Provenance
from push_recovery.records import record, to_plain
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array

METADATA_KEY = "push_recovery"
MAX_BYTES = 100 * MEGABYTE
ACTION_MAPPING: Literal["clip(stance + action_scale * action, lower, upper)"] = (
    "clip(stance + action_scale * action, lower, upper)"
)

ControlRate = Literal[10, 20, 25, 40, 50, 100, 200]
"""In Hz. Each period is a whole number of physics steps, in Gazebo and in training."""


@record
class Probe:
    """An input, and the output that the trained actor gave for it."""

    observation: tuple[float, ...]
    action: tuple[float, ...]


@record
class StoredRating:
    """A finished rating by the push protocol."""

    simulator: str
    scenario: str
    impulse: float
    seed: int
    provenance: Provenance


@record
class ModelInfo:
    """The JSON under the metadata key `push_recovery`."""

    robot: Robot
    control_rate: ControlRate
    observation: tuple[str, ...]
    """The names of the observation's terms, in order."""
    probes: Annotated[tuple[Probe, ...], Field(min_length=1)]
    training: dict[str, Any]
    """How the actor was made, for people to read."""
    low_pass: LowPass | None = None
    ratings: tuple[StoredRating, ...] = ()
    action: Literal["clip(stance + action_scale * action, lower, upper)"] = ACTION_MAPPING
    release: str | None = RELEASE
    """That wrote the actor and its robot. None before it was recorded."""

    def __post_init__(self) -> None:
        """Check that this release can compute the observation."""
        for name in self.observation:
            if name not in TERMS:
                raise ValueError(f"unknown observation '{name}'. Valid ones: {', '.join(TERMS)}")
        state_rate(self.control_rate, self.low_pass)

    @property
    def state_rate(self) -> int:
        """How often the controller must be given the state, in Hz."""
        return state_rate(self.control_rate, self.low_pass)

    def metadata(self) -> dict[str, str]:
        """Return the ONNX metadata: our JSON, and plain lists for other runtimes."""
        lists = {
            "joint_names": self.robot.joint_names,
            "joint_stiffness": self.robot.kp.tolist(),
            "joint_damping": self.robot.kd.tolist(),
            "default_joint_pos": self.robot.stance.tolist(),
            "action_scale": self.robot.action_scale.tolist(),
            "observation_names": list(self.observation),
        }
        plain = {key: ",".join(map(str, values)) for key, values in lists.items()}
        return {METADATA_KEY: json.dumps(to_plain(self) | {"format": FORMATS["model"]}), **plain}


class Model:
    """A checked model file, ready to run."""

    def __init__(self, name: str | Path) -> None:
        """Load a model, and check that it still gives the outputs stored with it.

        Args:
            name: The path of a model file, or the name of a shipped one.

        Raises:
            UserError: If the file is missing, damaged, or from a newer release.
        """
        self.path = locate(name, "models", ".onnx")
        self.shipped = not Path(name).is_file()
        self.name = str(name if self.shipped else self.path.absolute())
        """What finds this model again, from any folder."""
        self.content = read_bytes(self.path, MAX_BYTES)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4  # failures reach the user once, as exceptions
        try:
            self.session = onnxruntime.InferenceSession(
                self.content, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # onnxruntime's errors share no narrower base
            if re.search("IR version|official.* opset", str(error)):
                raise UserError(
                    f"{self.path} is too new for this onnxruntime. Upgrade onnxruntime"
                ) from None
            raise UserError(
                f"{self.path} is damaged or is not an ONNX file. Copy it again, or train a new one"
            ) from None
        self.info = self._read_info()
        self.robot = self.info.robot
        self._replay_probes()

    def act(self, observation: Array) -> Array:
        """Return the bare actor's actions (n, joints) for observations (n, values) in SI units."""
        return self.session.run(None, {"observation": observation.astype(np.float32)})[0]

    def _read_info(self) -> ModelInfo:
        try:
            data = json.loads(self.session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        except KeyError:
            raise UserError(
                f"{self.path} has no push_recovery metadata, so its joints and gains are unknown. "
                "Use a model from `push-recovery train`"
            ) from None
        except (ValueError, TypeError, RecursionError):
            raise UserError(f"{self.path} has damaged metadata. Copy it again") from None
        data = migrate("model", data, self.path)
        return parse_stored(ModelInfo, data, self.path, data.get("release"))

    def _replay_probes(self) -> None:
        widths = len(value_names(self.robot, self.info.observation)), len(self.robot.joints)
        try:
            observations = np.array([probe.observation for probe in self.info.probes])
            expected = np.array([probe.action for probe in self.info.probes])
            intact = np.allclose(self.act(observations), expected, atol=1e-4, rtol=1e-4)
        except Exception:
            intact = False
        if not intact or (observations.shape[1], expected.shape[1]) != widths:
            raise UserError(
                f"{self.path} is damaged: its actor no longer gives the outputs stored with it. "
                "Copy it again, or train a new one"
            )
