"""Which reader takes which file. A format is a module here with `read(part) -> list[Table]`."""

from importlib import import_module
from pathlib import PurePosixPath

from tabsearch.errors import UnreadableError, UnsupportedError
from tabsearch.indexer.readers.part import Part
from tabsearch.table import Table

# Module: (the format's name in messages, its suffixes). A module is imported on first use.
FORMATS = {
    "html": ("HTML", ".html .htm .xhtml"),
    "jsonl": ("JSON Lines", ".jsonl .ndjson"),
}
_MODULES = {suffix: module for module, (_, names) in FORMATS.items() for suffix in names.split()}


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def format_of(name: str) -> str | None:
    return _MODULES.get(suffix_of(name))


def unsupported(name: str) -> UnsupportedError:
    suffix = suffix_of(name)
    kind = f"{suffix} files" if suffix else "files without an extension"
    return UnsupportedError(f"{kind} are not supported")


def read_part(part: Part) -> list[Table]:
    """The tables of one document, in document order. Raises only `UnreadableError`."""
    module = format_of(part.name)
    if module is None:
        raise unsupported(part.name)
    if not part.data or part.data.isspace():
        raise UnreadableError("the file is empty")
    try:
        tables: list[Table] = import_module(f"{__package__}.{module}").read(part)
    except UnreadableError:
        raise
    except MemoryError as error:
        raise UnreadableError("too large for the memory that is free") from error
    except Exception as error:  # Format libraries raise anything at all on a damaged file.
        cause = f"damaged or cut short: not valid {FORMATS[module][0]} ({str(error)[:200]})"
        raise UnreadableError(cause) from error
    for table in tables:
        table.context.member = part.member
    return tables
