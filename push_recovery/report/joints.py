"""What the joints went through: in one trial, and over a whole evaluation."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from push_recovery.evaluation.results import Results
from push_recovery.evaluation.trial import Recording
from push_recovery.report.charts import GREY, svg
from push_recovery.robot.description import Robot

LANE = 2.6  # between two joints' traces, whose limits are at ±1


@dataclass(frozen=True)
class LimitUse:
    """How often a joint reaches one of its limits, among the trials that recovered."""

    share: float
    softest: float
    """The smallest impulse at which it does, in N·s."""


def limit_uses(results: Results) -> dict[str, dict[str, LimitUse]]:
    """Return, for each joint that ever does, its use of the `torque` and the `speed` limit."""
    recovered = [trial for trial in results.trials if trial.outcome == "recovered"]
    impulses: dict[str, dict[str, list[float]]] = {}
    for trial in recovered:
        for limit, names in (("torque", trial.at_torque_limit), ("speed", trial.at_speed_limit)):
            for name in names or ():
                impulses.setdefault(name, {}).setdefault(limit, []).append(trial.impulse)
    busiest = sorted(impulses, key=lambda name: -sum(map(len, impulses[name].values())))
    return {
        name: {
            k: LimitUse(len(each) / len(recovered), min(each)) for k, each in impulses[name].items()
        }
        for name in busiest
    }


def joint_traces(robot: Robot, recording: Recording) -> bytes:
    """Plot each joint's angle, speed and torque in a lane whose edges are its limits."""
    snapshots = [each for each in recording.snapshots if each.seconds > -0.2]
    seconds = [each.seconds for each in snapshots]
    lower, upper = robot.joint_range
    panels = {  # the field, the middle of its lane, and half the lane's width
        "angle (rad)": ("position", (upper + lower) / 2, (upper - lower) / 2),
        "speed (rad/s)": ("velocity", 0.0, [each.max_speed for each in robot.actuators]),
        "torque (N·m)": ("effort", 0.0, [each.driving_torque for each in robot.actuators]),
    }
    lanes = -LANE * np.arange(len(robot.joints))
    figure = Figure(figsize=(10, 0.8 + 0.4 * len(lanes)), layout="constrained")
    for axes, (title, (field, middle, half)) in zip(
        figure.subplots(1, 3, sharey=True), panels.items(), strict=True
    ):
        values = np.array([getattr(each.state.joints, field) for each in snapshots])
        axes.barh(lanes, np.ptp(seconds), 2, seconds[0], color="#eef1f5")
        axes.plot(seconds, (values - middle) / half + lanes, color="#0072b2", linewidth=0.9)
        axes.set(
            title=title,
            xlabel="since the push (s)",
            ylim=(lanes[-1] - 1.6, 1.6),
            xlim=(seconds[0], seconds[-1]),
        )
        axes.set_yticks(lanes, robot.joint_names, parse_math=False)
        peaks = values[np.abs(values - middle).argmax(axis=0), np.arange(len(lanes))]
        margin = axes.secondary_yaxis("right")
        margin.set_yticks(
            lanes,
            [f"{peak:.3g}" if abs(peak) > 1 else f"{peak:.2f}" for peak in peaks],
            color=GREY,
            size="small",
        )
    return svg(axes)
