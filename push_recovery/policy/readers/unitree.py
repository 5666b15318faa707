"""The `deploy.yaml` of unitree_rl_lab and unitree_rl_mjlab, which names joints by their motors."""

from push_recovery.errors import UserError
from push_recovery.policy.description import JOINT_TERMS
from push_recovery.policy.readers.reading import (
    Data,
    Reading,
    clip,
    command_ranges,
    flag,
    joint_table,
    known_term,
    rate,
)
from push_recovery.robot.description import Robot

TERMS: dict[str, Data] = {
    "base_ang_vel": {"term": "angular_velocity"},
    "projected_gravity": {"term": "gravity"},
    "velocity_commands": {"term": "command"},
    "joint_pos_rel": {"term": "joint_offset"},
    "joint_pos": {"term": "joint_angle"},
    "joint_vel_rel": {"term": "joint_speed"},
    "last_action": {"term": "last_action"},
    "gait_phase": {"term": "clock"},
}


def read(config: Data, robot: Robot) -> Reading:
    """Read the file. Its gains are in the motors' order, and all else is in the policy's."""
    motors, names = config["joint_ids_map"], _joint_names(config, robot)
    if (kinds := list(config["actions"])) != ["JointPositionAction"]:
        raise UserError(f"the actions are {', '.join(kinds)}, and not one JointPositionAction")
    action = config["actions"]["JointPositionAction"]
    description: Data = {
        "control_rate": rate(config["step_dt"]),
        "joints": joint_table(
            names,
            config["default_joint_pos"],
            [config["stiffness"][motor] for motor in motors],
            [config["damping"][motor] for motor in motors],
        ),
        "action": {
            "joints": _chosen(names, action),
            "scale": action["scale"],
            "offset": action["offset"],
            "target_clip": action.get("clip") and [clip(ends) for ends in action["clip"]],
        },
        "observation": [],
    }
    if ranges := (config.get("commands") or {}).get("base_velocity"):
        description["command_ranges"] = command_ranges(ranges["ranges"], turn="ang_vel_z")
    scale_first = False
    for name, entry in config["observations"].items():
        if name == "scale_first":  # it applies to the terms after it
            scale_first = flag(entry)
        elif name == "use_gym_history":
            description["history_order"] = "frame" if flag(entry) else "term"
        else:
            description["observation"].append(
                _term(name, entry, names) | {"scale_first": scale_first}
            )
        if name == "gait_phase":  # their clock ticks at the reset, and again before the action
            period = entry["params"]["period"]
            description["clock"] = {"period": period, "start": 2 * config["step_dt"] / period}
    return Reading(description)


def _joint_names(config: Data, robot: Robot) -> list[str]:
    motors = robot.unitree.motors if robot.unitree else ()
    by_motor = {motor: name for motor, name in enumerate(motors) if name}
    if unknown := [motor for motor in config["joint_ids_map"] if motor not in by_motor]:
        raise UserError(
            f"it drives motor {unknown[0]}, which the robot file of {robot.name} does not list "
            "under `unitree`. Is it for another robot?"
        )
    return [by_motor[motor] for motor in config["joint_ids_map"]]


def _term(name: str, entry: Data, names: list[str]) -> Data:
    term = known_term(name, TERMS)
    if term["term"] in JOINT_TERMS:
        term["joints"] = _chosen(names, (entry.get("params") or {}).get("asset_cfg") or {})
    return term | {
        "scale": entry.get("scale") or 1.0,
        "clip": clip(entry.get("clip")),
        "history": entry.get("history_length") or 1,
    }


def _chosen(names: list[str], entry: Data) -> list[str] | None:
    """Return the joints at an entry's `joint_ids`, or None for all."""
    places = entry.get("joint_ids")
    return [names[place] for place in places] if isinstance(places, list) and places else None
