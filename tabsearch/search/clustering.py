"""Groups all the tables, columns or entities of an index."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import orjson

from tabsearch.errors import UsageError
from tabsearch.indexer.stores import View
from tabsearch.search.blocking import nearest_neighbours
from tabsearch.search.example import Example
from tabsearch.search.query import column_label
from tabsearch.search.searcher import mean_direction
from tabsearch.store.chunking import chunks
from tabsearch.store.records import COLLECTIONS, Collection, Entry, split_key
from tabsearch.table import Table
from tabsearch.table.words import terms

_THRESHOLD = 0.5
_ROUNDS = 8
_LABEL_WORDS = 4
_WORD = re.compile(r"[^\W\d_]{3,}")


@dataclass(slots=True)
class Member:
    id: str
    source: str
    caption: str
    column: int | None = None
    text: str | None = None  # A column's header, or an entity.


@dataclass(slots=True)
class Cluster:
    label: str
    members: list[Member]  # The most typical first.


def find_clusters(
    view: View, of: Collection, like: Sequence[Table | str], threshold: float | None
) -> list[Cluster]:
    if of not in COLLECTIONS or (like and of != "tables"):
        raise UsageError("Cluster tables, columns or entities. Examples seed tables only.")
    clustering = _Clustering(view, _THRESHOLD if threshold is None else threshold)
    if like:
        return [clustering.around([Example.of(view, table) for table in like])]
    return clustering.clusters(of)


class _Head(NamedTuple):
    entry: Entry
    caption: str
    headers: list[str]


class _Clustering:
    """Two things are linked if each is among the other's nearest and reaches the threshold."""

    def __init__(self, view: View, threshold: float) -> None:
        self._view, self._threshold = view, threshold
        live = [source.live.id for source in view.catalog.sources() if source.live]
        self._heads = {entry.key: self._head(entry) for entry in view.catalog.scan(live)}

    def clusters(self, of: Collection) -> list[Cluster]:
        """The largest first. What is like nothing else is left out."""
        found = {"tables": self._tables, "columns": self._columns, "entities": self._entities}[of]()
        return sorted((c for c in found if len(c.members) > 1), key=lambda c: -len(c.members))

    def around(self, examples: Sequence[Example]) -> Cluster:
        """The tables that reach the threshold with the centroid of some examples."""
        centroid = mean_direction([example.vector for example in examples])
        cosines = self._view.vectors.search("tables", centroid, max(len(self._heads), 1))
        keys = [
            k for k, cosine in cosines.items() if cosine >= self._threshold and k in self._heads
        ]
        return self._table_clusters([keys])[0]

    def _tables(self) -> list[Cluster]:
        return self._table_clusters(self._groups("tables", self._heads))

    def _table_clusters(self, groups: list[list[str]]) -> list[Cluster]:
        words = {
            key: list(dict.fromkeys(_WORD.findall(" ".join([head.caption, *head.headers]).lower())))
            for key, head in self._heads.items()
        }
        everywhere = Counter(word for found in words.values() for word in found)
        return [
            Cluster(
                _telling_words([words[key] for key in keys], everywhere, len(words)),
                [self._member(key) for key in keys],
            )
            for keys in groups
        ]

    def _columns(self) -> list[Cluster]:
        return [
            Cluster(
                self._commonest_header(keys),
                [self._member(*split_key(key), self._header(key)) for key in keys],
            )
            for keys in self._groups("columns", self._column_keys())
        ]

    def _entities(self) -> list[Cluster]:
        """An entity is described by its columns, so it joins the cluster that has most of them."""
        names: dict[str, list[tuple[str, int]]] = {}
        for keys in chunks(self._column_keys()):
            names |= {k: orjson.loads(body) for k, body in self._view.catalog.bodies(keys).items()}
        groups = self._groups("columns", [key for key in names if names[key]])
        places: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        for number, keys in enumerate(groups):
            for key in keys:
                for text, _ in names[key]:
                    places[text.casefold()].append((number, key, text))
        clusters = [Cluster(self._commonest_header(keys), []) for keys in groups]
        for found in sorted(places.values(), key=len, reverse=True):
            votes = Counter(number for number, _, _ in found)
            number, key, text = max(found, key=lambda place: votes[place[0]])
            clusters[number].members.append(self._member(*split_key(key), text))
        return clusters

    def _groups(self, collection: Collection, wanted: Iterable[str]) -> list[list[str]]:
        keys: list[str] = []
        parts: list[np.ndarray] = []
        for some in chunks(sorted(wanted)):
            found = self._view.vectors.get(collection, some)
            keys.extend(sorted(found))
            parts.extend(found[key].astype(np.float16) for key in sorted(found))
        if not keys:
            return []
        groups = communities(*nearest_neighbours(np.stack(parts)), self._threshold)
        return [[keys[place] for place in group] for group in groups]

    def _head(self, entry: Entry) -> _Head:
        table = self._view.blocks(entry, entry.block_keys[:1])[0].table
        caption = (
            table.caption.removeprefix(table.context.label).lstrip(".: ") or table.context.title
        )
        return _Head(entry, caption, [column_label(table, col) for col in range(entry.width)])

    def _member(self, table: str, column: int | None = None, text: str | None = None) -> Member:
        entry, caption, _ = self._heads[table]
        return Member(entry.id, self._view.source_of(entry), caption, column, text)

    def _column_keys(self) -> list[str]:
        return [key for head in self._heads.values() for key in head.entry.column_keys]

    def _header(self, key: str) -> str:
        table, col = split_key(key)
        return self._heads[table].headers[col]

    def _commonest_header(self, keys: Sequence[str]) -> str:
        headers = Counter(filter(None, (self._header(key).rpartition(" › ")[2] for key in keys)))
        return ", ".join(header for header, _ in headers.most_common(2)) or "(no header)"


def communities(places: np.ndarray, cosines: np.ndarray, threshold: float) -> list[list[int]]:
    """Label propagation: each item takes the label that its links weigh most for, in turns."""
    near = [
        {place: cosine for place, cosine in zip(row, values, strict=True) if cosine >= threshold}
        for row, values in zip(places.tolist(), cosines.tolist(), strict=True)
    ]
    links = [{b: w for b, w in found.items() if a in near[b]} for a, found in enumerate(near)]
    labels = list(range(len(links)))
    order = sorted(labels, key=lambda item: -sum(links[item].values()))
    for _ in range(_ROUNDS):
        for item in order:
            votes: dict[int, float] = defaultdict(float)
            # An outlier is nobody's near neighbour, so it follows its own.
            for other, weight in (links[item] or near[item]).items():
                votes[labels[other]] += weight
            labels[item] = max(votes, key=votes.__getitem__, default=labels[item])
    groups = defaultdict(list)
    for item in order:
        groups[labels[item]].append(item)
    return list(groups.values())


def _telling_words(members: list[list[str]], everywhere: Counter[str], total: int) -> str:
    """The words that many members have and few other tables do. Ties stay in reading order."""
    counts = Counter(word for words in members for word in words)
    ranked = sorted(counts, key=lambda w: -counts[w] * math.log(total / everywhere[w]) ** 0.5)
    by_stem: dict[str, str] = {}
    for word in ranked:
        if len(by_stem) < _LABEL_WORDS and (stems := terms(word)):
            by_stem.setdefault(stems[0], word)
    return ", ".join(by_stem.values()) or "(no words)"
