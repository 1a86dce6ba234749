"""Runs a target on changed inputs, and tells our faults from the refusal of a damaged file."""

import re
import signal
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from tabsearch.errors import TabsearchError

HANG_SECONDS = 10
_POOL_SIZE = 200
_LARGEST_KEPT = 20_000
# The readers turn any exception into "damaged". That is true only of those that a format's library
# raises, and of text that should have been a number.
_FORMAT_LIBRARY = re.compile(
    r"/(?:xlrd|pypdfium2|zipfile|tarfile|gzip|lzma|bz2|json|_compression)\b"
)
_DAMAGE = re.compile(
    r"XMLSyntaxError|RecursionError|EOFError|Unicode(?:Decode)?Error"
    r"|ValueError: (?:invalid literal for int|could not convert string|Exceeds the limit|it has no)"
)


class Hang(BaseException):
    """No `except Exception` catches it."""


def cases(target, seed, more_seeds=()) -> Iterator[tuple[str, bytes]]:
    """Endless inputs. Send True for one that was accepted, and later ones may build on it."""
    random, seeds, pool = Random(seed), [*target.seeds(), *more_seeds], []
    weights = [1 / max(len(data), 5000) for _, data in seeds]
    while True:
        is_fresh = not pool or random.random() < 0.4
        name, data = random.choices(seeds, weights)[0] if is_fresh else random.choice(pool)
        for _ in range(random.choice([1, 1, 2, 4])):
            data = target.mutate(random, data)
        if (yield name, data) and len(data) < _LARGEST_KEPT:
            pool = [*pool[-_POOL_SIZE:], (name, data)]


def attempt(target, name, data):
    """Whether the input was accepted, and the fault that it brought out, if any."""
    try:
        with _cpu_limit(HANG_SECONDS):
            target.check(name, data)
    except TabsearchError as error:
        return False, _hidden_fault(error)
    except (Exception, Hang) as error:
        return False, error
    return True, None


def _hidden_fault(error):
    while isinstance(error, TabsearchError):
        error = error.__cause__
    if error is None or isinstance(error, MemoryError):
        return error
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    by_library = any(_FORMAT_LIBRARY.search(file) for file in files if "/tabsearch/" not in file)
    return None if by_library or _DAMAGE.match(f"{type(error).__name__}: {error}") else error


@contextmanager
def _cpu_limit(seconds):
    def interrupt(*_):
        raise Hang(f"over {seconds} s of CPU")

    before = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def place_of(fault):
    """Faults of one type in one function count as one finding."""
    frames = traceback.extract_tb(fault.__traceback__)
    frame = [frames[-1], *(frame for frame in frames if "/tabsearch/" in frame.filename)][-1]
    return f"{type(fault).__name__}-{Path(frame.filename).stem}-{frame.name.strip('<>')}"


def fuzz(target, seed, folder, seconds=float("inf"), count=float("inf"), more_seeds=()):
    """Saves each finding's input and traceback. Returns cases run, cases accepted and findings."""
    inputs, findings = cases(target, seed, more_seeds), set()
    done, accepted, was_accepted = 0, 0, None
    running = folder / "running"  # It stays behind if the process dies.
    deadline = time.process_time() + seconds
    while done < count and time.process_time() < deadline:
        name, data = inputs.send(was_accepted)
        running.write_bytes(data)
        was_accepted, fault = attempt(target, name, data)
        done, accepted = done + 1, accepted + was_accepted
        if fault and (place := place_of(fault)) not in findings:
            findings.add(place)
            (folder / f"{place}-{name}").write_bytes(data)
            (folder / f"{place}.log").write_text(
                "".join(traceback.format_exception(fault)), errors="replace"
            )
    running.unlink()
    return done, accepted, sorted(findings)
