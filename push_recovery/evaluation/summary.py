"""Results in words, for the terminal and the report."""

from collections import Counter
from collections.abc import Sequence

from push_recovery.evaluation import rating
from push_recovery.evaluation.results import SECTORS, Results, Trial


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


def by_protocol(results: Results) -> bool:
    """Return whether there were enough trials for a figure to count."""
    return max(trial.number for trial in results.trials) + 1 >= rating.TRIALS


def all_pass(results: Results) -> bool:
    """Return whether every impulse that was tried passes."""
    return all(map(rating.passes, rating.by_impulse(results.trials).values()))


def verdict(results: Results) -> str:
    """Return the one sentence that sums an evaluation up."""
    rungs = rating.by_impulse(results.trials)
    if results.rating is not None:
        text = f"holds {results.rating:g} N·s ({results.rating / results.mass_kg:.2f} N·s/kg)"
    elif results.scenario == "drop":
        text = "lands {} of {} drops".format(*rating.recovered(results.trials))
        text += f" from {results.height_m:g} m"
    else:
        outcomes = (f"{'passes' if rating.passes(t) else 'fails'} {i:g}" for i, t in rungs.items())
        text = f"{', '.join(outcomes)} N·s"
    return text if by_protocol(results) else f"{text}, on fewer trials than the protocol asks"
