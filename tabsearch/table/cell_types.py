"""The 14 types of a cell. Trained weights are indexed by these values, so they never change."""

from enum import IntEnum


class CellType(IntEnum):
    TEXT = 0  # Also an empty cell.
    NUMERIC = 1
    RANGE = 2  # A range or bound, or a value with its interval or spread.
    MEASUREMENT = 3  # A single value with a unit.
    DATE = 4
    IDENTIFIER = 5  # Genes, accession numbers and other codes.
    PERSON = 6  # Also a citation by author.
    PLACE = 7
    ORGANIZATION = 8
    DISEASE = 9  # Also symptoms and adverse events.
    DRUG = 10
    CHEMICAL = 11
    VACCINE = 12
    TREATMENT = 13
