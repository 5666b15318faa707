"""Telling which trainer made a policy. Each has a thin reader, from its files to a description."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from push_recovery.errors import UserError
from push_recovery.files import read_yaml
from push_recovery.policy.description import Description
from push_recovery.policy.readers import holosoma, isaac_lab, mjlab, unitree
from push_recovery.policy.readers.reading import Data, Reading
from push_recovery.records import overlaid, parse
from push_recovery.robot.description import Robot


def find_config(source: Path) -> Path | None:
    """Return Unitree's `params/deploy.yaml`, if the policy is in its `exported` folder."""
    path = source.absolute().parent.parent / "params" / "deploy.yaml"
    return path if source.absolute().parent.name == "exported" and path.is_file() else None


def read_description(
    source: Path, metadata: dict[str, str], config: Path | None, robot: Robot
) -> tuple[Description, Data]:
    """Return a policy's description, and notes on where it came from.

    A `config` of the user's own replaces the keys that it names, of what the metadata says.
    """
    given = read_yaml(config) if config else {}
    if not isinstance(given, dict):
        raise UserError(f"{config}: expected a mapping of keys to values")
    read: Callable[[], Reading]
    if "joint_ids_map" in given:
        trainer, read, given = "unitree_rl_lab", partial(unitree.read, given, robot), {}
    elif "articulations" in given:
        trainer, read, given = "Isaac Lab", partial(isaac_lab.read, given), {}
    elif {"joints", "observation"} <= given.keys():
        trainer, read = "a description", lambda: Reading({})
    elif "dof_names" in metadata:
        trainer, read = "Holosoma", partial(holosoma.read, metadata)
    elif "observation_names" in metadata:
        trainer, read = "mjlab", partial(mjlab.read, metadata, given)
    else:
        raise UserError(
            f"{source} does not say what it observes. Give --config Unitree's deploy.yaml, Isaac "
            "Lab's IO descriptors, or a description with `joints` and `observation`"
        )
    files = f"{source} with {config}" if config else source
    reading = _run(read, files, trainer)
    assumed = [note for key, note in reading.assumed.items() if key not in given]
    description = parse(Description, overlaid(reading.description, given), files)
    return description, {"imported from": trainer, "assumed": assumed}


def _run(read: Callable[[], Reading], files: Any, trainer: str) -> Reading:
    try:
        return read()
    except UserError as error:
        raise UserError(f"{files}: {error}") from None
    except KeyError as error:
        raise UserError(f"{files} is not as {trainer} writes it: it has no {error}") from None
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError) as error:
        reason = " ".join(str(error).split())
        raise UserError(f"{files} is not as {trainer} writes it: {reason}") from None
