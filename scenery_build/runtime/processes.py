"""A pool of local processes, each on a pipe of its own.

ProcessPoolExecutor's workers share one pipe, and it waits for ever if one of them is killed while sending a result.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

_TIDY_UP_S = 2


class NotStartedError(BrokenExecutor):
    """The pool was broken already."""


class ProcessPool:
    """The task under which a process dies raises BrokenExecutor. Those that are running finish, and no other starts."""

    def __init__(self, jobs: int) -> None:
        self._processes = [_Process() for _ in range(jobs)]
        self._idle: SimpleQueue[_Process] = SimpleQueue()
        for process in self._processes:
            self._idle.put(process)
        self._threads, self._broken = ThreadPoolExecutor(jobs), False

    def submit(self, function: Callable[[Any], Any], task: Any, /) -> Future[Any]:
        """The future of `function(task)`. Raises NotStartedError once a process has died."""
        if self._broken:
            raise NotStartedError
        return self._threads.submit(self._call, function, task)

    def close(self) -> None:
        """Work that is under way is abandoned."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for each in self._processes:
            each.process.terminate()
        for each in self._processes:
            each.process.join(_TIDY_UP_S)
            each.process.kill()
            each.process.join()
        self._threads.shutdown()
        for each in self._processes:
            each.pipe.close()

    def _call(self, function: Callable[[Any], Any], task: Any) -> Any:
        process = self._idle.get()
        try:
            if self._broken:
                raise NotStartedError
            result, error = process.call(function, task)
        except (EOFError, OSError) as lost:
            self._broken = True
            raise BrokenExecutor from lost
        finally:
            self._idle.put(process)
        if error:
            raise error
        return result


class _Process:
    def __init__(self) -> None:
        self.pipe, far_end = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=_serve, args=(far_end,), daemon=True)
        self._function: Callable[[Any], Any] | None = None
        with far_end:
            self.process.start()

    def call(self, function: Callable[[Any], Any], task: Any) -> tuple[Any, Exception | None]:
        """A function is sent once, as it may carry much more data than a task."""
        self.pipe.send((None if function is self._function else function, task))
        self._function = function
        reply: tuple[Any, Exception | None] = self.pipe.recv()
        return reply


def _serve(pipe: Connection) -> None:
    gc.freeze()  # looking over the parent's objects for garbage would copy every page that they lie in
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Leaving by an exception removes any half-written file.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    function: Any = None
    while True:
        new_function, task = pipe.recv()
        function = new_function or function
        try:
            pipe.send((function(task), None))
        except Exception as error:
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
            pipe.send((None, error))


def _end_with_parent() -> None:
    """An orphan would hold its locks for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
