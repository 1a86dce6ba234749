"""Finds a query's terms in the sketches of many candidates at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tabsearch.indexer.sketches import EVERY, SKETCH, Zone, term_hashes
from tabsearch.store.protocols import Catalog
from tabsearch.store.records import WordField

_SIEVE = 0xFFFF


def rarities(catalog: Catalog, field: WordField, terms: Sequence[str]) -> np.ndarray:
    """BM25's inverse document frequency. A term that no document has counts as if one did."""
    total, *counts = catalog.frequencies(field, [EVERY, *terms])
    found = np.maximum(counts, 1)
    return np.log1p((np.maximum(total, found) - found + 0.5) / (found + 0.5))


class Matches:
    """Parallel arrays, with an item for each place where a candidate has one of the terms."""

    def __init__(self, sketches: Sequence[bytes], terms: Sequence[str]) -> None:
        """The terms must be distinct."""
        self.shape = (len(sketches), len(terms))
        self.places = np.frombuffer(b"".join(sketches), SKETCH)
        self.lengths = np.array([len(sketch) // SKETCH.itemsize for sketch in sketches], int)
        self.owners = np.repeat(np.arange(len(sketches)), self.lengths)
        self.position, self.term = _locate(self.places["term"], term_hashes(terms))
        self.candidate = self.owners[self.position]
        found = self.places[self.position]
        self.zone, self.row, self.col = (found[name].astype(int) for name in ("zone", "row", "col"))

    @cached_property
    def counts(self) -> np.ndarray:  # (candidates, terms, zones)
        slots = (self.candidate * self.shape[1] + self.term) * len(Zone) + self.zone
        shape = (*self.shape, len(Zone))
        return np.bincount(slots, minlength=int(np.prod(shape))).reshape(shape).astype(np.float32)

    @cached_property
    def zone_lengths(self) -> np.ndarray:  # (candidates, zones)
        slots = self.owners * len(Zone) + self.places["zone"]
        return np.bincount(slots, minlength=self.shape[0] * len(Zone)).reshape(-1, len(Zone))

    def has(self, *zones: Zone) -> np.ndarray:  # (candidates, terms)
        return self.counts[:, :, zones].sum(axis=2) > 0

    def best(self, strengths: np.ndarray) -> np.ndarray:  # (candidates, terms)
        """Of a strength for each match, the greatest for each candidate and term."""
        result = np.zeros(self.shape)
        np.maximum.at(result, (self.candidate, self.term), strengths)
        return result


def _locate(haystack: np.ndarray, needles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the haystack holds a needle, and which. A sieve spares most of the binary searches."""
    sieve = np.zeros(_SIEVE + 1, bool)
    sieve[needles & _SIEVE] = True
    maybe = np.flatnonzero(sieve[haystack & _SIEVE])
    order = np.argsort(needles)
    nearest = order[np.searchsorted(needles[order], haystack[maybe]).clip(max=len(needles) - 1)]
    is_match = needles[nearest] == haystack[maybe]
    return maybe[is_match], nearest[is_match]
