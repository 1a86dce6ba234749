"""How well each candidate's words and structure answer a text. A share is of the query's weight."""

from collections.abc import Sequence

import numpy as np

from tabsearch.indexer.sketches import NOWHERE, Zone
from tabsearch.search.matches import Matches
from tabsearch.search.searcher import Features

_TEXT_ZONES = (Zone.TITLE, Zone.CAPTION, Zone.HMD, Zone.VMD, Zone.CELL, Zone.NOTE)
# BM25F. Typical lengths are fixed, so that a score does not depend on what else is indexed.
_ZONE_WEIGHTS = np.array([2.0, 2.5, 1.5, 1.5, 1.0, 0.7])
_TYPICAL_LENGTHS = np.array([12.0, 14.0, 24.0, 40.0, 120.0, 30.0])
_LENGTH_PENALTY = 0.6
_SATURATION = 1.2
_RIVALS = 10


def text_features(
    matches: Matches,
    query: Sequence[int],
    rarity: np.ndarray,
    is_number: np.ndarray,
    cosine: np.ndarray,
) -> Features:
    """`query` is the query's terms in order, as places in `rarity`."""
    share = rarity / max(rarity.sum(), 1e-9)
    found = matches.has(*_TEXT_ZONES)
    strength = _bm25f(matches)
    in_context = matches.has(Zone.TITLE, Zone.CAPTION)
    in_row = _best_line(matches, matches.row, share * ~in_context)
    in_column = _best_line(matches, matches.col, share * ~(in_context | in_row), Zone.HMD)
    in_cell = in_context | in_row | in_column
    in_second_row = _best_line(matches, matches.row, share * ~in_cell)
    wholeness = _wholeness(matches)
    bm25 = strength @ share
    telling = _telling_share(found, share, bm25 + cosine)
    caption_length = matches.zone_lengths[:, Zone.CAPTION]
    return {
        "cosine": cosine,
        "bm25_of_best": bm25 / max(bm25.max(), 1e-9),
        "found": found @ share,
        "numbers": found @ (share * is_number),
        "numbers_in_row": (in_row | in_second_row) @ (share * is_number),
        **{zone.name.lower(): matches.has(zone) @ share for zone in _TEXT_ZONES},
        "beyond_title": (found & ~matches.has(Zone.TITLE)) @ share,
        "one_cell": in_cell @ share,
        "second_row": (in_second_row & ~in_cell) @ share,
        "phrases": _phrases(matches, query) @ share,
        "whole_headers": matches.best(wholeness * np.isin(matches.zone, (Zone.HMD, Zone.VMD)))
        @ share,
        "whole_cells": matches.best(wholeness * (matches.zone == Zone.CELL)) @ (share * ~is_number),
        "whole_caption": matches.has(Zone.CAPTION).sum(axis=1) / (caption_length + 2),
        "whole_title": matches.best(wholeness * (matches.zone == Zone.TITLE)) @ share,
        "telling": strength @ telling,
        "length": np.log1p(matches.lengths) / 10,
    }


def _bm25f(matches: Matches) -> np.ndarray:  # (candidates, terms), from 0 to 1
    zones = len(_TEXT_ZONES)
    lengths = matches.zone_lengths[:, :zones] / _TYPICAL_LENGTHS
    weights = _ZONE_WEIGHTS / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths.clip(max=10))
    frequency = np.einsum("ctz,cz->ct", matches.counts[:, :, :zones], weights)
    return frequency / (frequency + _SATURATION)


def _best_line(
    matches: Matches, line: np.ndarray, worth: np.ndarray, zone: Zone | None = None
) -> np.ndarray:  # (candidates, terms)
    """The terms in each candidate's best row or column, given what each term is still worth."""
    counted = (line != NOWHERE) if zone is None else (matches.zone == zone)
    terms = max(matches.shape[1], 1)
    triples = (matches.candidate * (NOWHERE + 1) + line) * terms + matches.term
    pairs, term = np.divmod(np.unique(triples[counted]), terms)
    lines, place = np.unique(pairs, return_inverse=True)
    candidate = lines // (NOWHERE + 1)
    totals = np.bincount(place, worth[candidate[place], term], len(lines))
    order = np.lexsort((-totals, candidate))
    winners = order[np.diff(candidate[order], prepend=-1) > 0]
    chosen = np.isin(place, winners)
    result = np.zeros(matches.shape, bool)
    result[candidate[place[chosen]], term[chosen]] = True
    return result


def _wholeness(matches: Matches) -> np.ndarray:
    """For each match, the share of its cell's or path's terms that the query has."""
    starts = np.zeros(len(matches.places), bool)
    for field in (matches.owners, *(matches.places[name] for name in ("zone", "row", "col"))):
        starts[1:] |= field[1:] != field[:-1]
    texts = np.cumsum(starts)
    text = texts[matches.position]
    return np.bincount(text)[text] / np.bincount(texts)[text]


def _phrases(matches: Matches, query: Sequence[int]) -> np.ndarray:  # (candidates, terms)
    """The terms that stand beside the same neighbour as in the query."""
    follows = np.zeros((matches.shape[1],) * 2, bool)
    follows[query[:-1], query[1:]] = True
    pairs = (np.diff(matches.position) == 1) & (np.diff(matches.candidate) == 0)
    pairs &= follows[matches.term[:-1], matches.term[1:]]
    in_phrase = np.zeros(len(matches.term))
    in_phrase[:-1] += pairs
    in_phrase[1:] += pairs
    return matches.best(in_phrase / 2)


def _telling_share(found: np.ndarray, share: np.ndarray, first_score: np.ndarray) -> np.ndarray:
    """The weights of the terms that tell the leaders apart, such as the tables of one article."""
    leaders = found[np.argsort(-first_score, kind="stable")[:_RIVALS]]
    return share * (1 - leaders.mean(axis=0))
