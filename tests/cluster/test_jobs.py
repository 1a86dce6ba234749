"""Jobs on the real servers, with the test itself as the worker, so that it sets the order."""

# ruff: noqa: E402

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ..store.servers import require_the_extra

require_the_extra()

from tabsearch import Index
from tabsearch.errors import StoreError, UsageError
from tabsearch.indexer import batches
from tabsearch.indexer.batches import Task
from tabsearch.indexer.cluster import working
from tabsearch.indexer.cluster.jobs import Job, Parcel, Recipe
from tabsearch.indexer.cluster.ledger import JobLedger, Ledger
from tabsearch.indexer.cluster.tending import tend
from tabsearch.indexer.readers import Part

from .checks import (
    add_in_time,
    assert_like_a_clean_run,
    assert_same_contents,
    forget_jobs,
    leftovers,
    record,
    wait_for,
    write_records,
)


class Hand:
    def __init__(self, index, broker):
        self._index, self._broker, self.ledger = index, broker, Ledger(broker)

    def submit(self, path):
        before = {each.job.id for each in self.ledger.open_jobs()}
        assert self._index.add(path, wait=False).queued
        (job,) = (each for each in self.ledger.open_jobs() if each.job.id not in before)
        return job

    def work(self, job, *names):
        for name in names or sorted(job.parcels()):
            working.work_on(self._index.stores, self._broker, job.job.id, name)

    def tend(self):
        tend(self._index.stores, self._broker)

    def complete(self, job):
        self.work(job)
        self.tend()
        assert not job.is_open()


@pytest.fixture
def hand(cluster, broker):
    return Hand(cluster, broker)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "corpus").mkdir()
    return write_records(tmp_path / "corpus" / "trials.jsonl", 12)


def once(monkeypatch, module, name, action):
    """Runs an action just before the next call of a function."""
    original = getattr(module, name)

    def replacement(*arguments):
        monkeypatch.setattr(module, name, original)
        action()
        return original(*arguments)

    monkeypatch.setattr(module, name, replacement)


def test_a_file_shows_only_when_whole_whatever_the_order_and_repeats(cluster, hand, file, tmp_path):
    job = hand.submit(file)
    first, *others = sorted(job.parcels())
    repeated, _ = job.load(others[0])
    hand.work(job, *others[::-1])
    hand.tend()
    assert cluster.search("trial") == []
    assert cluster.status().unfinished == [str(file)]
    job.add(repeated)
    hand.work(job, first, first, repeated.name)
    hand.complete(job)
    assert_like_a_clean_run(cluster, file, tmp_path)


def test_a_run_takes_up_where_a_lost_job_stopped(cluster, hand, file, tmp_path):
    job = hand.submit(file)
    done = len(job.load("0")[0].tasks)
    hand.work(job, "0")
    forget_jobs(cluster.settings)
    job = hand.submit(file)
    numbers = [task.number for name in sorted(job.parcels()) for task in job.load(name)[0].tasks]
    assert numbers == list(range(done, 12))
    hand.complete(job)
    assert_like_a_clean_run(cluster, file, tmp_path)


def test_a_waiting_submitter_sends_again_what_redis_has_lost(cluster, broker, hand, file):
    with ThreadPoolExecutor() as pool:
        run = pool.submit(add_in_time, cluster, file)
        (job,) = wait_for(hand.ledger.open_jobs)
        wait_for(lambda: not job.is_being_sent())
        broker.call(lambda redis: redis.hdel(broker.key("job", job.job.id, "parcels"), "0"))
        hand.work(job)
        hand.tend()
        assert cluster.status().tables == 0
        (again,) = wait_for(lambda: [j for j in hand.ledger.open_jobs() if not j.is_being_sent()])
        hand.complete(again)
        assert (run.result().files, run.result().tables) == (1, 12)


@pytest.mark.parametrize("moment", [None, (working, "write"), (batches, "write_vectors")])
def test_a_late_parcel_of_an_older_version_leaves_nothing(
    cluster, hand, file, tmp_path, monkeypatch, moment
):
    older = hand.submit(write_records(file, 3, "older"))

    def overtake():
        file.write_text(record("n1", "newer") + record("n2", "newer"))
        hand.work(hand.submit(file))
        hand.tend()

    if moment:
        once(monkeypatch, *moment, overtake)
    else:
        overtake()
    hand.complete(older)
    assert_like_a_clean_run(cluster, file, tmp_path)
    assert leftovers(cluster)["outcomes"] == 2
    (verdict,) = older.verdicts().values()
    assert verdict.failed
    assert "another command replaced" in verdict.problems[0]


