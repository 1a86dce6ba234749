"""Fixtures for the servers. `.ci/servers` starts them, and names them in TABSEARCH_TEST_*."""

import os
import secrets
import ssl
import subprocess
from contextlib import closing, contextmanager
from importlib.util import find_spec

import pytest

from tabsearch.settings import Settings
from tabsearch.store.opening import open_catalog

INDICES = "documents tables outcomes sources files"


def _require(is_there, what):
    if is_there:
        return
    if os.environ.get("CI") == "true":
        pytest.fail(f"No test of the servers may be skipped in CI, but this one needs {what}.")
    pytest.skip(f"needs {what}", allow_module_level=True)


def require_the_extra():
    _require(find_spec("celery") and find_spec("qdrant_client"), "the `cluster` extra")


def given(name):
    require_the_extra()
    _require(os.environ.get(name), f"{name}: run the tests through .ci/servers")
    return os.environ[name]


@pytest.fixture(scope="session")
def elasticsearch_url():
    return given("TABSEARCH_TEST_ELASTICSEARCH_URL")


@pytest.fixture(scope="session")
def redis_url():
    return given("TABSEARCH_TEST_REDIS_URL")


@pytest.fixture(scope="session")
def stand_in():
    require_the_extra()
    from .qdrant_stand_in import QdrantStandIn

    with QdrantStandIn() as server:
        yield server


@pytest.fixture(scope="session")
def qdrant_url(stand_in):
    return os.environ.get("TABSEARCH_TEST_QDRANT_URL") or stand_in.url


def on_servers(elasticsearch_url, qdrant_url, **others):
    """Settings with a namespace of their own."""
    others.setdefault("namespace", f"test_{secrets.token_hex(4)}")
    return Settings(elasticsearch_url=elasticsearch_url, qdrant_url=qdrant_url, **others)


@contextmanager
def namespace(elasticsearch_url, qdrant_url, **others):
    """Settings with a namespace of their own, of which nothing is left afterwards."""
    from tabsearch.store.servers.elastic import Elastic
    from tabsearch.store.servers.vectors import Qdrant

    settings = on_servers(elasticsearch_url, qdrant_url, **others)
    yield settings
    with closing(Elastic(settings)) as elastic, closing(Qdrant(settings).client) as qdrant:
        elastic.request("DELETE", elastic.path(INDICES), params={"ignore_unavailable": "true"})
        for collection in qdrant.get_collections().collections:
            if collection.name.startswith(f"{settings.namespace}-"):
                qdrant.delete_collection(collection.name)


@pytest.fixture(scope="session")
def shared_servers(elasticsearch_url, qdrant_url):
    with namespace(elasticsearch_url, qdrant_url) as settings:
        open_catalog(settings, create=True).close()
        yield settings


@pytest.fixture
def servers(shared_servers):
    """An empty catalog. Emptying one is much quicker than making one."""
    from tabsearch.store.servers.elastic import Elastic

    yield shared_servers
    with closing(Elastic(shared_servers)) as elastic:
        elastic.refresh(INDICES)
        path, everything = elastic.path(INDICES, "/_delete_by_query"), {"query": {"match_all": {}}}
        elastic.request("POST", path, everything, params={"refresh": "true"})


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """A self-signed certificate for loopback: its file, and a server's TLS context."""
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        " -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return folder / "certificate.pem", context
