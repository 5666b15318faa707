"""The hand-held remote, whose buttons arrive in every state."""

import enum

from push_recovery.unitree.protocol import Message

Button = enum.IntFlag(  # type: ignore[misc]
    "Button", "R1 L1 START SELECT R2 L2 F1 F2 A B X Y UP RIGHT DOWN LEFT"
)
# The first of each pair is unitree_rl_gym's, and the second unitree_rl_mjlab's.
ENABLE = int(Button["START"]), int(Button["L2"] | Button["UP"])
STOP = int(Button["SELECT"]), int(Button["L2"] | Button["B"])


def held(state: Message) -> int:
    """Return the buttons that are down."""
    return int.from_bytes(state["wireless_remote"][2:4].tobytes(), "little")


def hold(state: Message, buttons: int) -> None:
    """Write these buttons into a state."""
    state["wireless_remote"][2:4] = buttons & 0xFF, buttons >> 8


class Remote:
    """Is shown every state."""

    def __init__(self) -> None:
        """A button that is down from the start, or is stuck, is never a press."""
        self._before = -1
        self.stop = False
        """Whether a chord that stops is down, whatever else is."""
        self.enable = False
        """Whether a chord that enables has just been completed, with no other button down."""

    def update(self, state: Message) -> None:
        """Read the buttons."""
        buttons = held(state)
        self.stop = any(buttons & chord == chord for chord in STOP)
        self.enable = buttons in ENABLE and self._before & buttons != buttons
        self._before = buttons
