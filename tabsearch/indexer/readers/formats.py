"""Which reader takes which file. A format is a module here with `read(part) -> list[Table]`."""

from pathlib import PurePosixPath

from tabsearch.errors import UnsupportedError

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
COMPRESSIONS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2"}  # With the module that opens each.
ARCHIVES = {".zip", ".tar", ".tgz", ".txz", ".tbz2"}

_MODULES = {suffix: module for module, (_, names) in FORMATS.items() for suffix in names.split()}


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def format_of(name: str) -> str | None:
    return _MODULES.get(suffix_of(name))


def is_supported(name: str) -> bool:
    """Whether a file of this name can be read, in any letter case."""
    if suffix_of(name) in COMPRESSIONS:
        name = PurePosixPath(name).stem
    return suffix_of(name) in ARCHIVES or format_of(name) is not None


def unsupported(name: str) -> UnsupportedError:
    suffix = suffix_of(name)
    kind = f"{suffix} files" if suffix else "files without an extension"
    return UnsupportedError(f"{kind} are not supported")
