"""The catalog's indices."""

from tabsearch.errors import NotFoundError
from tabsearch.store.records import WORD_FIELDS
from tabsearch.store.servers.clients import Json
from tabsearch.store.servers.elastic import Elastic
from tabsearch.store.servers.failures import RejectedError

_MAX_ID_LENGTH = 8000  # Lucene refuses a whole record that has a term of over 32,766 bytes.
_KEYWORD: Json = {"type": "keyword"}
_WORDS = {"type": "text", "analyzer": "as_given", "index_options": "freqs"}
_ANALYSIS = {
    # Not the `whitespace` tokenizer, which also cuts long terms, and at other kinds of space.
    "tokenizer": {"spaces": {"type": "simple_pattern_split", "pattern": " "}},
    "analyzer": {"as_given": {"type": "custom", "tokenizer": "spaces"}},
}

# The fields to search by. A record's other fields are only stored.
_FIELDS: dict[str, Json] = {
    "documents": {
        **dict.fromkeys(["key", "table", "source", "revision", "entities"], _KEYWORD),
        **dict.fromkeys(WORD_FIELDS, _WORDS),
    },
    "tables": {
        "key": _KEYWORD,
        "revision": _KEYWORD,
        "id": _KEYWORD | {"ignore_above": _MAX_ID_LENGTH},
    },
    "outcomes": {"key": _KEYWORD, "revision": _KEYWORD},
    "sources": {"key": _KEYWORD},
    "files": {},  # It is made last, so with it the index is whole.
}
_SHARDED = ("documents", "tables", "outcomes")


def open_indices(elastic: Elastic, create: bool) -> None:
    if _exists(elastic, "files"):
        return
    if not create:
        raise NotFoundError(
            f'No index in the namespace "{elastic.settings.namespace}" of {elastic.name}. '
            "Make one with `tabsearch index PATH`."
        )
    for index in _FIELDS:
        _create(elastic, index)


def _exists(elastic: Elastic, index: str) -> bool:
    return elastic.request("GET", elastic.path(index, "/_mapping"), tolerate=[404]) is not None


def _create(elastic: Elastic, index: str) -> None:
    settings = elastic.settings
    definition = {
        "settings": {
            "number_of_shards": settings.shards if index in _SHARDED else 1,
            "number_of_replicas": settings.replicas,
            "analysis": _ANALYSIS,
        },
        "mappings": {"dynamic": False, "properties": _FIELDS[index]},
    }
    try:
        elastic.request("PUT", elastic.path(index), definition, seconds=settings.retry_seconds)
    except RejectedError:
        if not _exists(elastic, index):  # Another process, or an interrupted one, may have made it.
            raise
