"""Makes processes that start with an empty kernel cache take turns, so that each kernel is compiled only once."""

import os
from functools import cache
from pathlib import Path

import filelock
from numba.core import event

# Asking seldom also tends to leave the compiling to one process, which then sets up numba's own routines only once.
_POLL_S = 0.25


class _CompileLock(event.Listener):
    """numba holds its own lock from looking a kernel up in the cache to saving it there. This one goes round that."""

    def __init__(self, path: Path) -> None:
        self._of_process = cache(lambda _pid: filelock.FileLock(path))

    def on_start(self, _: event.Event) -> None:
        self._of_process(os.getpid()).acquire(poll_interval=_POLL_S)

    def on_end(self, _: event.Event) -> None:
        self._of_process(os.getpid()).release()


@cache
def take_turns_to_compile(folder: Path) -> None:
    """From now on, in this process and its forks."""
    event.register("numba:compiler_lock", _CompileLock(folder / "compile.lock"))  # type: ignore[no-untyped-call]
