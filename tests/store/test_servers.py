"""What only servers do: refuse, fail in part, ask for keys, and lose their clients."""

import base64
import json
from contextlib import closing

import pytest

from tabsearch.errors import StoreError
from tabsearch.store.opening import open_catalog, open_vectors

from .fronts import ElasticsearchDisguise, Front
from .samples import source, table
from .servers import on_servers


def through(front, servers, **changes):
    return on_servers(front.url, servers.qdrant_url, namespace=servers.namespace, **changes)


@pytest.fixture
def front(servers):
    with Front(servers.elasticsearch_url) as front:
        yield front


@pytest.fixture
def catalog(front, servers):
    with closing(open_catalog(through(front, servers), create=True)) as catalog:
        yield catalog


def fail_first_item(front, status, times):
    """The server takes all of a bulk request but its first record."""
    left = [times]

    def meddle(path, headers, body):
        if "_bulk" not in path or not left[0]:
            return None
        left[0] -= 1
        reply = json.loads(front.forward("POST", path, headers, body.split(b"\n", 2)[2])[1])
        refused = {"create": {"status": status, "error": {"type": "some", "reason": "cause"}}}
        return 200, {"errors": True, "items": [refused, *reply.get("items", [])]}

    front.meddle = meddle


def test_a_bulk_item_is_sent_again_if_the_server_was_busy_and_raises_otherwise(front, catalog):
    fail_first_item(front, 429, times=2)
    catalog.add([table("k1"), table("k2")])
    assert [entry.key for entry in catalog.scan(["r1"])] == ["k1", "k2"]
    sent = [body.count(b"\n") // 2 for path, _, body in front.requests if "tables/_bulk" in path]
    assert sent == [2, 1, 1]

    fail_first_item(front, 400, times=1)
    with pytest.raises(StoreError, match="some: cause"):
        catalog.add([table("k3"), table("k4")])


def test_bulk_requests_are_sized_in_bytes(front, catalog):
    tables = [table(f"k{n}") for n in range(7)]
    for each in tables:
        each.documents[0].body = bytes(1_000_000)
    catalog.add(tables)
    sizes = [len(body) for path, _, body in front.requests if "documents/_bulk" in path]
    assert len(sizes) == 2
    assert max(sizes) <= 8_000_000


def test_an_answer_that_lacks_a_shard_is_an_error(front, catalog):
    partial = {
        "_shards": {"total": 2, "successful": 1, "failed": 0},
        "hits": {"hits": [], "total": {"value": 0}},
    }
    replies = {
        "_search": partial,
        "_msearch": {"responses": [partial]},
        "_mget": {"docs": [{"_id": "k", "error": {"type": "no_shard_available_action_exception"}}]},
    }
    front.meddle = lambda path, *_: (200, replies[path.split("?")[0].split("/")[-1]])
    for read in (
        lambda: catalog.search("text", ["a"], 5),
        lambda: catalog.frequencies("text", ["a"]),
        lambda: catalog.entries(["k"]),
    ):
        with pytest.raises(StoreError, match="not ready"):
            read()


def test_the_lock_of_a_silent_holder_frees_itself_and_the_holder_then_cannot_write(front, servers):
    silent = open_catalog(through(front, servers, lease_seconds=1), create=True)
    with closing(silent), closing(open_catalog(servers, create=False)) as other, silent.writing():
        front.meddle = lambda *_: (503, {"error": "cut off"})
        with other.writing():
            other.put_sources([source("a", "newer")])
        front.meddle = lambda *_: None
        with pytest.raises(StoreError, match="lost touch"):
            silent.put_sources([source("a", "older")])
        assert other.sources() == [source("a", "newer")]


@pytest.mark.parametrize("kind", [Front, ElasticsearchDisguise])
def test_the_catalog_checks_certificates_and_sends_credentials(kind, servers, certificate):
    ca_file, tls = certificate
    basic = base64.b64encode("élastic:pässword".encode()).decode()
    with kind(servers.elasticsearch_url, tls) as front:
        front.meddle = lambda path, headers, body: (
            headers["authorization"] not in ("ApiKey right", f"Basic {basic}") and (401, {})
        )

        def sources(**changes):
            with closing(open_catalog(through(front, servers, **changes), True)) as catalog:
                return catalog.sources()

        assert sources(ca_file=ca_file, elasticsearch_api_key="right") == []
        login = {"elasticsearch_user": "élastic", "elasticsearch_password": "pässword"}
        assert sources(ca_file=ca_file, **login) == []
        with pytest.raises(StoreError, match="denies access") as denied:
            sources(ca_file=ca_file, elasticsearch_api_key="a-wrong-secret")
        assert "a-wrong-secret" not in str(denied.value)
        with pytest.raises(StoreError, match="CERTIFICATE_VERIFY_FAILED"):
            sources(elasticsearch_api_key="right")


@pytest.mark.usefixtures("stand_in")
def test_qdrant_gets_its_key_over_checked_tls_and_the_collections_settings(certificate):
    from .qdrant_stand_in import QdrantStandIn

    ca_file, tls = certificate
    with QdrantStandIn("right", tls) as qdrant:

        def create(**changes):
            settings = on_servers(qdrant.url, qdrant.url, retry_seconds=0, **changes)
            with closing(open_vectors(settings, "g")) as vectors:
                vectors.create({"tables": 4})

        for kind in ("int8", "binary", "none"):
            create(ca_file=ca_file, qdrant_api_key="right", shards=6, replicas=2, quantization=kind)
        with pytest.raises(StoreError, match="denies access"):
            create(ca_file=ca_file, qdrant_api_key="wrong")
        with pytest.raises(StoreError, match="CERTIFICATE_VERIFY_FAILED"):
            create(qdrant_api_key="right")
    int8, binary, none = qdrant.definitions.values()
    assert (int8.shard_number, int8.replication_factor) == (6, 3)
    assert int8.quantization_config.scalar.type == "int8"
    assert binary.quantization_config.binary
    assert none.quantization_config is None
