"""mjlab's metadata: lists with commas between entries, and semicolons inside them."""

from push_recovery.policy.readers.reading import (
    ASSUMED_RANGES,
    Data,
    Reading,
    clip,
    joint_table,
    known_term,
)

# These are labels, which a task's author chooses. They mean here what they do in the velocity task.
TERMS: dict[str, Data] = {
    "base_lin_vel": {"term": "linear_velocity", "at": "imu"},
    "base_ang_vel": {"term": "angular_velocity"},
    "projected_gravity": {"term": "gravity"},
    "joint_pos": {"term": "joint_offset"},
    "joint_vel": {"term": "joint_speed"},
    "actions": {"term": "last_action"},
    "command": {"term": "command"},
}
RATE = 50


def read(metadata: dict[str, str], given: Data) -> Reading:
    """Read the metadata. The terms are left to the user's keys if those have them."""
    lists = {key: [each.strip() for each in text.split(",")] for key, text in metadata.items()}
    description = {
        "control_rate": RATE,
        "joints": joint_table(
            lists["joint_names"],
            lists["default_joint_pos"],
            lists["joint_stiffness"],
            lists["joint_damping"],
        ),
        "action": {"scale": _one_or_many(lists["action_scale"])},
        "observation": None if "observation" in given else _terms(lists),
    }
    return Reading(description, {"control_rate": f"a control rate of {RATE} Hz"} | ASSUMED_RANGES)


def _terms(lists: dict[str, list[str]]) -> list[Data]:
    names = lists["observation_names"]

    def column(key: str, default: str) -> list[str]:  # older files have only the names
        return lists.get(f"observation_terms_{key}", [default] * len(names))

    columns = column("scale", "1"), column("clip", "-inf;inf"), column("history_length", "0")
    return [
        known_term(name, TERMS)
        | {
            "scale": _one_or_many(scale.split(";")),
            "clip": clip(ends.split(";")),
            "history": max(1, round(float(history))),
        }
        for name, scale, ends, history in zip(names, *columns, strict=True)
    ]


def _one_or_many(texts: list[str]) -> float | list[float]:
    return float(texts[0]) if len(texts) == 1 else [float(text) for text in texts]
