"""Child processes that never outlive the block, or the process, that started them."""

import ctypes
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

PR_SET_PDEATHSIG = 1
GRACE_SECONDS = 8


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command that runs a module, which no file in the working folder can shadow."""
    if sys.version_info >= (3, 11):
        return [sys.executable, "-P", "-m", module, *arguments]
    run = f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"
    return [sys.executable, "-c", f"import sys; del sys.path[0]; import runpy; {run}", *arguments]


def _end_with_parent() -> None:
    """Have Linux send this process SIGTERM when its parent ends, however that happens."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


@contextmanager
def child_process(
    command: list[str], pass_fds: Sequence[int] = ()
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command. Only the parent hears Ctrl-C, so that it ends its children in order."""
    process = subprocess.Popen(
        command, pass_fds=pass_fds, start_new_session=True, preexec_fn=_end_with_parent
    )
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
