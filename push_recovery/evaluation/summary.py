"""Results in words, for the terminal and the report."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from push_recovery.evaluation import rating
from push_recovery.evaluation.results import SECTORS, STRATEGIES, Results, Trial


def rung_line(trials: Sequence[Trial]) -> str:
    """Return one line on a rung: its count, each sector's count and its failures."""
    successes, count = rating.recovered(trials)
    sectors = (rating.recovered(trials, sector) for sector in range(len(SECTORS)))
    each = " ".join(f"{won:2}" if tried else " ·" for won, tried in sectors)
    failures = Counter(trial.outcome for trial in trials if trial.outcome != "recovered")
    return "  ".join(
        [
            f"{trials[0].impulse:6g} N·s  {successes:3}/{count:<3} recovered  by sector: {each}",
            "pass" if rating.passes(trials) else "fail",
            *(f"{number} {outcome}" for outcome, number in sorted(failures.items())),
        ]
    )


def trial_line(trial: Trial) -> str:
    """Return one line on a trial."""
    push = f"{trial.impulse:g} N·s {SECTORS[trial.sector]} ({trial.direction_deg:.0f}°)"
    line = f"{push if trial.impulse else 'no push'}: {trial.outcome}"
    if trial.settle_s is None:
        return line
    steps = f"{trial.steps} step{'s' * (trial.steps != 1)}"
    return f"{line} in {trial.settle_s:.1f} s, with {steps} over {trial.travel_m:.2f} m"


def loads_line(trials: Sequence[Trial]) -> str:
    """Return the median loads of some trials of protocol 2."""
    speed = median(trial.peak_speed_ratio for trial in trials)
    force = median(trial.peak_foot_force or 0 for trial in trials)
    turn = median(abs(trial.turn_deg or 0) for trial in trials)
    return f"{speed:.2f} × speed limit, {force:.1f} weights on a foot, {turn:.0f}° of turn"


def by_protocol(results: Results) -> bool:
    """Return whether there were enough trials for a figure to count."""
    return max(trial.number for trial in results.trials) + 1 >= rating.TRIALS


def all_pass(results: Results) -> bool:
    """Return whether every impulse that was tried passes."""
    return all(map(rating.passes, rating.by_impulse(results.trials).values()))


def verdict(results: Results) -> str:
    """Return the one sentence that sums an evaluation up."""
    rungs = rating.by_impulse(results.trials)
    if estimate := results.estimate:
        return (
            f"takes an estimated {estimate.impulse:g} N·s (95% interval {estimate.low:g} to "
            f"{estimate.high:g}), likely worst {estimate.worst_sector}. This is not a rating"
        )
    if results.rating is not None:
        text = f"holds {results.rating:g} N·s ({results.rating / results.mass_kg:.2f} N·s/kg)"
    elif results.analysis:
        text = "recovers in {} of {} trials".format(*rating.recovered(results.trials))
        return f"{text}, from {min(rungs):g} to {max(rungs):g} N·s"
    elif not any(rungs) and "drop" in results.scenario:
        text = "lands {} of {} drops".format(*rating.recovered(results.trials))
        text += f" from {results.height_m:g} m"
    else:
        outcomes = (f"{'passes' if rating.passes(t) else 'fails'} {i:g}" for i, t in rungs.items())
        text = f"{', '.join(outcomes)} N·s"
    return text if by_protocol(results) else f"{text}, on fewer trials than the protocol asks"


def survival_line(results: Results) -> str:
    """Return the measure that papers use, which one lucky trial is enough for."""
    upright = [each for each in results.trials if each.outcome in ("recovered", "unsettled")]
    sagittal, lateral = (
        max((each.impulse for each in upright if each.sector in sectors), default=0)
        for sectors in ((0, 4), (2, 6))
    )
    return f"Largest push survived at least once: {sagittal:g} N·s sagittal, {lateral:g} sideways"


def strategy_line(results: Results, strategy: str) -> str:
    """Return how often a strategy occurs, and at which impulses."""
    impulses = [trial.impulse for trial in results.trials if trial.strategy == strategy]
    if not impulses:
        return "never"
    return f"{len(impulses)} of the recoveries, from {min(impulses):g} to {max(impulses):g} N·s"


def analysis_lines(results: Results) -> list[str]:
    """Return the findings of `analyze`."""
    analysis = results.analysis
    assert analysis
    quarters = analysis.no_step_limits[:: len(analysis.no_step_limits) // 4]
    lines = [
        survival_line(results),
        "Capture-point limit: {:.0f} N·s forward, {:.0f} left, {:.0f} back".format(*quarters),
        *(f"{name:>6}: {strategy_line(results, name)}" for name in STRATEGIES),
    ]
    if analysis.durations:
        x, z = (f"{a:.2f} s + {b:.2f} s/m" for a, b in analysis.durations)
        lines.append(f"Minimum jerk, lasting {x} in x and {z} in z:")
    return lines + [
        f"{name:>6}: R² {fit.x:.2f} in x and {fit.z:.2f} in z, where a straight line has "
        f"{fit.baseline_x:.2f} and {fit.baseline_z:.2f} ({fit.trials} held-out trials)"
        for name, fit in analysis.fits.items()
    ]
