import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import pytest
from fastapi.testclient import TestClient

from tabsearch.search.api.access import Access
from tabsearch.search.api.app import create_app

KEY = "a-test-key"


@contextmanager
def serving(folder, key=""):
    """The real command on a free loopback port, as a client that sends the key."""
    command = [sys.executable, "-m", "tabsearch", "serve", "--port", "0", "--index", str(folder)]
    env, log = os.environ | {"TABSEARCH_API_KEY": key}, []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            found = (re.search(r"http://\S+", line) for line in process.stderr)
            url = next(filter(None, found))[0]
            copier = threading.Thread(target=lambda: log.extend(process.stderr), daemon=True)
            copier.start()
            headers = {"Authorization": f"Bearer {key}"} if key else {}
            with httpx.Client(base_url=url, headers=headers, timeout=90, trust_env=False) as client:
                client.url, client.key, client.folder = url, key, folder
                yield client
        finally:
            process.terminate()
        copier.join()
    assert process.returncode == 0
    assert "Traceback" not in "".join(log), "".join(log)


@pytest.fixture(scope="session")
def server(example_index):
    """Serves the example corpus without a key. Tests must not change it."""
    with serving(example_index.settings.index) as client:
        yield client


@pytest.fixture(scope="session")
def keyed(tmp_path_factory):
    """A server with a key, started before its index existed, which tests may add to."""
    with serving(tmp_path_factory.mktemp("keyed") / "index", KEY) as client:
        client.upload = lambda name, data: client.put(
            f"/v1/documents/{name}", content=data, params={"wait": 60}
        ).json()
        yield client


@pytest.fixture(scope="session")
def long_table(keyed):
    """The id of a table of many blocks, whose row N holds "item N"."""
    rows = "".join(f"item {n},{n * 3},{n % 7},{n % 11}\n" for n in range(1, 6501))
    assert keyed.upload("long.csv", f"Stock item,Crates,Aisle,Shelf\n{rows}")["tables"] == 1
    reply = keyed.post("/v1/search", json={"text": "crates", "source": "long.csv"})
    return reply.json()["hits"][0]["id"]


@pytest.fixture(scope="session")
def in_process():
    """A client of an app in this process, for tests that set the scene behind it."""

    def start(index, access=None):
        app = create_app(index, access or Access("127.0.0.1"))
        return TestClient(app, base_url="http://127.0.0.1")

    return start


@pytest.fixture(scope="session")
def refusal():
    """Checks that a reply is an error of the one shape, and gives its message."""

    def check(reply, status):
        assert reply.status_code == status, reply.text
        assert reply.json().keys() == {"error"}
        assert reply.json()["error"].keys() == {"code", "message"}
        return reply.json()["error"]["message"]

    return check
