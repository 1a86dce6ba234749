"""Long work runs in child processes, where it holds up no search and a crash harms nothing."""

import os
import signal
from collections.abc import Callable
from typing import TypeVar

import anyio.to_process

from tabsearch.errors import UnreadableError

Result = TypeVar("Result")


async def in_child(
    work: Callable[[], Result], lane: anyio.CapacityLimiter, seconds: float | None = None
) -> Result:
    """Each kind of work has its own `lane`. Time spent waiting for it does not count."""
    async with lane:
        try:
            with anyio.fail_after(seconds):
                return await anyio.to_process.run_sync(
                    _as_child, work, cancellable=True, limiter=anyio.CapacityLimiter(1)
                )
        except TimeoutError:
            raise UnreadableError(f"Reading it took over the limit of {seconds} s.") from None
        except anyio.BrokenWorkerProcess:
            raise UnreadableError("The process that was reading it crashed.") from None


def _as_child(work: Callable[[], Result]) -> Result:
    # These reach the whole process group. The server stops its children, and keeps their jobs.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    # Nothing reads the child's error pipe, so a talkative C library would fill it and hang.
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    return work()
