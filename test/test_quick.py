"""`evaluate --quick`, on made-up success curves whose truth is known."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import norm

from push_recovery.evaluation import quick
from push_recovery.evaluation.results import Trial

from support import assert_refused, cli

MASS = 137.29


def made_up_policy(rng):
    """Return the chance of success by impulse and sector. The shapes are not the estimator's."""
    middles = rng.uniform(100, 800) * rng.lognormal(0, rng.uniform(0.02, 0.2), 8)
    middles[rng.integers(8)] *= rng.choice([1, 1, 0.6])
    widths = rng.uniform(0.03, 0.15) * rng.uniform(0.6, 1.6, 8) * middles
    ceiling, kind = rng.choice([1, 0.99, 0.96]), rng.integers(3)
    shape = [
        norm.cdf,
        lambda x: np.clip(0.5 + x / 3.5, 0, 1),
        lambda x: np.exp(-np.exp(min(-x, 9))),
    ][kind]
    return lambda impulse, sector: ceiling * shape((middles[sector] - impulse) / widths[sector])


def estimated(chance, rng):
    def run(specs):
        outcomes = [
            "recovered" if rng.random() < chance(s.impulse, s.sector) else "fell" for s in specs
        ]
        return [
            Trial(*s.key, 0.0, o, 0, 0.0, None, 0.0, 0.0)
            for s, o in zip(specs, outcomes, strict=True)
        ]

    return quick.estimate(MASS, 0, run)[0]


def coverage(seeds):
    """Return how often the interval covers the truth, and its median width against that."""
    covered, widths = [], []
    for rng in map(np.random.default_rng, seeds):
        chance = made_up_policy(rng)
        truth = min(brentq(lambda i, s=s, p=chance: p(i, s) - 0.9, 1, 3000) for s in range(8))
        estimate = estimated(chance, rng)
        covered.append(estimate.low <= truth <= estimate.high)
        widths.append((estimate.high - estimate.low) / truth)
    return np.mean(covered), np.median(widths)


def test_the_interval_covers_the_truth_and_is_narrow_enough_to_steer_by():
    covered, width = coverage(range(40))
    assert covered >= 0.9
    assert width < 0.25


def test_a_policy_that_never_recovers_is_estimated_under_the_first_rung():
    estimate = estimated(lambda *_: 0.0, np.random.default_rng(0))
    assert (estimate.low, estimate.high < 20) == (0, True)


@pytest.mark.parametrize("option", ["--store", "--require=40", "--impulse=40", "--scenario=drop"])
def test_an_estimate_is_never_taken_for_a_rating(option):
    assert_refused(cli("evaluate", "--quick", option), "--quick")
