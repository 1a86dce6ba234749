"""From a file on disk to its parts, through compression, archives and JSON Lines."""

import io
import json
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from importlib import import_module
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.formats import (
    ARCHIVES,
    COMPRESSIONS,
    format_of,
    is_supported,
    suffix_of,
)
from tabsearch.indexer.readers.part import Part
from tabsearch.indexer.readers.signatures import PROTECTED

Stream = Any  # A binary file with `peek`, for which typing has no name.

_DAMAGE = (
    *(EOFError, ValueError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile),
    *(OverflowError, MemoryError),  # tarfile sets aside whatever size a header claims.
)
# What a line and a member count at least, so that millions of tiny ones pass the limit too.
_LEAST_LINE, _LEAST_MEMBER = 1024, 8192


def unpack(path: Path, size: int) -> Iterator[Part]:
    try:
        with path.open("rb") as stream:
            parts = _Unpacker(size).split(stream, path.name, member="", depth=0)
            if (first := next(parts, None)) is None:
                raise UnreadableError("it holds no record, and no file of a supported kind")
            yield first
            yield from parts
    except NotImplementedError as error:
        raise UnreadableError(f"packed in a way that is not supported ({error})") from error
    except (OSError, *_DAMAGE) as error:
        if getattr(error, "errno", None):  # The system's error, not the file's.
            raise
        raise UnreadableError(f"damaged, cut short or wrongly named ({error})") from error


class _Unpacker:
    def __init__(self, packed_size: int) -> None:
        self._limit = limits.MAX_UNPACKED_BYTES + limits.MAX_UNPACKING_RATIO * packed_size
        self._unpacked = 0

    def split(self, stream: Stream, name: str, member: str, depth: int) -> Iterator[Part]:
        suffix = suffix_of(name)
        if suffix in COMPRESSIONS:
            with import_module(COMPRESSIONS[suffix]).open(stream) as plain:
                yield from self.split(plain, PurePosixPath(name).stem, member, depth)
        elif suffix in ARCHIVES:
            limits.require_within(depth + 1, limits.MAX_ARCHIVE_NESTING, "nested archives")
            members = self._zip_members if suffix == ".zip" else self._tar_members
            for path, inner in members(stream):
                inside = PurePosixPath(member, path.encode(errors="replace").decode().lstrip("/"))
                yield from self.split(inner, inside.name, str(inside), depth + 1)
        elif format_of(name) == "jsonl":
            yield from self._records(stream, name, member)
        else:
            # One byte too many makes `read_part` refuse this member, and not the whole archive.
            data = _read_at_most(stream, limits.MAX_DOCUMENT_BYTES + 1)
            self._charge(len(data))
            yield Part(name, data, member)

    def _charge(self, size: int, least: int = _LEAST_MEMBER) -> None:
        self._unpacked += max(size, least)
        limits.require_size(self._unpacked, self._limit, "what a file of this size unpacks to")

    def _records(self, stream: Stream, name: str, member: str) -> Iterator[Part]:
        encoding = json.detect_encoding(stream.peek(4)[:4])
        with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as lines:
            for line in count(1):
                if not (record := lines.readline(limits.MAX_DOCUMENT_BYTES + 1)):
                    return
                limits.require_size(len(record), limits.MAX_DOCUMENT_BYTES, "one line")
                self._charge(len(record), _LEAST_LINE)
                if not record.isspace():
                    yield Part(name, record.encode(errors="surrogateescape"), member, line)

    def _zip_members(self, stream: Stream) -> Iterator[tuple[str, Stream]]:
        with zipfile.ZipFile(stream) as archive:
            for entry in archive.infolist():
                if _is_wanted(entry.filename) and not entry.is_dir():
                    if entry.flag_bits & 1:
                        raise UnreadableError(PROTECTED)
                    with archive.open(entry) as inner:
                        yield entry.filename, inner

    def _tar_members(self, stream: Stream) -> Iterator[tuple[str, Stream]]:
        with tarfile.open(fileobj=stream, mode="r:*") as archive:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # Else it keeps them all.
                if entry.isfile() and _is_wanted(entry.name):
                    yield entry.name, archive.extractfile(entry)
                else:
                    self._charge(entry.size)  # Passing over it means unpacking it.
            if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE:
                raise EOFError("it has no end marker")  # tarfile takes a cut header for the end.


def _read_at_most(stream: Stream, size: int) -> bytes:
    """In pieces, since `read(size)` sets all of `size` aside first."""
    data = io.BytesIO()
    while piece := stream.read(min(size - data.tell(), limits.MB)):
        data.write(piece)
    return data.getvalue()


def _is_wanted(member: str) -> bool:
    """Leaves out the side files of macOS and the lock files of Office."""
    return is_supported(member) and not PurePosixPath(member).name.startswith(("._", "~$"))
