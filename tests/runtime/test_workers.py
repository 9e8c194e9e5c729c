import itertools
import multiprocessing
import os
import signal
import sys
import threading
import time

import pytest

from scenery_build.errors import InputError, WorkerError
from scenery_build.runtime.files import replacing
from scenery_build.runtime.workers import Workers, results_in_order


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def halve_unless_fatal(task):
    number, marker = task
    if number == 5 and not marker.exists():
        marker.touch()
        die()
    return die() if number == 3 else number / 2


def test_a_dead_worker_fails_only_the_task_that_kills_it_again(tmp_path):
    with Workers(2) as workers:
        results = dict(workers.numbered_results(halve_unless_fatal, [(n, tmp_path / "died") for n in range(12)]))
    assert isinstance(results.pop(3), WorkerError)
    assert results == {number: number / 2 for number in range(12) if number != 3}


def die_while_answering(number):
    if number == 1:
        # A long result is written after its length, so the parent is left waiting for the rest.
        sys.setprofile(lambda _, event, called: event == "c_return" and called is os.write and die())
    return bytes(1_000_000)


def test_a_worker_that_dies_halfway_through_its_answer_is_noticed():
    with Workers(2) as workers:
        kinds = {task: type(result) for task, result in workers.run(die_while_answering, range(4))}
    assert kinds == {0: bytes, 1: WorkerError, 2: bytes, 3: bytes}


def lines_run(ctrl_c_at=None):
    lines, pid = itertools.count(), os.getpid()

    def trace(*_):
        if os.getpid() == pid and next(lines) == ctrl_c_at:
            signal.raise_signal(signal.SIGINT)
        return trace

    with Workers(2) as workers:
        sys.settrace(trace)
        try:
            list(workers.run(abs, range(3)))
        finally:
            sys.settrace(None)
    return next(lines)


# Python itself drops an interrupt that falls in a finaliser, with this warning.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ctrl_c_at_any_line_leaves_no_process_or_thread():
    processes, threads, stopped = set(multiprocessing.active_children()), set(threading.enumerate()), 0
    total = min(lines_run(), lines_run())
    for line in range(0, total, total // 40):
        try:
            lines_run(ctrl_c_at=line)
        except KeyboardInterrupt:
            stopped += 1
        assert set(multiprocessing.active_children()) <= processes
        assert set(threading.enumerate()) <= threads
    assert stopped > 10


def write_for_ever(path):
    if path.name == "endless":
        with replacing(path) as partial:
            partial.touch()
            time.sleep(3600)
    while not any(path.parent.iterdir()):
        time.sleep(0.01)
    raise InputError("stop here")


def test_an_error_stops_the_other_workers_and_leaves_no_partial_file(tmp_path):
    with pytest.raises(InputError, match="stop here"):
        list(results_in_order(write_for_ever, [tmp_path / "endless", tmp_path / "failing"], 2))
    assert not list(tmp_path.iterdir())


def first_is_slowest(number):
    time.sleep(0 if number else 0.2)
    return -number


def test_results_in_order():
    assert list(results_in_order(first_is_slowest, range(20), 2)) == [-number for number in range(20)]


def process_id(_):
    return os.getpid()


@pytest.mark.parametrize(("jobs", "stays_here"), [(None, True), (2, False)])
def test_a_small_job_starts_no_worker_unless_some_were_asked_for(jobs, stays_here):
    with Workers(jobs) as workers:
        workers.use_at_most(0)
        assert {pid == os.getpid() for _, pid in workers.run(process_id, range(4))} == {stays_here}
