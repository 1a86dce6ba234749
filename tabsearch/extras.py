"""Optional dependencies."""

from importlib.util import find_spec

from tabsearch.errors import TabsearchError


def require(extra: str, *modules: str) -> None:
    """Says which extra to install, before any work is done. It imports nothing."""
    if missing := [name for name in modules if find_spec(name) is None]:
        raise TabsearchError(f"This needs {', '.join(missing)}: {how_to_install(extra)}")


def how_to_install(extra: str) -> str:
    return f'run `pip install ".[{extra}]"` in your clone of tabsearch'
