"""Real workers and real servers, which are killed and stopped."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tabsearch import Index
from tabsearch.cli.app import app
from tabsearch.errors import StoreError
from tabsearch.models.tabbin import DEFAULT_MODEL

from ..store.servers import given
from .checks import add_in_time, assert_like_a_clean_run, record, wait_for, write_records


class Workers:
    def __init__(self, folder, environment):
        self.folder, self._environment, self._running = folder, environment, {}

    def start(self, *options, **changes):
        script = Path(__file__).with_name("faulty_worker.py")
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, script, "worker", "--processes", "1", *options],
                env=os.environ | self._environment | changes,
                cwd=self.folder,
                stderr=log,
                start_new_session=True,
            )
        self._running[process.pid] = process
        return process.pid

    def kill(self, pid):
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        self._running.pop(pid).wait()

    def stop(self):
        """Politely, and returns the exit codes."""
        for process in self._running.values():
            process.terminate()
        try:
            return [process.wait(60) for process in self._running.values()]
        finally:
            for pid in list(self._running):
                self.kill(pid)
            print((self.folder / "log").read_text())

    @contextmanager
    def one_held(self, start):
        """Gives the id of a worker that stands half-way through a write, once `start` has run."""
        (self.folder / "hold").touch()
        start()
        wait_for((self.folder / "held").exists)
        yield int((self.folder / "held").read_text())
        (self.folder / "held").unlink()


@pytest.fixture(scope="module")
def environment(cluster_settings, redis_url):
    names = ("elasticsearch_url", "qdrant_url", "namespace", "lease_seconds")
    found = {f"TABSEARCH_{name.upper()}": str(getattr(cluster_settings, name)) for name in names}
    return found | {"TABSEARCH_REDIS_URL": redis_url}


@pytest.fixture(scope="class")
def workers(tmp_path_factory, environment):
    # They give a write up soon, so that an outage also tries the sending again of parcels.
    workers = Workers(tmp_path_factory.mktemp("w"), environment | {"TABSEARCH_RETRY_SECONDS": "2"})
    workers.start()
    workers.start()
    yield workers
    assert workers.stop() == [0, 0]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "records").mkdir()
    return write_records(tmp_path / "records" / "trials.jsonl", 14)


def command(*arguments, env):
    """In this process, since a new one takes seconds to import the servers' clients."""
    return CliRunner().invoke(app, arguments, env=env)


def wait_for_jobs(cluster):
    wait_for(lambda: {job.state for job in cluster.cluster_status().jobs} == {"done"})


class TestWithTwoWorkers:
    def test_the_commands_work_as_on_one_machine(
        self, cli, cluster, workers, environment, corpus, tmp_path
    ):
        (corpus / "records.jsonl.gz").write_bytes(gzip.compress(record("own-id").encode()))
        (corpus / "empty.csv").touch()
        done = cli("index", corpus, "--json", env=environment, cwd=tmp_path)
        assert done.lines[0]["failed"] == 1
        assert "empty.csv: the file is empty" in done.stderr
        assert not (tmp_path / ".tabsearch").exists()
        assert_like_a_clean_run(cluster, corpus, tmp_path)
        hit = json.loads(command("query", "rainfall", "-k1", "--json", env=environment).stdout)
        assert hit["source"].endswith("harbour-rainfall.csv")
        status = command("status", env=environment).stdout
        assert (status.count(" is up: "), status.count("1 × ")) == (3, 2)
        assert f"Failure   {corpus / 'empty.csv'}: the file is empty" in status

        (corpus / "formulary.csv").unlink()
        (corpus / "harbour-rainfall.csv").write_text("Harbour,Rain (mm)\nOban,1700\nWick,800\n")
        report = add_in_time(cluster, corpus, prune=True)
        assert (report.files, report.removed) == (1, 1)
        assert_like_a_clean_run(cluster, corpus, tmp_path / "again")

    def test_a_detached_job_outlives_its_files_and_a_worker_killed_in_mid_write(
        self, cli, cluster, workers, environment, file, tmp_path
    ):
        def submit_and_leave():
            assert "Sent 1 file" in cli("index", file, "--detach", env=environment).stderr
            file.rename(tmp_path / "away")

        with workers.one_held(submit_and_leave) as pid:
            workers.kill(pid)
        workers.start()
        wait_for_jobs(cluster)
        assert_like_a_clean_run(cluster, (tmp_path / "away").rename(file), tmp_path)

    def test_a_record_that_keeps_killing_workers_is_set_aside(self, cluster, workers, file):
        file.write_text(record("t1") + record("t2", "POISON") + record("t3"))
        report = add_in_time(cluster, file)
        (problem,) = report.problems
        assert problem.cause == "line 2: set aside, since workers failed on it 3 times"
        assert {hit.id for hit in cluster.search("trial")} == {"t1", "t3"}

    def test_a_job_outlives_a_restart_of_each_server_and_queries_fail_meanwhile(
        self, cluster, workers, environment, stand_in, file, tmp_path
    ):
        control = given("TABSEARCH_TEST_CONTROL")
        with ThreadPoolExecutor() as pool:
            runs = []
            with workers.one_held(lambda: runs.append(pool.submit(add_in_time, cluster, file))):
                if cluster.settings.qdrant_url == stand_in.url:
                    stand_in.stop()
                    assert_queries_fail(cluster, "Cannot reach Qdrant")
                subprocess.run([control, "--stop", "opensearch"], check=True)
            try:
                assert_queries_fail(cluster, "Cannot reach the catalog")
                subprocess.run([control, "--stop", "redis"], check=True)
                status = command("status", "--json", env=environment)
                catalog, _, queue = json.loads(status.stdout)["servers"]
                assert (status.exit_code, catalog["is_up"], queue["is_up"]) == (1, False, False)
            finally:
                for server in ("redis", "opensearch"):
                    subprocess.run([control, "--start", server], check=True)
                if cluster.settings.qdrant_url == stand_in.url:
                    stand_in.start()
            report = runs[0].result()
        assert (report.tables, report.problems) == (14, [])
        assert_like_a_clean_run(cluster, file, tmp_path)


def assert_queries_fail(cluster, message):
    from fastapi.testclient import TestClient

    from tabsearch.search.api.access import Access
    from tabsearch.search.api.app import create_app

    with Index(settings=cluster.settings) as index:
        with pytest.raises(StoreError, match=message):
            index.search("trial")
        client = TestClient(create_app(index, Access("127.0.0.1")), "http://127.0.0.1")
        assert client.post("/v1/search", json={"text": "trial"}).status_code == 503


def test_a_worker_with_another_model_or_typer_refuses_the_work(
    cli, cluster, environment, file, tmp_path
):
    other = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    config = json.loads((other / "config.json").read_text())
    (other / "config.json").write_text(json.dumps(config | {"schema_weight": 0.123}))
    (tmp_path / "terms").mkdir()
    (tmp_path / "terms" / "drug.txt").write_text("zzzumab\n")
    cluster.add(file, wait=False)
    assert "was made with model" in cli("worker", "--model", other, env=environment, code=1).stderr

    workers = Workers(tmp_path, environment)
    workers.start(TABSEARCH_TERMS=str(tmp_path / "terms"))
    try:
        wait_for(lambda: "Every worker refuses" in cluster.cluster_status().jobs[0].hindrance)
    finally:
        workers.stop()
    assert "Refusing job" in (tmp_path / "log").read_text()
    assert cluster.status().vectors["tables"] == 0
