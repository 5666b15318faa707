"""Errors that users see as one message, without a traceback."""

import signal
import sys
from collections.abc import Callable
from types import FrameType


class UserError(Exception):
    """A failure that the user can mend. The message names the cause and the cure."""


def exit_status(work: Callable[[], int | None], interrupted: int = 130) -> int:
    """Run a program's work, and return its exit status. SIGTERM counts as Ctrl-C."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt_once)
    try:
        return work() or 0
    except KeyboardInterrupt:
        return interrupted
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
    except ModuleNotFoundError as error:
        print(
            f"error: {sys.executable} cannot import {error.name}. Install it for that "
            "interpreter, or run this through ./run",
            file=sys.stderr,
        )
    return 1


def _interrupt_once(number: int, frame: FrameType | None) -> None:
    """A terminal and a launcher both pass on a Ctrl-C. The second must not cut the clean-up."""
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: None)
    raise KeyboardInterrupt
