"""Qdrant's REST API over qdrant-client's local mode, for machines that cannot run the server.

Like Qdrant Cloud, it refuses a request over 32 MB and a filter on a field without an index. If
TABSEARCH_TEST_QDRANT_SPEC names Qdrant's OpenAPI file, it also checks each request against that.
"""

import json
import os
import re
import threading
import warnings
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import jsonschema
import orjson
from pydantic import BaseModel
from qdrant_client import models
from qdrant_client.local.qdrant_local import QdrantLocal

from .loopback import LoopbackServer

MAX_REQUEST_BYTES = 32 * 2**20
COLLECTION = "/collections/{collection_name}"


class QdrantStandIn(LoopbackServer):
    def __init__(self, key=None, tls=None):
        self._key, self._lock = key, threading.Lock()
        self._local = QdrantLocal(":memory:")
        self._indexed = set()
        self.definitions = {}  # What each collection was created with.
        spec = os.environ.get("TABSEARCH_TEST_QDRANT_SPEC")
        self._spec = spec and json.loads(Path(spec).read_bytes())
        self._routes = {
            ("GET", "/collections"): lambda *_: self._local.get_collections(),
            ("GET", f"{COLLECTION}/exists"): self._exists,
            ("PUT", COLLECTION): self._create,
            ("DELETE", COLLECTION): lambda name, _: self._local.delete_collection(name),
            ("PUT", f"{COLLECTION}/index"): self._create_index,
            ("PUT", f"{COLLECTION}/points"): self._upsert,
            ("POST", f"{COLLECTION}/points"): self._retrieve,
            ("POST", f"{COLLECTION}/points/delete"): self._delete,
            ("POST", f"{COLLECTION}/points/query"): self._query,
            ("POST", f"{COLLECTION}/points/count"): lambda name, _: self._local.count(name),
        }
        super().__init__(tls)

    def answer(self, method, path, headers, body):
        if path == "/":
            return 200, {"title": "qdrant", "version": "stand-in"}
        if headers.get("api-key") != self._key:
            return 401, b"Must provide an API key"
        if len(body) > MAX_REQUEST_BYTES:
            return _error(400, "the request is larger than allowed")
        url = urlsplit(path)
        match = re.match(r"/collections/([^/]+)", url.path)
        name = match and match[1]
        route = COLLECTION + url.path[match.end() :] if match else url.path
        request = orjson.loads(body) if body else None
        try:
            self._check_against_spec(method, route, parse_qs(url.query), request)
            with self._lock, warnings.catch_warnings(action="ignore"):
                if "/points" in route and not self._local.collection_exists(name):
                    return _error(404, f"Collection `{name}` doesn't exist!")
                result = self._routes[method, route](name, request)
        except (ValueError, KeyError, jsonschema.ValidationError) as error:
            return _error(400, repr(error))
        reply = {"result": result, "status": "ok", "time": 0}
        return 200, orjson.dumps(reply, default=BaseModel.model_dump)

    def _check_against_spec(self, method, route, query, request):
        if not self._spec:
            return
        operation = self._spec["paths"][route][method.lower()]
        if unknown := query.keys() - {each["name"] for each in operation.get("parameters", ())}:
            raise ValueError(f"unknown parameters {unknown}")
        if request is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            schema = schema | {"components": self._spec["components"]}
            jsonschema.Draft7Validator(schema).validate(_abridged(request))

    def _exists(self, name, _):
        return {"exists": self._local.collection_exists(name)}

    def _create(self, name, request):
        self.definitions[name] = definition = models.CreateCollection(**request)
        return self._local.create_collection(name, definition.vectors)

    def _create_index(self, name, request):
        self._indexed.add((name, models.CreateFieldIndex(**request).field_name))
        return {"operation_id": 0, "status": "completed"}

    def _upsert(self, name, request):
        return self._local.upsert(name, models.PointsBatch(**request).batch)

    def _retrieve(self, name, request):
        request = models.PointRequest(**request)
        return self._local.retrieve(name, request.ids, request.with_payload, request.with_vector)

    def _delete(self, name, request):
        return self._local.delete(name, models.PointIdsList(**request))

    def _query(self, name, request):
        request = models.QueryRequest(**request)
        for condition in request.filter.must if request.filter else ():
            if (name, condition.key) not in self._indexed:
                raise ValueError(f"Index required but not found for {condition.key}")
        return self._local.query_points(
            name,
            request.query,
            query_filter=request.filter,
            limit=request.limit,
            with_payload=request.with_payload,
        )


def _abridged(value):
    """With the first items of each list only, since checking every number takes minutes."""
    if isinstance(value, dict):
        return {name: _abridged(each) for name, each in value.items()}
    return [_abridged(each) for each in value[:3]] if isinstance(value, list) else value


def _error(status, message):
    return status, {"status": {"error": message}, "time": 0}
