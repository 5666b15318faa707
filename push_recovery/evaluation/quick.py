"""Estimating, from few trials, the impulse that is survived 9 times in 10 in the worst sector.

In each sector, success falls along a logistic curve in the logarithm of the impulse. The sectors'
curves are drawn from one family, so each tells something of the others. The posterior is exact on a
grid, and each push is chosen by Thompson sampling: where a draw from it has its worst sector.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np
from scipy.special import expit, logit

from push_recovery.evaluation import rating
from push_recovery.evaluation.results import SECTORS, Estimate, Outcome, TrialSpec
from push_recovery.robot.geometry import Array

TRIALS, BATCH = 208, len(SECTORS)
LEVEL = 0.9
AIM = 0.8  # the chance of success that pushes are chosen for: failures tell the most
DRAWS = 4000
SURVEY = 3  # every third batch goes round all sectors, in case one hides a weakness
SHAPE_ERROR = 0.02  # of a limit, since no real curve is quite logistic

LIMITS = np.linspace(np.log(0.2), np.log(50), 280)
"""The logarithms of the impulses, in rungs, at which a sector's success may pass `LEVEL`."""
WIDTHS = np.geomspace(0.012, 0.2, 7)  # of the logistic curve
CEILINGS = np.array([0.998, 0.97, 0.94])  # a policy may fail now and then at any impulse
SPREADS = np.array([0.04, 0.08, 0.16, 0.32])  # between the sectors' limits
WIDTH_SPREAD = 0.7  # between the logarithms of their widths
OUTLIERS = 0.1  # the chance that a sector is unlike the others


def _bells(centres: Array, grid: Array, spread: float) -> Array:
    """Return a normal distribution on the grid for each centre, (centres, grid)."""
    density = np.exp(-0.5 * np.square((grid - centres[:, None]) / spread))
    return density / density.sum(axis=1, keepdims=True)


class Posterior:
    """Over each sector's limit, width and ceiling, and the mean and the spread of their family."""

    def __init__(self) -> None:
        """Start with any limit as likely as any other."""
        self._likelihood = np.ones((len(SECTORS), len(CEILINGS), len(WIDTHS), len(LIMITS)))
        usual = np.vstack([_bells(LIMITS[::2], LIMITS, spread) for spread in SPREADS])
        self._limit_priors = (1 - OUTLIERS) * usual + OUTLIERS / len(LIMITS)
        self._width_priors = _bells(np.log(WIDTHS), np.log(WIDTHS), WIDTH_SPREAD)

    def add(self, sector: int, rungs: float, recovered: bool) -> None:
        """Take in one trial, whose impulse is given in rungs."""
        ceiling = CEILINGS[:, None, None]
        chance = ceiling * expit(
            (LIMITS - np.log(rungs)) / WIDTHS[:, None] + logit(LEVEL / ceiling)
        )
        self._likelihood[sector] *= chance if recovered else 1 - chance
        self._likelihood[sector] /= self._likelihood[sector].max()

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return draws of the sectors' log limits (count, sectors), and of their usual width."""
        by_limit = np.einsum("vw,scwl->cvsl", self._width_priors, self._likelihood, optimize=True)
        evidence = (by_limit @ self._limit_priors.T).prod(axis=2)  # (ceilings, widths, families)
        chosen = rng.choice(evidence.size, count, p=evidence.ravel() / evidence.sum())
        ceiling, width, family = np.unravel_index(chosen, evidence.shape)
        cumulative = np.cumsum(by_limit[ceiling, width] * self._limit_priors[family, None], axis=-1)
        picks = rng.random((count, len(SECTORS), 1)) * cumulative[..., -1:]
        return LIMITS[(cumulative < picks).sum(axis=-1)], WIDTHS[width]


class Tried(Protocol):
    """As much of a trial as the estimate needs."""

    @property
    def impulse(self) -> float:
        """In N·s."""

    @property
    def sector(self) -> int:
        """Its place in `SECTORS`."""

    @property
    def outcome(self) -> Outcome:
        """Only `recovered` is a success."""


T = TypeVar("T", bound=Tried)


def estimate(
    mass: float, seed: int, run: Callable[[list[TrialSpec]], list[T]], batch: int = BATCH
) -> tuple[Estimate, list[T]]:
    """Choose and run trials, `batch` at a time, for a robot of this mass. Return them too."""
    rng, posterior, unit = np.random.default_rng(seed), Posterior(), rating.rung_size(mass)
    done: list[T] = []
    while len(done) < TRIALS:
        limits, widths = posterior.draw(batch, rng)
        aims = np.exp(limits.min(axis=1) + widths * (logit(LEVEL) - logit(AIM)))
        surveying = len(done) // batch % SURVEY == 1
        sectors = np.arange(batch) % len(SECTORS) if surveying else limits.argmin(axis=1)
        specs = [
            TrialSpec(float(f"{unit * aim:.2g}"), int(sector), len(done) + number)
            for number, (aim, sector) in enumerate(zip(aims, sectors, strict=True))
        ]
        for trial in run(specs):
            posterior.add(trial.sector, trial.impulse / unit, trial.outcome == "recovered")
            done.append(trial)
    limits, _ = posterior.draw(DRAWS, rng)
    lowest = rng.normal(limits.min(axis=1), SHAPE_ERROR)
    low, middle, high = unit * np.exp(np.quantile(lowest, (0.025, 0.5, 0.975)))
    if low < unit / 4:  # the end of the grid, and not a finding
        low = 0.0
    worst = SECTORS[np.bincount(limits.argmin(axis=1)).argmax()]
    middle, low, high = (float(f"{each:.3g}") for each in (middle, low, high))
    return Estimate(middle, low, high, worst), done
