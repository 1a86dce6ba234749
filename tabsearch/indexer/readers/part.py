"""The unit of work and of failure."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Part:
    """One document. It is self-contained, since it travels to other processes and machines."""

    name: str  # The file name that picks the reader, without compression suffixes.
    data: bytes
    member: str = ""  # The path inside an archive.
    line: int | None = None  # Counted from 1, for one record of a .jsonl file.
