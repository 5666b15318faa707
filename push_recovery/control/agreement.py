"""Whether two measures of the same quantities agree, such as a speed and the change of an angle.

Sampling, filters and impacts make any two differ. Only what no motion explains counts here, and
only once it has lasted: opposite signs, or sizes that are far apart.
"""

from typing import Literal

import numpy as np

from push_recovery.robot.geometry import Array

Disagreement = Literal["opposite", "larger", "smaller"]
KINDS: tuple[Disagreement, ...] = ("opposite", "larger", "smaller")
RATIO = 8.0
PROOF_SECONDS = 0.11
FORGETTING = 0.2  # of the evidence's rate, while the values are too small to tell


class Agreement:
    """Gathers evidence, channel by channel."""

    def __init__(self, channels: int, significant: Array | float, period: float) -> None:
        """Values below `significant` may be noise."""
        self._significant, self._period = significant, period
        self._evidence = np.zeros((len(KINDS), channels))

    def update(self, claims: Array, reference: Array) -> tuple[int, Disagreement] | None:
        """Return a channel in which the claims have been wrong for long enough, and how.

        Args:
            claims: (versions, channels), such as from both ends of a period. All must be wrong.
            reference: (channels,). NaN says nothing.
        """
        sizes, size, floor = np.abs(claims), np.abs(reference), self._significant
        least, most = sizes.min(axis=0), sizes.max(axis=0)
        telling = np.minimum(least, size) > floor
        wrong = [
            telling & ((claims * reference).max(axis=0) < 0),
            least > RATIO * size + 2 * floor,
            size > RATIO * most + 2 * floor,
        ]
        change = np.where(wrong, self._period, np.where(telling, -1, -FORGETTING) * self._period)
        self._evidence = np.minimum(np.maximum(self._evidence + change, 0), 1.2 * PROOF_SECONDS)
        if self._evidence.max() < PROOF_SECONDS:
            return None
        kind, channel = np.unravel_index(self._evidence.argmax(), self._evidence.shape)
        return int(channel), KINDS[kind]
