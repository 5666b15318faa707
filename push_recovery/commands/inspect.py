"""`push-recovery inspect`."""

from push_recovery.policy.model_file import Model
from push_recovery.policy.observation import value_names
from push_recovery.robot.actuator import LAW

LONG = ("stages", "parent")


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
    sensors = "with" if robot.foot_sensors else "without"
    values = len(value_names(robot, info.observation))
    locked = [f"{name} at {lock.angle:g}" for name, lock in robot.locked.items()]
    facts = {
        "File": f"{loaded.path}: its stored outputs replay",
        "Robot": f"{robot.name}, {robot.mass:.2f} kg, {sensors} foot sensors",
        "Rating": "; ".join(ratings) or "none stored (evaluate --store)",
        "Training": ", ".join(training),
        "Control rate": f"{info.control_rate} Hz",
        "Filter": f"{low_pass.cutoff:g} Hz, run at {low_pass.rate} Hz" if low_pass else "none",
        "Observation": f"{values} values: {', '.join(info.observation)}",
        "Target": info.action,
        "Servo law": LAW,
        "Locked joints": ", ".join(locked) or "none",
    }
    for name, text in facts.items():
        print(f"{name:14}{text}")
    width = max(map(len, robot.joint_names))
    columns = ("kp", "kd", "max_torque", "max_speed", "lower", "upper", "stance", "action_scale")
    print(f"\n{'joint':{width}}", *(f"{column:>{max(8, len(column))}}" for column in columns))
    for joint in robot.joints:
        row = vars(joint) | vars(joint.actuator) | vars(robot.drives[joint.name])
        print(f"{joint.name:{width}}", *(f"{row[c]:{max(8, len(c))}.5g}" for c in columns))
