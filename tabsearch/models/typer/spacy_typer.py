"""The `bio` extra: a spaCy or scispaCy model's entities, and scispaCy's abbreviation detector."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from tabsearch.errors import ModelError
from tabsearch.extras import how_to_install
from tabsearch.models.typer.rules import MAX_NAME_LENGTH, RuleTyper
from tabsearch.table import Table
from tabsearch.table.abbreviations import defining_texts
from tabsearch.table.cell_types import CellType
from tabsearch.table.quantity import Quantity

# Labels of spaCy's and scispaCy's models. A label that is a cell type's own name needs no entry.
_LABELS = {cell_type.name: cell_type for cell_type in CellType if cell_type > CellType.DATE} | {
    "PER": CellType.PERSON,
    "GPE": CellType.PLACE,
    "LOC": CellType.PLACE,
    "FAC": CellType.PLACE,
    "ORG": CellType.ORGANIZATION,
    "CANCER": CellType.DISEASE,
    "PATHOLOGICAL_FORMATION": CellType.DISEASE,
    "SIMPLE_CHEMICAL": CellType.CHEMICAL,
    "AMINO_ACID": CellType.CHEMICAL,
    "CHEBI": CellType.CHEMICAL,
    "GENE_OR_GENE_PRODUCT": CellType.IDENTIFIER,
    "GGP": CellType.IDENTIFIER,
}
_UNUSED_PIPES = ("parser", "tagger", "attribute_ruler", "lemmatizer")


class SpacyTyper:
    """Asks the model only about cells that the rules leave as text, since it errs on the others."""

    def __init__(self, rules: RuleTyper, model: str) -> None:
        try:
            import spacy
            from scispacy.abbreviation import AbbreviationDetector
        except ImportError as error:
            raise ModelError(
                f"A spaCy model needs the bio extra ({error}): {how_to_install('bio')}"
            ) from error
        try:
            self._nlp = spacy.load(model, exclude=_UNUSED_PIPES)
        except (OSError, ValueError, ImportError) as error:
            raise ModelError(f"Cannot load the spaCy model {model}: {error}") from error
        # The detector warns about its own empty matcher for each text with no abbreviation.
        warnings.filterwarnings("ignore", r"\[W036\]", module="scispacy")
        self._rules = rules
        self._detect = AbbreviationDetector(self._nlp)
        meta = self._nlp.meta
        self.name = f"{rules.name}+{meta['lang']}_{meta['name']}-{meta['version']}"

    def cell_types(
        self, texts: Sequence[str], quantities: Sequence[Quantity | None]
    ) -> list[CellType]:
        types = self._rules.cell_types(texts, quantities)
        unknown = {
            text
            for text, cell_type in zip(texts, types, strict=True)
            if cell_type == CellType.TEXT and 1 < len(text) <= MAX_NAME_LENGTH
        }
        found = {
            doc.text: _LABELS[entity.label_]
            for doc in self._nlp.pipe(sorted(unknown))
            for entity in doc.ents
            if entity.label_ in _LABELS and 2 * len(entity.text) >= len(doc.text)
        }
        return [rule or found.get(text, rule) for text, rule in zip(texts, types, strict=True)]

    def abbreviations(self, table: Table) -> dict[str, str]:
        detected = {
            short.text: short._.long_form.text
            for text in defining_texts(table)
            for short in self._detect(self._nlp.make_doc(text))._.abbreviations
        }
        return detected | self._rules.abbreviations(table)
