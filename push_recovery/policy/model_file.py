"""The model file: one ONNX actor whose metadata holds all that is needed to run it."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import onnxruntime
from pydantic import Field

from push_recovery.errors import UserError
from push_recovery.files import MEGABYTE, locate, read_bytes
from push_recovery.formats import FORMATS, RELEASE, migrate, parse_stored
from push_recovery.policy.description import ControlRate as ControlRate
from push_recovery.policy.description import Description, Tensors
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

IMPORTED_MAPPING: Literal["offset + action_scale * action"] = "offset + action_scale * action"
OWN_TENSORS = Tensors("observation", "action")

Memory = dict[str, Array]
"""A recurrent actor's state, by the names of its inputs."""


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
    action: Literal[
        "clip(stance + action_scale * action, lower, upper)", "offset + action_scale * action"
    ] = ACTION_MAPPING
    release: str | None = RELEASE
    """That wrote the actor and its robot. None before it was recorded."""
    imported: Description | None = None
    """Of another trainer's policy. It takes the place of `observation`, which is then empty."""

    def __post_init__(self) -> None:
        """Check that this release can compute the observation."""
        for name in self.observation:
            if name not in TERMS:
                raise ValueError(f"unknown observation '{name}'. Valid ones: {', '.join(TERMS)}")
        state_rate(self.control_rate, self.low_pass)
        if self.imported and not self.imported.joints.keys() <= self.robot.drives.keys():
            raise ValueError("the imported policy has a joint that the robot lacks")

    @property
    def term_names(self) -> list[str]:
        """The observation's terms, whoever trained the actor."""
        if self.imported:
            return [each.term for each in self.imported.observation]
        return list(self.observation)

    @property
    def widths(self) -> tuple[int, int]:
        """How many values the actor takes, and how many it gives."""
        if self.imported:
            return self.imported.inputs, len(self.imported.action_joints)
        return len(value_names(self.robot, self.observation)), len(self.robot.joints)

    @property
    def walks(self) -> bool:
        """Whether the policy takes a velocity command."""
        return bool(self.imported and self.imported.walks)

    @property
    def state_rate(self) -> int:
        """How often the controller must be given the state, in Hz."""
        return state_rate(self.control_rate, self.low_pass)

    def metadata(self) -> dict[str, str]:
        """Return the ONNX metadata: our JSON, and plain lists for other runtimes."""
        names = self.imported.action_joints if self.imported else self.robot.joint_names
        drives = [self.robot.drives[name] for name in names]
        lists: dict[str, Sequence[object]] = {
            "joint_names": names,
            "joint_stiffness": [each.kp for each in drives],
            "joint_damping": [each.kd for each in drives],
            "default_joint_pos": [each.stance for each in drives],
            "action_scale": [each.action_scale for each in drives],
            "observation_names": self.term_names,
        }
        plain = {key: ",".join(map(str, values)) for key, values in lists.items()}
        return {METADATA_KEY: json.dumps(to_plain(self) | {"format": FORMATS["model"]}), **plain}


def open_session(content: bytes, path: Path) -> onnxruntime.InferenceSession:
    """Return a session on one thread for the graph that was read from `path`."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # failures reach the user once, as exceptions
    try:
        return onnxruntime.InferenceSession(
            content, options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
    except Exception as error:  # onnxruntime's errors share no narrower base
        if re.search("IR version|official.* opset", str(error)):
            raise UserError(
                f"{path} is too new for this onnxruntime. Upgrade onnxruntime"
            ) from None
        raise UserError(
            f"{path} is damaged or is not an ONNX file. Copy it again, or train a new one"
        ) from None


def blank_memory(session: onnxruntime.InferenceSession, tensors: Tensors) -> Memory:
    """Return a graph's recurrent inputs at zero, for a batch of one."""
    return {
        each.name: np.zeros([size if isinstance(size, int) else 1 for size in each.shape], "f")
        for each in session.get_inputs()
        if each.name in tensors.state
    }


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
        self.session = open_session(self.content, self.path)
        self.info = self._read_info()
        self.robot = self.info.robot
        self._tensors = (self.info.imported and self.info.imported.tensors) or OWN_TENSORS
        self._replay_probes()

    def __reduce__(self) -> tuple[type["Model"], tuple[str]]:
        """Go to another process by name, since a session cannot be pickled."""
        return Model, (self.name,)

    def act(self, observation: Array) -> Array:
        """Return the bare actor's actions (n, joints) for observations (n, values) in SI units.

        An imported actor takes the values that its own trainer gave it, and starts each row afresh.
        """
        if self.info.imported:  # most are exported for a batch of one
            return np.array([self.step(row, self.blank_memory())[0] for row in observation])
        return self.session.run(None, {"observation": observation.astype(np.float32)})[0]

    def blank_memory(self) -> Memory:
        """Return the recurrent state that the actor starts with. It is empty for most."""
        return blank_memory(self.session, self._tensors)

    def step(self, observation: Array, memory: Memory) -> tuple[Array, Memory]:
        """Return the action for one observation (values,), and the next recurrent state."""
        tensors = self._tensors
        feed = {tensors.observation: observation[None].astype(np.float32), **memory}
        action, *state = self.session.run([tensors.action, *tensors.state.values()], feed)
        return action.ravel(), dict(zip(tensors.state, state, strict=True))

    def _read_info(self) -> ModelInfo:
        try:
            data = json.loads(self.session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        except KeyError:
            raise UserError(
                f"{self.path} has no push_recovery metadata, so its joints and gains are unknown. "
                "Use a model from `push-recovery train` or `push-recovery import-policy`"
            ) from None
        except (ValueError, TypeError, RecursionError):
            raise UserError(f"{self.path} has damaged metadata. Copy it again") from None
        data = migrate("model", data, self.path)
        return parse_stored(ModelInfo, data, self.path, data.get("release"))

    def _replay_probes(self) -> None:
        try:
            observations = np.array([probe.observation for probe in self.info.probes])
            expected = np.array([probe.action for probe in self.info.probes])
            intact = np.allclose(self.act(observations), expected, atol=1e-4, rtol=1e-4)
        except Exception:
            intact = False
        if not intact or (observations.shape[1], expected.shape[1]) != self.info.widths:
            raise UserError(
                f"{self.path} is damaged: its actor no longer gives the outputs stored with it. "
                "Copy it again, or train a new one"
            )
