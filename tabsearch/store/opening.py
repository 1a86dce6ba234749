"""Opens the stores that the settings name. Only their own libraries are imported."""

from collections.abc import Iterator
from contextlib import contextmanager

from tabsearch.errors import StoreError
from tabsearch.extras import how_to_install
from tabsearch.settings import Settings
from tabsearch.store.protocols import Catalog, Vectors


@contextmanager
def cluster_libraries() -> Iterator[None]:
    """Around an import of code that needs them."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise StoreError(
            f"Servers need the `cluster` extra: {how_to_install('cluster')}"
        ) from error


def open_catalog(settings: Settings, create: bool) -> Catalog:
    if settings.is_on_servers:
        with cluster_libraries():
            from tabsearch.store.servers.catalog import ServerCatalog
        return ServerCatalog(settings, create)
    from tabsearch.store.embedded.catalog import EmbeddedCatalog

    return EmbeddedCatalog(settings.index, create)


def open_vectors(settings: Settings, generation: str) -> Vectors:
    if settings.is_on_servers:
        with cluster_libraries():
            from tabsearch.store.servers.vectors import ServerVectors
        return ServerVectors(settings, generation)
    from tabsearch.store.embedded.vectors import EdgeVectors

    return EdgeVectors(settings.index / "vectors" / generation)
