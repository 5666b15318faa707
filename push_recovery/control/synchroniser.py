"""When to act, given inputs that come at their own rates. Times are stamps in nanoseconds."""

from collections.abc import Iterable

from push_recovery.robot.readings import SECOND


class InputSynchroniser:
    """Picks one stamp to act on in each control period, and knows how old each input is by then.

    Inputs are named. The joints' stamps are the clock, and each joint is an input of its own, since
    several publishers may share them.
    """

    def __init__(self, period: int, max_age: int) -> None:
        """Accept inputs up to `max_age` old. With 0, every input must have the joints' stamp."""
        self.period, self.max_age = period, max_age
        self.now: int | None = None
        """The newest joint stamp."""
        self.acted_at: int | None = None
        self._stamps: dict[str, int] = {}
        self._expected: dict[str, int] = {}  # by when each input's next message should be stamped
        self._next = self._jumped_at = 0

    def note(self, names: Iterable[str], stamp: int) -> None:
        """Record that these inputs have a new value."""
        for name in names:
            interval = stamp - self._stamps.get(name, stamp)
            if interval or name not in self._stamps:
                usual = interval if 0 < interval < self.period else self.period
                self._stamps[name], self._expected[name] = stamp, stamp + usual * 9 // 10

    def note_joints(self, names: list[str], stamp: int) -> int:
        """Record a joint message. Return how far the clock has jumped, or else zero."""
        change = stamp - self._stamps.get(names[0], stamp)
        self.note(names, stamp)
        jumped = not -self.period < change <= max(self.max_age, self.period * 3 // 2)
        if self.now is None or (jumped and abs(stamp - self.now) >= self.period):
            self.now = self._jumped_at = stamp
            self._next, self.acted_at = stamp - stamp % self.period, None
            return change
        self.now = max(self.now, stamp)
        return 0

    @property
    def due(self) -> bool:
        """Whether a control period has begun that has not been acted on."""
        if self.now is None or self.now < self._next:
            return False
        return self.acted_at is None or self.now - self.acted_at >= self.period // 2

    def complete(self, names: Iterable[str]) -> bool:
        """Return whether all these inputs are fresh, and none is about to be updated."""
        now = self.now or 0
        return all(
            name in self._stamps
            and now < self._expected[name]
            and abs(now - self._stamps[name]) <= self.max_age
            for name in names
        )

    def mark_acted(self) -> None:
        """Move on to the next period. Periods lie on a fixed grid, so all nodes share them."""
        assert self.now is not None
        self.acted_at = self.now
        self._next = max(self._next + self.period, self.now - self.now % self.period)

    def missing(self, names: Iterable[str]) -> list[str]:
        """Return the inputs that have never come."""
        return [name for name in names if name not in self._stamps]

    def stale(self, names: Iterable[str]) -> list[str]:
        """Return the inputs that have come, but are too far from the present."""
        now = self.now or 0
        return [name for name in names if abs(now - self._stamps.get(name, now)) > self.max_age]

    def age(self, names: Iterable[str]) -> float:
        """Return how far the furthest of these inputs is from the present, in s."""
        return max(abs((self.now or 0) - self._stamps[name]) for name in names) / SECOND

    @property
    def settling(self) -> bool:
        """Whether the clock has only just jumped, so that slower inputs may not have followed."""
        return (self.now or 0) - self._jumped_at < self.max_age
