"""Finds a table's titles, header rows, header columns, group labels and notes."""

from tabsearch.models.metadata.classifier import Classifier

__all__ = ["Classifier"]
