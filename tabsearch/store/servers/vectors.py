"""Vectors on a Qdrant server, in three collections for each generation."""

import ssl
import warnings
from collections.abc import Callable, Mapping, Sequence
from collections.abc import Collection as Many
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import ResourceExhaustedResponse
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from tabsearch.settings import Settings
from tabsearch.store.chunking import chunks
from tabsearch.store.records import COLLECTIONS, Collection, point_id
from tabsearch.store.servers.failures import BRIEFLY, failure, persist

Result = TypeVar("Result")

# The server takes 32 MB in a request.
_REQUEST_BYTES = 8_000_000
_BYTES_FOR_A_NUMBER = 12
_KEYS_IN_A_REQUEST = 100_000
_GET_BATCH = 1000

_QUANTIZATIONS: dict[str, models.QuantizationConfig | None] = {
    "int8": models.ScalarQuantization(
        scalar=models.ScalarQuantizationConfig(
            type=models.ScalarType.INT8, memory=models.Memory.CACHED
        )
    ),
    "binary": models.BinaryQuantization(
        binary=models.BinaryQuantizationConfig(memory=models.Memory.CACHED)
    ),
    "none": None,
}
# Quantized vectors only find candidates. A cosine always comes from the stored vector.
_APPROXIMATE = models.SearchParams(
    hnsw_ef=256, quantization=models.QuantizationSearchParams(rescore=True, oversampling=3)
)
_EXACT = models.SearchParams(exact=True, quantization=models.QuantizationSearchParams(ignore=True))


class Qdrant:
    def __init__(self, settings: Settings) -> None:
        self._name = f"Qdrant at {settings.qdrant_url}"
        key = settings.qdrant_api_key
        options: dict[str, Any] = {}
        if settings.ca_file:
            options["verify"] = ssl.create_default_context(cafile=settings.ca_file)
        with warnings.catch_warnings():
            # It warns of a key over plain HTTP, which is how servers on a private network talk.
            warnings.filterwarnings("ignore", "Api key is used")
            self.client = QdrantClient(
                settings.qdrant_url,
                port=None,
                api_key=key.get_secret_value().strip() if key else None,
                timeout=settings.timeout_seconds,
                check_compatibility=False,
                cloud_inference=True,  # Spares a slow search of each request for texts to embed.
                **options,
            )

    def call(self, action: Callable[[], Result], seconds: float = BRIEFLY) -> Result:
        def attempt() -> Result:
            try:
                return action()
            except UnexpectedResponse as error:
                detail = error.content.decode(errors="replace")
                raise failure(self._name, error.status_code, detail) from error
            except ResourceExhaustedResponse as error:
                raise failure(self._name, 429, error) from error
            except ResponseHandlingException as error:
                raise failure(self._name, None, error.source) from error

        return persist(attempt, seconds)


class ServerVectors:
    def __init__(self, settings: Settings, generation: str) -> None:
        self._settings, self._qdrant = settings, Qdrant(settings)
        self._client = self._qdrant.client
        self._names = {name: f"{settings.namespace}-{generation}-{name}" for name in COLLECTIONS}

    def _write(self, action: Callable[..., object], *arguments: Any, **options: Any) -> None:
        """The client waits until a write is applied, so the next read sees it."""
        self._qdrant.call(partial(action, *arguments, **options), self._settings.retry_seconds)

    def create(self, dimensions: Mapping[Collection, int]) -> None:
        keyword = models.KeywordIndexParams(
            type=models.KeywordIndexType.KEYWORD, memory=models.Memory.COLD, enable_hnsw=False
        )
        for collection, size in dimensions.items():
            self._write(self._create, self._names[collection], size)
            self._write(self._client.create_payload_index, self._names[collection], "key", keyword)

    def _create(self, name: str, size: int) -> None:
        if self._client.collection_exists(name):  # The reply to an earlier attempt was lost.
            return
        settings = self._settings
        quantization = _QUANTIZATIONS[settings.quantization]
        self._client.create_collection(
            name,
            models.VectorParams(
                size=size,
                distance=models.Distance.DOT,
                datatype=models.Datatype.FLOAT16,
                memory=models.Memory.COLD if quantization else models.Memory.CACHED,
            ),
            shard_number=settings.shards,
            replication_factor=settings.replicas + 1,
            quantization_config=quantization,
        )

    def upsert(self, collection: Collection, keys: Sequence[str], vectors: np.ndarray) -> None:
        size = _REQUEST_BYTES // (_BYTES_FOR_A_NUMBER * vectors.shape[1] + 100)
        for start in range(0, len(keys), size):
            some = keys[start : start + size]
            # Eight decimals tell any two 16-bit numbers apart, in half the JSON.
            numbers = vectors[start : start + size].astype(np.float16).astype(float).round(8)
            points = models.Batch(
                ids=[point_id(key) for key in some],
                vectors=numbers.tolist(),
                payloads=[{"key": key} for key in some],
            )
            self._write(self._client.upsert, self._names[collection], points)

    def delete(self, collection: Collection, keys: Sequence[str]) -> None:
        for ids in chunks(map(point_id, keys), _KEYS_IN_A_REQUEST):
            self._write(self._client.delete, self._names[collection], ids)

    def get(self, collection: Collection, keys: Many[str]) -> dict[str, np.ndarray]:
        wanted: dict[models.ExtendedPointId, str] = {point_id(key): key for key in keys}
        retrieve = partial(
            self._client.retrieve, self._names[collection], with_payload=False, with_vectors=True
        )
        return {
            wanted[point.id]: np.array(point.vector, np.float32)
            for ids in chunks(wanted, _GET_BATCH)
            for point in self._qdrant.call(partial(retrieve, ids))
        }

    def search(
        self,
        collection: Collection,
        vector: np.ndarray,
        limit: int,
        among: Many[str] | None = None,
        exact: bool = False,
    ) -> dict[str, float]:
        params = _EXACT if exact or (among and len(among) <= limit) else _APPROXIMATE
        found: dict[str, float] = {}
        for keys in [None] if among is None else chunks(among, _KEYS_IN_A_REQUEST):
            found |= self._nearest(collection, vector, limit, keys, params) if limit else {}
        return dict(sorted(found.items(), key=itemgetter(1), reverse=True)[:limit])

    def _nearest(
        self,
        collection: Collection,
        vector: np.ndarray,
        limit: int,
        keys: list[str] | None,
        params: models.SearchParams,
    ) -> dict[str, float]:
        allowed = keys and models.FieldCondition(key="key", match=models.MatchAny(any=keys))
        query = partial(
            self._client.query_points,
            self._names[collection],
            vector.tolist(),
            query_filter=models.Filter(must=[allowed]) if allowed else None,
            search_params=params,
            limit=limit,
            with_payload=True,
        )
        points = self._qdrant.call(query).points
        return {(point.payload or {})["key"]: point.score for point in points}

    def count(self, collection: Collection) -> int:
        return self._qdrant.call(partial(self._client.count, self._names[collection])).count

    def flush(self) -> None:
        """The server logs each write before it answers, and flushes by itself."""

    def optimize(self) -> None:
        """The server does so in the background."""

    def destroy(self) -> None:
        for name in self._names.values():
            self._write(self._client.delete_collection, name)
        self.close()

    def close(self) -> None:
        self._client.close()
