import pickle
import subprocess
import sys

import pytest

from tabsearch import Index
from tabsearch.errors import UsageError
from tabsearch.settings import Settings

SERVERS = {"elasticsearch_url": "http://127.0.0.1:1", "qdrant_url": "http://127.0.0.1:1"}


def test_the_environment_wins_over_a_file_which_is_read_only_when_named(tmp_path, monkeypatch):
    (tmp_path / "tabsearch.toml").write_text("\ufeffshards = 4\nreplicas = 2\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TABSEARCH_REPLICAS", "1")
    assert Settings().shards == 1
    monkeypatch.setenv("TABSEARCH_CONFIG", "tabsearch.toml")
    assert (Settings().shards, Settings().replicas, Settings(replicas=3).replicas) == (4, 1, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file"),
        ("shards = ", "Cannot read the settings"),
        ('qdrant_key = "hunter2"', "qdrant_key"),
        ("shards = 0", "shards"),
        ('ca_file = "absent.pem"', "ca_file"),
        ('namespace = "a,*"', "namespace"),
        ('qdrant_url = "http://127.0.0.1:1"', "needs both"),
        ('qdrant_url = "localhost:6333"', "http://HOST:PORT"),
        ('elasticsearch_url = "http://me:hunter2@127.0.0.1:1"', "credentials"),
        ('redis_url = "redis://:hunter2/@127.0.0.1:1"', "redis://HOST:PORT"),
    ],
)
def test_a_wrong_setting_is_named_and_its_value_is_not_shown(tmp_path, monkeypatch, text, message):
    if text:
        (tmp_path / "settings.toml").write_text(text)
    monkeypatch.setenv("TABSEARCH_CONFIG", str(tmp_path / "settings.toml"))
    with pytest.raises(UsageError, match=message) as raised:
        Settings()
    assert "hunter2" not in str(raised.value)


def test_settings_travel_between_processes_and_do_not_print_their_secrets():
    secrets = dict.fromkeys(["qdrant_api_key", "elasticsearch_password"], "hunter2")
    settings = Settings(**SERVERS, **secrets, redis_url="redis://:hunter2@127.0.0.1:1")
    assert {pickle.loads(pickle.dumps(settings))} == {settings}
    assert "hunter2" not in repr(settings) + settings.model_dump_json()


def test_a_folder_that_is_named_wins_over_the_servers(tmp_path):
    settings = Settings(**SERVERS, redis_url="redis://127.0.0.1:1")
    assert Index(settings=settings).settings.is_on_servers
    assert Index(tmp_path, settings).settings.model_dump() == Settings(index=tmp_path).model_dump()


def test_an_embedded_index_imports_no_cluster_library(examples, tmp_path):
    script = """import sys, tabsearch
index = tabsearch.Index(sys.argv[1])
index.add(sys.argv[2]), index.search("age"), index.status(), index.cluster_status()
print({"celery", "redis", "qdrant_client", "elasticsearch", "opensearchpy"} & sys.modules.keys())"""
    command = [sys.executable, "-c", script, tmp_path, examples / "example.html"]
    assert subprocess.check_output(command, text=True) == "set()\n"
