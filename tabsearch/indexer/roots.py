"""Gives each file a root and a path under it, and recognises a corpus that has moved."""

import hashlib
import logging
import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from tabsearch.indexer.files import printable
from tabsearch.store.records import Manifest, Source

logger = logging.getLogger(__name__)

_MOVE_SAMPLE = 50
_FILES_THAT_MAKE_A_COPY = 3


def file_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


class Roots:
    """Changes the manifest's roots in place."""

    def __init__(self, manifest: Manifest, sources: Iterable[Source]) -> None:
        self._manifest = manifest
        self._sources: dict[str, list[Source]] = {}
        for source in sources:
            self._sources.setdefault(source.root, []).append(source)
        manifest.roots = {name: manifest.roots[name] for name in self._sources}
        self._names = {folder: name for name, folder in manifest.roots.items()}

    def admit(self, path: Path) -> None:
        """Makes sure that some root holds a path that the user gave."""
        folder = path if os.path.isdir(path) else path.parent
        place = printable(folder)
        if place in self._names or self._is_part_of_a_root(place):
            return
        name = next((name for name in self._sources if self._has_moved(name, folder)), None)
        if name:
            old = self._manifest.roots[name]
            logger.info("%s holds the files of %s, and takes its place", place, old)
            del self._names[old], self._sources[name]
        else:
            name = self._free_name(printable(folder.name))
        self._manifest.roots[name] = place
        self._names[place] = name

    def name(self, file: Path) -> tuple[str, str]:
        """The innermost root that holds a file, and the file's path under it."""
        path = printable(file)
        folder = os.path.dirname(path)
        while folder not in self._names:
            folder = os.path.dirname(folder)
        return self._names[folder], path[len(folder) :].lstrip(os.sep).replace(os.sep, "/")

    def _is_part_of_a_root(self, place: str) -> bool:
        return any(
            is_under(self._manifest.locate(name, source.path), place)
            for name, sources in self._sources.items()
            if is_under(place, self._manifest.roots[name])
            for source in sources
        )

    def _has_moved(self, name: str, folder: Path) -> bool:
        """A copy counts only if it is whole, since then no table can be lost by following it.

        Two folders of different names that share a file or two are not copies.
        """
        sources = [source for source in self._sources[name] if source.live]
        sample = sources[:: len(sources) // _MOVE_SAMPLE + 1]
        if any(Path(self._manifest.locate(name, source.path)).exists() for source in sample):
            is_namesake = Path(self._manifest.roots[name]).name == folder.name
            is_telling = is_namesake or len(sources) >= _FILES_THAT_MAKE_A_COPY
            return is_telling and all(_holds(folder, source) for source in sources)
        return 2 * sum(_holds(folder, source) for source in sample) >= len(sample) > 0

    def _free_name(self, name: str) -> str:
        names = (f"{name}-{number}" if number > 1 else name for number in count(1))
        return next(name for name in names if name not in self._manifest.roots)


def _holds(folder: Path, source: Source) -> bool:
    file = folder / source.path
    try:
        return bool(source.live and file.is_file() and file_digest(file) == source.live.digest)
    except OSError:
        return False
