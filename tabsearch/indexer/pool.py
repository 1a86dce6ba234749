"""Runs jobs on this machine's cores."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from typing import TypeVar

from tabsearch.tuning import tune_this_process

Job = TypeVar("Job")
Result = TypeVar("Result")

# Starting processes and loading their models costs more than this many jobs do.
_JOBS_DONE_IN_PROCESS = 2
_MAX_DEFAULT_WORKERS = 8  # The one process that writes cannot keep up with more.


def run_jobs(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int | None
) -> Iterator[tuple[Job, Result | Exception]]:
    """Each job with its result or its exception, in order, reading only a few jobs ahead."""
    from loky import cpu_count

    workers = workers or min(cpu_count(), _MAX_DEFAULT_WORKERS)
    jobs = iter(jobs)
    first = list(islice(jobs, _JOBS_DONE_IN_PROCESS + 1))
    if workers == 1 or len(first) <= _JOBS_DONE_IN_PROCESS:
        return ((job, _attempt(work, job)) for job in chain(first, jobs))
    return _run_in_processes(work, chain(first, jobs), workers)


def run_alone(work: Callable[[Job], Result], job: Job) -> Result | Exception:
    """In a process of its own, where a crash harms nothing else."""
    ((_, result),) = _run_in_processes(work, iter([job]), 1)
    return result


def _attempt(work: Callable[[Job], Result], job: Job) -> Result | Exception:
    try:
        return work(job)
    except Exception as error:
        return error


def _run_in_processes(
    work: Callable[[Job], Result], jobs: Iterator[Job], workers: int
) -> Iterator[tuple[Job, Result | Exception]]:
    from loky import BrokenProcessPool, ProcessPoolExecutor

    def start() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(workers, initializer=_become_a_worker, initargs=(os.getpid(),))

    pool = start()

    def submit(job: Job) -> Future[Result]:
        nonlocal pool
        try:
            return pool.submit(work, job)
        except BrokenProcessPool:
            pool = start()
            return pool.submit(work, job)

    try:
        running = deque((job, submit(job)) for job in islice(jobs, 2 * workers))
        while running:
            job, future = running.popleft()
            result = _attempt(Future.result, future)
            running.extend((later, submit(later)) for later in islice(jobs, 1))
            yield job, result
    finally:
        pool.shutdown(kill_workers=True)


def _become_a_worker(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    tune_this_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
