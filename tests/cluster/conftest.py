from contextlib import closing

import pytest

from tabsearch import Index
from tabsearch.indexer import batching

from ..store.servers import (  # noqa: F401
    certificate,
    elasticsearch_url,
    namespace,
    qdrant_url,
    redis_url,
    stand_in,
)
from .checks import forget_jobs, leftovers


@pytest.fixture(scope="session")
def cluster_settings(elasticsearch_url, qdrant_url, redis_url):  # noqa: F811
    options = {"redis_url": redis_url, "lease_seconds": 2, "queue_megabytes": 1}
    with namespace(elasticsearch_url, qdrant_url, **options) as settings:
        yield settings


@pytest.fixture
def cluster(cluster_settings, monkeypatch):
    """An empty index on the servers. Removing its sources afterwards must leave nothing."""
    monkeypatch.setattr(batching, "_BATCH_BYTES", 1500)
    with Index(settings=cluster_settings) as index:
        yield index
        forget_jobs(cluster_settings)
        manifest = index.stores.manifest()
        index.remove([manifest.locate(s.root, s.path) for s in index.stores.catalog().sources()])
        assert leftovers(index) == {}


@pytest.fixture
def broker(cluster_settings):
    from tabsearch.indexer.cluster.broker import Broker

    with closing(Broker(cluster_settings)) as broker:
        yield broker
