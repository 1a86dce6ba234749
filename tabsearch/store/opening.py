"""Opens the stores that the settings name."""

from tabsearch.settings import Settings
from tabsearch.store.protocols import Catalog, Vectors


def open_catalog(settings: Settings, create: bool) -> Catalog:
    from tabsearch.store.embedded.catalog import EmbeddedCatalog

    return EmbeddedCatalog(settings.index, create)


def open_vectors(settings: Settings, generation: str) -> Vectors:
    from tabsearch.store.embedded.vectors import EdgeVectors

    return EdgeVectors(settings.index / "vectors" / generation)