def test_two_workers_cannot_both_take_one_id(cluster, hand, file, monkeypatch):
    file.write_text(record("same", "first " * 300) + record("same", "second"))
    job = hand.submit(file)
    second = threading.Thread(target=hand.work, args=(job, "1"))

    def race():
        second.start()
        second.join(1)

    once(monkeypatch, cluster.stores.catalog(), "add", race)
    hand.work(job, "0")
    second.join()
    hand.complete(job)
    assert cluster.table("same").caption.startswith("first")
    (problem,) = cluster.status().problems
    assert cluster.table(problem.split()[-1]).caption.startswith("second")


def test_an_outage_is_no_crash_but_a_file_that_dies_half_written_is_never_shown(
    cluster, hand, file, monkeypatch
):
    job = hand.submit(write_records(file, 1))

    def fail(*_):
        raise error

    monkeypatch.setattr(batches, "write_vectors", fail)
    error = StoreError("The server is away.")
    hand.work(job, *"0" * 4)
    assert job.complaint() == "The server is away."
    error = MemoryError()
    for _ in range(working.MAX_CRASHES):
        with pytest.raises(MemoryError):
            hand.work(job)
    hand.complete(job)
    assert leftovers(cluster) == {}
    (status,) = cluster.cluster_status().jobs
    assert status.failures == [f"{file}: line 1: set aside, since workers failed on it 3 times"]


def test_the_submitter_waits_while_the_queue_is_full(cluster, hand, file):
    file.write_text("".join(record(f"t{n}").rstrip() + " " * 600_000 + "\n" for n in range(4)))
    waits = threading.Semaphore(0)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(cluster.add, file, wait=False, progress=lambda *_: waits.release())
        for _ in range(6):
            assert waits.acquire(timeout=60)
        (job,) = hand.ledger.open_jobs()
        assert sorted(job.parcels()) == ["0", "1"]
        hand.work(job)
        assert run.result().queued == 1
    hand.complete(job)
    assert cluster.status().tables == 4


def test_a_large_part_with_any_name_travels_whole(cluster_settings, broker):
    parts = [Part("\udcff.csv", random.Random(0).randbytes(9_000_000)), Part("b", b"\n", "m", 2)]
    parcel = Parcel("0", [Task("root", "path", "r", n, part) for n, part in enumerate(parts)])
    job = JobLedger(broker, Job("large", [], 1, Recipe("model", "reading")))
    job.add(parcel)
    assert job.load("0")[0] == parcel
    forget_jobs(cluster_settings)


def test_an_embedded_index_moves_without_encoding_even_if_interrupted(
    cluster, example_index, monkeypatch
):
    monkeypatch.setattr("tabsearch.indexer.sweeping._STEP_TABLES", 7)  # It sweeps in steps.

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("tabsearch.models.tabbin.Encoder.run", None)
        with pytest.raises(KeyboardInterrupt):
            example_index.move_to(cluster, interrupt)
        assert cluster.status().tables == 0
        assert example_index.move_to(cluster) == example_index.status().tables
    assert_same_contents(cluster, example_index)
    with pytest.raises(UsageError, match="holds an index already"):
        example_index.move_to(cluster)

    example = example_index.search("adverse events", k=1)[0].id
    for query in (
        {"text": "harbour rainfall"},
        {"text": "survival", "source": "lung-trial.xml"},
        {"where": "overall survival > 1 year"},
        {"table": example},
        {"table": example, "column": 0},
        {"table": example, "column": 0, "joinable": True},
        {"entity": "bevacizumab"},
    ):
        ours, theirs = (index.search(**query, k=3) for index in (cluster, example_index))
        assert [h.score for h in ours] == pytest.approx([h.score for h in theirs], abs=0.01), query
        assert [hit.id for hit in ours[:1]] == [hit.id for hit in theirs[:1]], query


def test_without_redis_this_machine_fills_and_rebuilds_the_servers(cluster, file, tmp_path):
    with Index(settings=cluster.settings.model_copy(update={"redis_url": None})) as direct:
        assert direct.add(file).tables == direct.reindex() == 12
    assert_like_a_clean_run(cluster, file, tmp_path)
