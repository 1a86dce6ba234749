"""The folder where the server keeps the documents that it was sent."""

import re
from pathlib import Path

from tabsearch.errors import UsageError
from tabsearch.indexer.files import printable
from tabsearch.indexer.readers import is_supported
from tabsearch.indexer.readers.formats import unsupported
from tabsearch.search.api import limits

# What some file system refuses or gives a meaning, and what the indexer takes for a hidden file.
_UNSAFE = re.compile(r'[/\\<>:"|?*\x00-\x1f]|^[.~]|^(?:con|prn|aux|nul|com\d|lpt\d)\.', re.I)


class Uploads:
    def __init__(self, index_folder: Path) -> None:
        self.folder = index_folder.expanduser().resolve() / "uploads"

    def source_for(self, name: str) -> str:
        """A name is refused, not mended, since two mended names could replace each other."""
        if _UNSAFE.search(name) or len(name.encode()) > limits.MAX_NAME_BYTES:
            raise UsageError(
                f"A document needs a plain file name of at most {limits.MAX_NAME_BYTES} bytes, "
                'without / \\ < > : " | ? * or control codes, that does not start with . or ~.'
            )
        if not is_supported(name):
            raise unsupported(name)
        return printable(self.folder / name)

    def file_of(self, source: str) -> Path | None:
        """None for a source that is not an upload, and so is the user's own file."""
        file = self.folder / Path(source).name
        return file if printable(file) == source else None
