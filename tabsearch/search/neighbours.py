"""Retrieval by example: dense and word candidates, smoothed over their neighbours."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from tabsearch.indexer.sketches import Sketch, Zone
from tabsearch.indexer.stores import View
from tabsearch.search.matches import Matches, rarities
from tabsearch.search.searcher import Features, mean_direction, visible
from tabsearch.store import records

POOL = 100  # This many of the nearest are reranked, whatever k is.
WORD_POOL = 30

_NEIGHBOURS = 6
_WIDENING = 2.0
_MAX_TERMS_IN_A_ZONE = 60


@dataclass(slots=True)
class Neighbourhood:
    pool: list[str]
    nearest: np.ndarray  # (pool, neighbours): each candidate's own, as places in the pool
    closeness: np.ndarray  # (pool, neighbours): their cosines
    features: Features
    rest: dict[str, float]  # Those beyond the pool, with their cosines.
    is_complete: bool


def explore(
    view: View,
    collection: records.Collection,
    vector: np.ndarray,
    by_words: Sequence[str],
    depth: int,
    among: Collection[str] | None,
    own: str | None,
) -> Neighbourhood:
    """Searches near the example, then near the example together with its nearest neighbours."""

    def others(keys: Collection[str]) -> list[str]:
        return [key for key in visible(view, keys) if key != own]

    def nearest(to: np.ndarray, limit: int) -> tuple[dict[str, float], bool]:
        found = view.vectors.search(collection, to, limit, among)
        keys = sorted(others(found), key=lambda key: (-found[key], key))
        return {key: found[key] for key in keys}, len(found) < limit

    first = list(nearest(vector, POOL // 2)[0])
    known = view.vectors.get(collection, first)
    widened = _widen(vector, [known[key] for key in first[:_NEIGHBOURS] if key in known])
    cosines, is_complete = nearest(widened, max(depth, 2 * POOL))
    wanted = {*first, *list(cosines)[:POOL], *others(by_words)}
    known |= view.vectors.get(collection, wanted - known.keys())
    pool = sorted(known)
    vectors = np.array([known[key] for key in pool], np.float32).reshape(len(pool), len(vector))
    between = vectors @ vectors.T
    np.fill_diagonal(between, 0)
    neighbours = np.argsort(-between, axis=1, kind="stable")[:, :_NEIGHBOURS]
    closeness = np.take_along_axis(between, neighbours, axis=1).clip(min=0)
    features = {
        "cosine": vectors @ vector,
        "widened": vectors @ widened,
        # A candidate in a crowd is near to everything, so its nearness says less.
        "crowding": closeness.sum(axis=1) / _NEIGHBOURS,
    }
    rest = {key: cosine for key, cosine in cosines.items() if key not in known}
    return Neighbourhood(pool, neighbours, closeness, features, rest, is_complete)


def _widen(vector: np.ndarray, neighbours: list[np.ndarray]) -> np.ndarray:
    pulls = [each * max(each @ vector, 0) * _WIDENING / _NEIGHBOURS for each in neighbours]
    return mean_direction([vector, *pulls])


def smooth(scores: np.ndarray, found: Neighbourhood, weight: float) -> np.ndarray:
    """Moves each score towards those of the candidate's own neighbours, if there are enough.

    In a small index the nearest are not near, and would drag a good hit down.
    """
    pull = found.closeness * weight / _NEIGHBOURS * min(len(found.pool) / POOL, 1)
    return (scores + (pull * scores[found.nearest]).sum(axis=1)) / (1 + pull.sum(axis=1))


class Profile:
    """An example's terms by zone, to compare with the same zones of candidates."""

    def __init__(
        self, view: View, field: records.WordField, sketch: Sketch, zones: Sequence[Zone]
    ) -> None:
        by_zone = {
            zone: [term for term in dict.fromkeys(sketch.in_zones(zone)) if not term[0].isdigit()][
                :_MAX_TERMS_IN_A_ZONE
            ]
            for zone in zones
        }
        self.terms = list(dict.fromkeys(term for terms in by_zone.values() for term in terms))
        rarity = rarities(view.catalog, field, self.terms)
        self._weights = {
            zone: rarity * np.isin(self.terms, terms) for zone, terms in by_zone.items()
        }
        self._lengths = np.bincount(sketch.places["zone"], minlength=len(Zone))

    def overlaps(self, sketches: Sequence[bytes]) -> Features:
        """For each zone, from 0 to 1: much of the example is found, and little else."""
        matches = Matches(sketches, self.terms)
        features = {}
        for zone, weights in self._weights.items():
            found = matches.has(zone) @ weights / max(weights.sum(), 1e-9)
            surplus = matches.zone_lengths[:, zone] / max(self._lengths[zone], 1)
            features[zone.name.lower()] = found / np.sqrt(surplus.clip(min=1))
        return features


def ordered(neighbourhood: Neighbourhood, scores: np.ndarray) -> dict[str, float]:
    """The pool by its scores, then the rest by their cosines, scaled to lie below the pool."""
    result = dict(zip(neighbourhood.pool, scores.tolist(), strict=True))
    if rest := neighbourhood.rest:
        drop = max(max(rest.values()) - min(result.values(), default=1), 0)
        result |= {key: cosine - drop for key, cosine in rest.items()}
    return result
