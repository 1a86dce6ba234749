"""From a file on disk to its parts, through compression, archives and JSON Lines."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.formats import format_of, suffix_of, unsupported
from tabsearch.indexer.readers.part import Part

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_ARCHIVES = {".zip", ".tar", ".tgz", ".txz", ".tbz2"}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


def is_supported(name: str) -> bool:
    """Whether a file of this name can be read, in any letter case."""
    if suffix_of(name) in _DECOMPRESSORS:
        name = PurePosixPath(name).stem
    return suffix_of(name) in _ARCHIVES or format_of(name) is not None


def split_file(path: Path) -> Iterator[Part]:
    """Streams a file's parts: itself, each supported member of an archive, or each record."""
    if not is_supported(path.name):
        raise unsupported(path.name)
    try:
        with path.open("rb") as stream:
            yield from _split(stream, path.name, member="", depth=0)
    except (OSError, *_DAMAGE) as error:
        system_cause = getattr(error, "strerror", None)
        raise UnreadableError(system_cause or f"damaged or cut short ({error})") from error


def _split(stream: IO[bytes], name: str, member: str, depth: int) -> Iterator[Part]:
    suffix = suffix_of(name)
    if suffix in _DECOMPRESSORS:
        with _DECOMPRESSORS[suffix](stream) as plain:
            yield from _split(plain, PurePosixPath(name).stem, member, depth)
    elif suffix in _ARCHIVES:
        limits.require_within(depth + 1, limits.MAX_ARCHIVE_NESTING, "archives inside each other")
        for path, inner in (_zip_members if suffix == ".zip" else _tar_members)(stream):
            inside = PurePosixPath(member, path.lstrip("/"))
            yield from _split(inner, inside.name, str(inside), depth + 1)
    elif format_of(name) == "jsonl":
        for line, record in enumerate(stream, 1):
            if not record.isspace():
                yield Part(name, record.removeprefix(BOM_UTF8), member, line)
    else:
        yield Part(name, stream.read(), member)


def _zip_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(stream) as archive:
        for entry in archive.infolist():
            if is_supported(entry.filename):
                with archive.open(entry) as inner:
                    yield entry.filename, inner


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|*") as archive:
        for entry in archive:
            if entry.isfile() and is_supported(entry.name):
                if inner := archive.extractfile(entry):
                    yield entry.name, inner
