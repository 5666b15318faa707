"""Errors that users see as one message, without a traceback."""

import signal
import sys
from collections.abc import Callable
from types import FrameType


class UserError(Exception):
    """A failure that the user can mend. The message names the cause and the cure."""


def exit_status(work: Callable[[], int | None], interrupted: int = 130) -> int:
    """Run a program's work, and return its exit status. SIGTERM counts as Ctrl-C."""
    signals: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        signals.append(number)
        if len(signals) == 1:  # a terminal and a launcher may both send one: let the clean-up run
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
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
    except Exception:
        if not signals:
            raise
        return interrupted  # inside rclpy's bindings, an interrupt turns into another error
    return 1
