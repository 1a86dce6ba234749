"""Vectors in Qdrant Edge, one shard a collection."""

import secrets
import shutil
import struct
import subprocess
import sys
import weakref
from collections.abc import Collection as Many
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import qdrant_edge as edge

from tabsearch.errors import StoreError
from tabsearch.store.embedded.failures import failures, require_room
from tabsearch.store.embedded.locks import Lease
from tabsearch.store.records import COLLECTIONS, Collection, point_id

_UPSERT_BATCH = 500  # Larger batches make the shard slow to open.
# A scan of this many coarse vectors takes 3 ms, so a graph would gain little.
_MAX_UNINDEXED = 150_000
# The coarse vectors find this many candidates, or more, and the stored ones order them.
# The graph of entities is the hardest to search: with 256 it loses 3% of the best hits.
_CANDIDATES = {"tables": 256, "columns": 256, "entities": 768}
# A text meets only half of a table's vector, and there one bit loses 4% of the best hits.
_COARSE_BITS = {
    "tables": edge.TurboQuantBitSize.Bits2,
    "columns": edge.TurboQuantBitSize.Bits1,
    "entities": edge.TurboQuantBitSize.Bits1,
}
_EXACT = edge.SearchParams(exact=True, quantization=edge.QuantizationSearchParams(ignore=True))
_OPTIMIZE = (
    "import sys, qdrant_edge; shard = qdrant_edge.EdgeShard.load(sys.argv[1]);"
    "shard.optimize(); shard.close()"
)


