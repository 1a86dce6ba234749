"""Runs the real command, and measures its time and memory."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from tabsearch.errors import TabsearchError

COMMAND = [sys.executable, "-m", "tabsearch"]

_MEGABYTE = 1_000_000
_SAMPLE_SECONDS = 1


class Figure(NamedTuple):
    name: str
    value: float
    unit: str


Figures = Iterator[Figure]


class Run(NamedTuple):
    seconds: float
    peak_bytes: int  # Sampled once a second, so a shorter run has none.


def run(*arguments: object) -> Run:
    """The whole process, from its start to its end."""
    command = [*COMMAND, *map(str, arguments)]
    started, peak, message = time.perf_counter(), 0, None
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        while message is None:
            try:
                _, message = child.communicate(timeout=_SAMPLE_SECONDS)
            except subprocess.TimeoutExpired:
                peak = max(peak, _memory(child.pid))
    if child.returncode:
        raise TabsearchError(f"`tabsearch {arguments[0]}` failed: {message.decode().strip()}")
    return Run(time.perf_counter() - started, peak)


def peak_memory(name: str, peak_bytes: int) -> Figures:
    if peak_bytes:
        yield Figure(f"{name}, peak memory", peak_bytes / _MEGABYTE, "MB")


def timed(name: str, *arguments: object, repeats: int = 1) -> Figure:
    return Figure(name, median(run(*arguments).seconds for _ in range(repeats)), "s")


def _memory(pid: int) -> int:
    """Of a process and its children, with mapped files. Linux counts a shared page once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total


def disk_bytes(folder: Path) -> int:
    """The space taken, which for a sparse file is less than its size."""
    statuses = (file.stat() for file in folder.rglob("*"))
    return sum(getattr(each, "st_blocks", each.st_size // 512) * 512 for each in statuses)
