"""`push-recovery inspect`."""

from push_recovery.policy.model_file import Model
from push_recovery.robot.actuator import LAW, PLAIN_LAW, Actuator
from push_recovery.robot.description import Mount, Robot
from push_recovery.xml_tools import format_numbers

LONG = ("stages", "parent")
Row = dict[str, float | None]


def run(model: str) -> None:
    """Print what a model needs of a robot, and how it was trained and rated."""
    loaded = Model(model)
    info, robot, low_pass = loaded.info, loaded.robot, loaded.info.low_pass
    ratings = [
        f"{r.impulse:g} N·s in {r.simulator} ({r.scenario}, seed {r.seed}, {r.provenance})"
        for r in info.ratings
    ]
    training = [f"{k} {v}" for k, v in info.training.items() if k not in LONG and v != []]
    if info.training.get("parent"):
        training.append("starting from another model")
    laws = dict.fromkeys(PLAIN_LAW if each.curve else LAW for each in robot.actuators)
    feet = "; ".join(map(_place, robot.wrench_mounts))
    facts = {
        "File": f"{loaded.path}: its stored outputs replay",
        "Robot": f"{robot.name}, {robot.mass:.2f} kg",
        "Rating": "; ".join(ratings) or "none stored (evaluate --store)",
        "Training": ", ".join(training),
        "Control rate": f"{info.control_rate} Hz",
        "Filter": f"{low_pass.cutoff:g} Hz, run at {low_pass.rate} Hz" if low_pass else "none",
        "Observation": f"{info.widths[0]} values: {', '.join(info.term_names)}",
        "IMU": _place(robot.imu_mount),
        "Foot sensors": feet if robot.foot_sensors else "none, so joint_states needs efforts",
        "Target": f"{info.action}. A joint without an action_scale is held at its stance",
        "Servo law": "; or ".join(laws),
    }
    if robot.unitree:
        count = sum(map(bool, robot.unitree.motors))
        facts["Unitree"] = f"{count} motors, mode_machine {robot.unitree.mode_machine or 'unknown'}"
    for name, text in facts.items():
        print(f"{name:14}{text}")
    actuators = _actuators(robot)
    _print_table({name: _command_row(robot, name, actuators.get(name)) for name in robot.pose})
    if robot.has_motor_figures:
        _print_table({name: _motor_row(actuator) for name, actuator in actuators.items()})


def _place(mount: Mount) -> str:
    xyz, rpy = format_numbers(mount.pose.xyz), format_numbers(mount.pose.rpy)
    return f"frame {mount.frame}, on {mount.link} at xyz {xyz}, rpy {rpy}"


def _actuators(robot: Robot) -> dict[str, Actuator]:
    """Return those of the driven joints, and of the locked ones that the model knows."""
    links = robot.unwelded.links if robot.unwelded else robot.links
    known = {link.joint.name: link.joint.actuator for link in links if link.joint}
    return {name: known[name] for name in robot.pose if name in known}


def _command_row(robot: Robot, name: str, actuator: Actuator | None) -> Row:
    drive = robot.drives.get(name)
    gains, (lower, upper) = drive or robot.locked[name], robot.ranges[name]
    return {
        "kp": gains.kp,
        "kd": gains.kd,
        "max_torque": actuator.max_torque if actuator else None,
        "max_speed": actuator.max_speed if actuator else None,
        "lower": lower,
        "upper": upper,
        "stance": robot.pose[name],
        "action_scale": drive.action_scale if drive else None,
    }


def _motor_row(actuator: Actuator) -> Row:
    curve = actuator.curve
    return {
        "armature": actuator.armature,
        "friction": actuator.friction,
        "damping": actuator.damping,
        "driving_torque": actuator.driving_torque,
        "braking_torque": actuator.braking_torque,
        "knee_speed": curve.knee_speed if curve else None,
        "no_load_speed": curve.no_load_speed if curve else None,
    }


def _print_table(rows: dict[str, Row]) -> None:
    first = max(map(len, rows))
    widths = {column: max(8, len(column)) for column in next(iter(rows.values()))}
    print(f"\n{'joint':{first}}", *(f"{column:>{width}}" for column, width in widths.items()))
    for name, row in rows.items():
        cells = {column: "-" if value is None else f"{value:.5g}" for column, value in row.items()}
        print(f"{name:{first}}", *(f"{cells[column]:>{width}}" for column, width in widths.items()))
