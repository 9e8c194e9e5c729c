"""Runs tasks in this process, on local processes or on a Dask cluster, and outlives the death of a worker."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, contextmanager
from typing import Self, TypeVar

from scenery_build.errors import SceneryError, WorkerError
from scenery_build.runtime.processes import NotStartedError, ProcessPool
from scenery_build.runtime.progress import Advance

Task = TypeVar("Task")
Result = TypeVar("Result")
_TASKS_AHEAD = 3
_SCHEDULER_TIMEOUT_S = 20
_CTRL_C_DELAY_S = 0.2
_DIED = "a worker died, perhaps for want of memory. Try again with fewer --jobs."


def all_cores() -> int:
    """How many this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def results_in_order(
    function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int | None, advance: Advance | None = None
) -> Iterator[Result]:
    """On local processes. A task whose worker dies twice raises WorkerError."""
    early: dict[int, Result] = {}
    due = 0
    with Workers(min(jobs or all_cores(), len(tasks))) as workers:
        for done, (number, result) in enumerate(workers.numbered_results(function, tasks), 1):
            if isinstance(result, WorkerError):
                raise result
            if advance:
                advance(done, len(tasks))
            early[number] = result
            while due in early:
                yield early.pop(due)
                due += 1


class Workers:
    def __init__(
        self, jobs: int | None = None, scheduler: str | None = None, before_fork: Callable[[], None] = lambda: None
    ) -> None:
        """`before_fork` runs here just before local workers start, which then inherit what it has loaded."""
        self._jobs, self._scheduler, self._before_fork = jobs or all_cores(), scheduler, before_fork
        self._jobs_were_given = jobs is not None
        self._executor: Executor | ProcessPool | None = None
        self._resources = ExitStack()
        self._slots: Callable[[], int] = lambda: self._jobs

    @property
    def is_private(self) -> bool:
        """Whether what is sent to the workers stays on this machine, or is encrypted."""
        return not self._scheduler or self._scheduler.lower().startswith("tls://")

    def use_at_most(self, jobs: int) -> None:
        """Unless a number was asked for, or the workers have started."""
        if not (self._jobs_were_given or self._executor):
            self._jobs = max(1, min(jobs, all_cores()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with _ctrl_c_held():
            self._executor = None
            self._resources.close()

    def run(
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[Task, Result | WorkerError]]:
        """Each task with its result, as they finish. A task whose worker dies twice gets a WorkerError for a result."""
        return ((tasks[number], result) for number, result in self.numbered_results(function, tasks))

    def numbered_results(
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result | WorkerError]]:
        """As `run`, but with each task's place among `tasks` instead of the task."""
        if not self._scheduler and (self._jobs == 1 or (len(tasks) < 2 and not self._executor)):
            yield from enumerate(map(function, tasks))
            return
        waiting, suspects = deque(range(len(tasks))), deque[int]()
        running: dict[Future[Result], int] = {}
        while waiting or suspects or running:
            # A task whose worker died is tried again alone, with all the memory to itself.
            alone, executor = bool(suspects) and not running, self._started()
            queue, room = (suspects, int(alone)) if suspects else (waiting, _TASKS_AHEAD * self._slots())
            with _ctrl_c_held():
                try:
                    while queue and len(running) < room:
                        future = executor.submit(function, tasks[queue[0]])
                        running[future] = queue.popleft()
                except NotStartedError:
                    if not running:
                        self.__exit__()
            for future in _first_finished(running):
                number = running.pop(future)
                if not self._died(future):
                    yield number, future.result()
                elif isinstance(future.exception(), NotStartedError):
                    waiting.appendleft(number)
                elif alone or self._scheduler:
                    yield number, WorkerError(_DIED)
                else:
                    suspects.append(number)

    def _died(self, future: Future[Result]) -> bool:
        """Dask has tried a task on four workers before it reports one, and cancels all when its scheduler is lost."""
        if future.cancelled():
            raise WorkerError(f"the Dask scheduler at {self._scheduler} was lost. Run this again to finish the work.")
        error = future.exception()
        return isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"

    def _started(self) -> Executor | ProcessPool:
        if self._executor is None:
            self._executor = self._cluster(self._scheduler) if self._scheduler else self._pool()
        return self._executor

    def _pool(self) -> ProcessPool:
        self._before_fork()
        with _ctrl_c_held():
            pool = ProcessPool(self._jobs)
            self._resources.callback(pool.close)
        return pool

    def _cluster(self, address: str) -> Executor:
        try:
            from distributed import Client
        except ImportError as error:
            raise SceneryError("--scheduler needs Dask: install scenery-build with its [dask] extra.") from error
        try:
            client = self._resources.enter_context(Client(address, timeout=_SCHEDULER_TIMEOUT_S, set_as_default=False))
        except (OSError, ValueError) as error:
            raise SceneryError(f"no Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
        self._slots = lambda: max(self._jobs, sum(client.nthreads().values()))
        executor: Executor = client.get_executor(pure=False)
        return executor


def _first_finished(running: Collection[Future[Result]]) -> set[Future[Result]]:
    finished: set[Future[Result]] = set()
    while running and not finished:
        with _ctrl_c_held():
            finished = wait(running, _CTRL_C_DELAY_S, FIRST_COMPLETED).done
    return finished


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Puts Ctrl-C off to the end of the block. Amid a fork or a wait on futures, it leaves an orphan or a held lock."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)
