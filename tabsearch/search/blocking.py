"""Every vector's nearest neighbours, without comparing every pair.

Vectors are put into blocks by k-means, and each is compared with the members of the blocks nearest
to it. With about 2√n blocks, the cost grows as n^1.5.
"""

import math

import numpy as np

from tabsearch.models.tabbin.vectors import unit

NEIGHBOURS = 20

_PROBES = 24
_KMEANS_ROUNDS = 4
_KMEANS_SAMPLE = 40  # Vectors for each block.
_CHUNK = 4096


def nearest_neighbours(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours' places and cosines, each (n, NEIGHBOURS). A missing one has cosine -inf."""
    count = len(vectors)
    centres = _centres(vectors, math.ceil(2 * math.sqrt(count)))
    probed = _nearest_centres(vectors, centres, _PROBES)  # (n, probes), the nearest first
    places = np.zeros((count, NEIGHBOURS), np.int32)
    cosines = np.full((count, NEIGHBOURS), -np.inf, np.float32)
    homes, visits = _groups(probed[:, :1], len(centres)), _groups(probed, len(centres))
    for members, visitors in zip(homes, visits, strict=True):
        block = vectors[members].astype(np.float32)
        for start in range(0, len(visitors), _CHUNK):
            some = visitors[start : start + _CHUNK]
            found = vectors[some].astype(np.float32) @ block.T
            found[some[:, None] == members] = -np.inf
            both = np.hstack([cosines[some], found])
            names = np.hstack([places[some], np.broadcast_to(members, found.shape)])
            best = np.argpartition(-both, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
            cosines[some] = np.take_along_axis(both, best, axis=1)
            places[some] = np.take_along_axis(names, best, axis=1)
    return places, cosines


def _centres(vectors: np.ndarray, count: int) -> np.ndarray:
    chosen = np.random.default_rng(0).permutation(len(vectors))[: count * _KMEANS_SAMPLE]
    sample = vectors[chosen].astype(np.float32)
    centres = sample[:count].copy()
    for _ in range(_KMEANS_ROUNDS):
        for block, members in enumerate(
            _groups(_nearest_centres(sample, centres, 1), len(centres))
        ):
            if len(members):
                centres[block] = unit(sample[members].sum(axis=0))
    return centres


def _nearest_centres(vectors: np.ndarray, centres: np.ndarray, count: int) -> np.ndarray:
    chunks = (vectors[start : start + _CHUNK] for start in range(0, len(vectors), _CHUNK))
    return np.vstack([np.argsort(-(each @ centres.T), axis=1)[:, :count] for each in chunks])


def _groups(blocks: np.ndarray, count: int) -> list[np.ndarray]:
    """For each block, the rows that name it."""
    order = np.argsort(blocks, axis=None, kind="stable")
    ends = np.cumsum(np.bincount(blocks.ravel(), minlength=count))
    return np.split(order // blocks.shape[1], ends[:-1])
