"""Work on local processes that inherit what cannot be sent to them, such as a library's large index."""

import functools
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from scenery_build.runtime.workers import Result, Task, results_in_order

_INHERITED: dict[int, Callable[[Any], Any]] = {}


def results_of_forks(function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int) -> Iterator[Result]:
    """As `results_in_order`, but `function` is not pickled. Where processes are not forked, this one does it all."""
    _INHERITED[id(function)] = function
    try:
        can_fork = multiprocessing.get_start_method() == "fork"
        yield from results_in_order(functools.partial(_call, id(function)), tasks, jobs if can_fork else 1)
    finally:
        del _INHERITED[id(function)]


def _call(number: int, task: object) -> Any:
    return _INHERITED[number](task)