class EdgeVectors:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._leases = {
            name: Lease(folder / name, partial(_open, folder / name), edge.EdgeShard.close)
            for name in COLLECTIONS
        }
        weakref.finalize(self, _release, self._leases.values())

    @contextmanager
    def _shard(self, collection: Collection) -> Iterator[edge.EdgeShard]:
        advice = "If its vectors are damaged, `tabsearch reindex` rebuilds them."
        with failures(self._folder, advice), self._leases[collection].use() as shard:
            yield shard

    def create(self, dimensions: Mapping[Collection, int]) -> None:
        with failures(self._folder):
            for name, size in dimensions.items():
                (self._folder / name).mkdir(parents=True)
                require_room(self._folder)
                edge.EdgeShard.create(str(self._folder / name), _config(name, size)).close()

    def upsert(self, collection: Collection, keys: Sequence[str], vectors: np.ndarray) -> None:
        for start in range(0, len(keys), _UPSERT_BATCH):
            batch = slice(start, start + _UPSERT_BATCH)
            points = [
                # It reads a memoryview four times as fast as a list.
                edge.Point(point_id(key), vector.data, {"key": key})
                for key, vector in zip(keys[batch], vectors[batch].astype(np.float32), strict=True)
            ]
            with self._shard(collection) as shard:
                require_room(self._folder)
                shard.update(edge.UpdateOperation.upsert_points(points))

    def delete(self, collection: Collection, keys: Sequence[str]) -> None:
        if keys:
            with self._shard(collection) as shard:
                shard.update(edge.UpdateOperation.delete_points([point_id(key) for key in keys]))

    def get(self, collection: Collection, keys: Many[str]) -> dict[str, np.ndarray]:
        wanted = _by_point(keys)
        with self._shard(collection) as shard:
            found = shard.retrieve(list(wanted), with_payload=False, with_vector=True)
        return {wanted[point.id]: _array(point.vector) for point in found}

    def search(
        self,
        collection: Collection,
        vector: np.ndarray,
        limit: int,
        among: Many[str] | None = None,
        exact: bool = False,
    ) -> dict[str, float]:
        if among is not None and not among:
            return {}
        allowed = _by_point(among or ())
        candidates = max(limit, _CANDIDATES[collection])
        is_few = 0 < len(allowed) <= candidates
        request = edge.QueryRequest(
            limit,
            query=edge.Query.Nearest(vector.tolist()),
            filter=edge.Filter(must=[edge.HasIdCondition(set(allowed))]) if allowed else None,
            params=_EXACT if exact or is_few else _approximate(limit, candidates),
            with_payload=not allowed,
        )
        with self._shard(collection) as shard:
            found = shard.query(request)
        if allowed:
            return {allowed[point.id]: point.score for point in found}
        return {(point.payload or {})["key"]: point.score for point in found}

    def count(self, collection: Collection) -> int:
        with self._shard(collection) as shard:
            return shard.count(edge.CountRequest(exact=True))

    def flush(self) -> None:
        for collection in COLLECTIONS:
            with self._shard(collection) as shard:
                shard.flush()

    def optimize(self) -> None:
        for collection in COLLECTIONS:
            with self._shard(collection) as shard:
                info = shard.info()
            if info.points_count - info.indexed_vectors_count > _MAX_UNINDEXED:
                self._optimize_a_copy(collection)

    def _optimize_a_copy(self, collection: Collection) -> None:
        """Optimizing freezes a shard and its process, so a child does it to a copy.

        Queries go on in the original. No writes do, since the caller is the one writer.
        """
        path = self._folder / collection
        for abandoned in self._folder.glob("*.copy-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        # The child of a command that was killed may still be writing to its own copy.
        copy = path.with_suffix(f".copy-{secrets.token_hex(4)}")
        with self._shard(collection) as shard:
            shard.flush()
            # The copy, and the graph's segment within it.
            require_room(self._folder, 2 * sum(file.stat().st_size for file in path.rglob("*")))
            shutil.copytree(path, copy)
        self.close()  # The child needs the memory.
        child = subprocess.run(
            [sys.executable, "-P", "-c", _OPTIMIZE, copy], capture_output=True, text=True
        )
        if child.returncode != 0:
            shutil.rmtree(copy)
            raise StoreError(f"Cannot optimize {path}: {child.stderr.strip()[-300:]}")
        with self._shard(collection):
            copy.rename(path.with_suffix(".ready"))
            self._leases[collection].release()
        self.count(collection)  # Opening swaps the copy in, and frees the original's space.

    def destroy(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def close(self) -> None:
        with failures(self._folder):
            _release(self._leases.values())


def _by_point(keys: Iterable[str]) -> "dict[edge.PointId, str]":
    return {point_id(key): key for key in keys}


def _array(numbers: Any) -> np.ndarray:
    """Four times as fast as `np.array`."""
    return np.frombuffer(struct.pack(f"{len(numbers)}f", *numbers), np.float32)


def _approximate(limit: int, candidates: int) -> edge.SearchParams:
    rescoring = edge.QuantizationSearchParams(rescore=True, oversampling=candidates / limit)
    return edge.SearchParams(hnsw_ef=candidates, quantization=rescoring)


def _config(collection: Collection, size: int) -> edge.EdgeConfig:
    one_byte = edge.VectorStorageDatatype.Turbo8
    return edge.EdgeConfig(
        vectors=edge.EdgeVectorParams(size, edge.Distance.Dot, on_disk=True, datatype=one_byte),
        quantization_config=edge.TurboQuantQuantizationConfig(bits=_COARSE_BITS[collection]),
        hnsw_config=edge.HnswIndexConfig(m=16, ef_construct=48, full_scan_threshold=10_000),
        optimizers=edge.EdgeOptimizersConfig(indexing_threshold=100),  # kB; we decide when.
        max_search_threads=1,
    )


def _open(path: Path) -> edge.EdgeShard:
    # An optimized copy is swapped in here, so that a crash in mid-swap is mended before any write.
    if (ready := path.with_suffix(".ready")).exists():
        shutil.rmtree(path, ignore_errors=True)
        ready.rename(path)
    if not path.is_dir():
        raise FileNotFoundError(f"the {path.name} collection is missing")
    return edge.EdgeShard.load(str(path))


def _release(leases: Iterable[Lease[edge.EdgeShard]]) -> None:
    for lease in leases:
        lease.release()
