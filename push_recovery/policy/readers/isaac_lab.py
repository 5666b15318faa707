"""Isaac Lab's IO descriptors, from a training run with `--export_io_descriptors`."""

from push_recovery.errors import UserError
from push_recovery.policy.description import JOINT_TERMS
from push_recovery.policy.readers.reading import (
    ASSUMED_RANGES,
    Data,
    Reading,
    clip,
    joint_table,
    known_term,
    rate,
)

TERMS: dict[str, Data] = {
    "base_lin_vel": {"term": "linear_velocity", "at": "com"},
    "base_ang_vel": {"term": "angular_velocity"},
    "projected_gravity": {"term": "gravity"},
    "generated_commands": {"term": "command"},
    "locomotion_command": {"term": "command"},
    "joint_pos_rel": {"term": "joint_offset"},
    "joint_pos": {"term": "joint_angle"},
    "joint_vel_rel": {"term": "joint_speed"},
    "joint_vel": {"term": "joint_speed"},
    "last_action": {"term": "last_action"},
}


def read(config: Data) -> Reading:
    """Read the descriptors. A function's `full_path` is only compared, and never imported."""
    robot, actions = config["articulations"]["robot"], config["actions"]
    kinds = [each["full_path"].rpartition(".")[2] for each in actions]
    if kinds != ["JointPositionAction"]:
        raise UserError(f"the actions are {', '.join(kinds)}, and not one JointPositionAction")
    (action,) = actions
    description = {
        "control_rate": rate(config["scene"]["dt"]),
        "joints": joint_table(
            robot["joint_names"],
            robot["default_joint_pos"],
            robot["default_joint_stiffness"],
            robot["default_joint_damping"],
        ),
        "action": {
            "joints": action["joint_names"],
            "scale": action["scale"],
            "offset": action["offset"],
            "target_clip": action.get("clip") and [clip(ends) for ends in action["clip"]],
        },
        "observation": [_term(each) for each in config["observations"]["policy"]],
    }
    return Reading(description, ASSUMED_RANGES)


def _term(entry: Data) -> Data:
    name, overloads = entry["full_path"].rpartition(".")[2], entry["overloads"]
    term = known_term(name, TERMS)
    if term["term"] == "command" and entry["shape"] != [3]:
        raise UserError(
            f"the term '{name}' has {entry['shape'][0]} values, and only a command of forward, "
            "left and turn is known"
        )
    if (entry.get("extras") or {}).get("modifiers"):
        raise UserError(f"the term '{name}' has modifiers, which the file does not define")
    if term["term"] in JOINT_TERMS:
        term["joints"] = entry.get("joint_names")
    return term | {
        "scale": 1.0 if overloads.get("scale") is None else overloads["scale"],
        "clip": clip(overloads.get("clip")),
        "history": overloads.get("history_length") or 1,
    }
