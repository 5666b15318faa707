"""Settings as YAML, and refusing values that their author cannot have meant."""

from operator import attrgetter
from pathlib import Path
from typing import Literal

import yaml

from push_recovery.errors import UserError
from push_recovery.files import read_yaml, shipped_folder
from push_recovery.formats import FORMATS, migrate
from push_recovery.records import overlaid, parse, to_plain
from push_recovery.training.recipe import ENVIRONMENTS_PER_RANK
from push_recovery.training.settings import Settings

RANGES = (
    "pushes.impulses",
    "randomisation.friction",
    "randomisation.joint_friction",
    "randomisation.latency",
)
LARGEST = {
    "pushes.first_level": (10, "in units of √(g·h), and not in N·s"),
    "pushes.no_step_size": (2, "in units of √(g·h), and not in N·s"),
    "randomisation.link_com": (0.2, "as a share of the CoM's height"),
    "randomisation.observation_noise": (1, "as a share, and not in percent"),
    "randomisation.payload": (2, "as a share of the robot's mass"),
    "randomisation.delay": (1, "in seconds"),
}
"""Above these, a value is in the wrong unit. Each comes with the right one."""


def load_settings(
    config: str | Path | None = None, preset: Literal["paper"] | None = None
) -> Settings:
    """Return the defaults or a preset, with the changes of a YAML file.

    Raises:
        UserError: If the file has an unknown key, or a value that cannot be meant.
    """
    settings = Settings()
    if preset:
        settings = changed_by(shipped_folder("config") / f"{preset}.yaml", settings)
    return changed_by(Path(config), settings) if config else settings


def changed_by(path: Path, base: Settings) -> Settings:
    """Return `base` with the keys that a YAML file names, at any depth, and no others changed."""
    changes = migrate("settings", read_yaml(path), path)
    settings = parse(Settings, overlaid(to_plain(base), changes), path)
    check_settings(settings, path)
    return settings


def settings_yaml(settings: Settings) -> str:
    """Return every setting, in the form that `changed_by` reads."""
    plain = {"format": FORMATS["settings"], **to_plain(settings)}
    return yaml.safe_dump(plain, sort_keys=False, default_flow_style=None)


def check_settings(settings: Settings, source: object) -> None:
    """Refuse wrong units, reversed ranges, and values that would have to be cut."""
    for key in RANGES:
        if (ends := attrgetter(key)(settings)) and ends[0] > ends[1]:
            raise UserError(f"{source}: {key}: give the lower end first, and not {list(ends)}")
    for key, (largest, unit) in LARGEST.items():
        if (value := attrgetter(key)(settings) or 0) > largest:
            raise UserError(f"{source}: {key}: {value:g} is above {largest}. Give it {unit}")
    if (latency := settings.randomisation.latency) and latency[1] > 1:
        raise UserError(f"{source}: randomisation.latency: give it in seconds")
    pushes, learning = settings.pushes, settings.learning
    if pushes.first_level > pushes.top_level:
        raise UserError(f"{source}: pushes.first_level is above pushes.top_level")
    if pushes.near_share + pushes.gentle_share > 1 + 1e-9:
        raise UserError(f"{source}: pushes.near_share and pushes.gentle_share add up to over 1")
    environments = learning.environments or ENVIRONMENTS_PER_RANK
    if learning.critic_minibatches > environments * learning.rollout_steps:
        raise UserError(f"{source}: learning.critic_minibatches is more than a rollout's samples")
