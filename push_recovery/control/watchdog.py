"""How long to go on without an input."""

MAX_GAP = 0.15
"""In s. A standing robot stays up for this long on its last targets, but falls if damped."""
SILENT_PERIODS = 2.5  # so that one lost message is not yet a gap
BRIDGE_SILENCE = 1.0  # s. When the simulator stalls, so does its robot, and nothing is late.


class Watchdog:
    """Is told once a control period whether the inputs were good."""

    def __init__(self, period: float) -> None:
        """`period` is in s."""
        self._period, self._age = period, 0.0
        # The messages on either side of a gap are up to a period further apart, and jitter.
        self.limit = MAX_GAP + 1.51 * period
        """The oldest that the last good input may be, in s."""
        self.gaps = 0
        """How many have been ridden through."""

    def feed(self) -> None:
        """Take note of good inputs."""
        if 0 < self._age <= self.limit:
            self.gaps += 1
        self._age = 0.0

    def miss(self, age: float = 0.0) -> bool:
        """Take note of a period without them, and return whether the gap has grown too long."""
        self._age = max(self._age + self._period, age)
        return self._age > self.limit
