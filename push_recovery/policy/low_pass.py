"""The filter on the observation. The trainer and the node run this same one."""

import math
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from push_recovery.records import record
from push_recovery.robot.geometry import Array, Mask


@record
class LowPass:
    """A first-order Butterworth filter."""

    cutoff: PositiveFloat
    """In Hz."""
    rate: Literal[50, 100, 200, 500]
    """How often it reads the state, in Hz. The actor runs on every n-th of its outputs."""

    def __post_init__(self) -> None:
        """Check that the cutoff can be sampled."""
        if 2 * self.cutoff >= self.rate:
            raise ValueError("the cutoff must be below half the rate")


def state_rate(control_rate: int, low_pass: LowPass | None) -> int:
    """Return how often the state must be read, in Hz."""
    if low_pass and low_pass.rate % control_rate:
        raise ValueError(f"the filter's rate must be a multiple of {control_rate} Hz")
    return low_pass.rate if low_pass else control_rate


class Filter:
    """Runs a `LowPass` over the last axis. Without one, values pass unchanged."""

    def __init__(self, low_pass: LowPass | None) -> None:
        """Design the filter by the bilinear transform, which keeps the cutoff exact."""
        self._gain = 0.0
        if low_pass:
            warped = math.tan(math.pi * low_pass.cutoff / low_pass.rate)
            self._gain = warped / (1 + warped)
        self._memory: Array | float = 0.0

    def __call__(self, values: Array, restart: Mask | bool) -> Array:
        """Return the next output. Rows that `restart` act as if they had always had this value."""
        if not self._gain:
            return values
        memory = np.where(np.expand_dims(restart, -1), (1 - self._gain) * values, self._memory)
        output = self._gain * values + memory
        self._memory = self._gain * values + (1 - 2 * self._gain) * output
        return output
