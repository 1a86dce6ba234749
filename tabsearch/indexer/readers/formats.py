"""Which reader takes which file. A format is a module here with `read(part) -> list[Table]`."""

from importlib import import_module
from pathlib import PurePosixPath

from tabsearch.errors import UnreadableError, UnsupportedError
from tabsearch.indexer.readers import limits
from tabsearch.indexer.readers.display import collapse
from tabsearch.indexer.readers.part import Part
from tabsearch.indexer.readers.signatures import require_content_fits_name
from tabsearch.table import Table

# Module: (the format's name in messages, its suffixes with the usual one first).
FORMATS = {
    "html": ("HTML", ".html .htm .xhtml"),
    "jats": ("XML", ".xml .nxml"),
    "markdown": ("Markdown", ".md .markdown"),
    "docx": ("DOCX", ".docx .docm"),
    "pdf": ("PDF", ".pdf"),
    "csv": ("CSV", ".csv .tsv .tab .psv"),
    "xlsx": ("XLSX", ".xlsx .xlsm"),
    "xls": ("XLS", ".xls"),
    "ods": ("ODS", ".ods"),
    "json": ("JSON", ".json"),
    "jsonl": ("JSON", ".jsonl .ndjson"),
}
_MODULES = {suffix: module for module, (_, names) in FORMATS.items() for suffix in names.split()}

EMPTY = "the file is empty"
_BLANK_BYTES = b" \t\r\n\x00\xef\xbb\xbf\xff\xfe"  # With byte-order marks.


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
    kind, suffixes = FORMATS[module]
    limits.require_size(len(part.data), limits.MAX_DOCUMENT_BYTES, "one document")
    if not part.data.lstrip(_BLANK_BYTES):
        raise UnreadableError(EMPTY)
    require_content_fits_name(part.data, suffixes.split()[0])
    try:
        tables: list[Table] = import_module(f"{__package__}.{module}").read(part)
    except UnreadableError:
        raise
    except RecursionError as error:
        raise UnreadableError("its elements are nested too deeply") from error
    except MemoryError as error:
        raise UnreadableError("too large for the memory that is free") from error
    except Exception as error:  # Format libraries raise anything at all on a damaged file.
        detail = collapse(str(error))[:200] or type(error).__name__
        raise UnreadableError(f"damaged or cut short: not valid {kind} ({detail})") from error
    for table in tables:
        table.context.member = part.member
    return tables
