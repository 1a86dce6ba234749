"""Tables as data: no I/O and no models."""

from tabsearch.table.grid import Cell, Grid, Markup
from tabsearch.table.headers import Coordinates, Heading
from tabsearch.table.table import Context, Table

__all__ = ["Cell", "Context", "Coordinates", "Grid", "Heading", "Markup", "Table"]
