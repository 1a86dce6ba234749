"""Brings an index's files into the system's cache."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_MOST_BYTES = 4_000_000_000


def preload(folder: Path) -> None:
    """A query touches a thousand scattered pages, and takes twice as long if they are on disk.

    A child process reads them, since closing the SQLite file would drop this one's locks on it.
    """
    subprocess.run([sys.executable, "-P", __file__, folder], check=True)


def _read(folder: Path) -> None:
    buffer, done = bytearray(1 << 20), 0
    for pattern in ("words/*", "vectors/*/*/segments/**/*", "*.sqlite"):
        # A writer may delete a file or a folder at any time.
        with suppress(OSError):
            for file in filter(Path.is_file, folder.glob(pattern)):
                with file.open("rb", buffering=0) as stream:
                    while done < _MOST_BYTES and (size := stream.readinto(buffer)):
                        done += size


if __name__ == "__main__":
    _read(Path(sys.argv[1]))
