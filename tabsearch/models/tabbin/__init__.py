"""TabBiN: a transformer for tables with bi-dimensional hierarchical metadata and nesting."""

from tabsearch.models.tabbin.config import DEFAULT_MODEL, fingerprint
from tabsearch.models.tabbin.encoder import Encoder, TableVectors
from tabsearch.models.tabbin.untrained import untrained_model

__all__ = ["DEFAULT_MODEL", "Encoder", "TableVectors", "fingerprint", "untrained_model"]
