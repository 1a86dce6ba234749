"""Corpora for the cluster's tests, and comparing two indexes."""

import json
import re
import time
from contextlib import closing

import pytest

from tabsearch import Index
from tabsearch.store.records import COLLECTIONS

DRUGS = ["Aspirin", "Heparin", "Warfarin", "Insulin", "Metformin", "Codeine", "Morphine"]


def record(id, word="trial", number=0):
    rows = "".join(
        f"<tr><td>{DRUGS[(number + n) % len(DRUGS)]}</td><td>{number + n} mg</td></tr>"
        for n in range(3)
    )
    html = f"<table><caption>{word} {id}</caption><tr><th>Drug</th><th>Dose</th></tr>{rows}</table>"
    return json.dumps({"id": id, "html": html}) + "\n"


def write_records(path, count, word="trial"):
    path.write_text("".join(record(f"t{n}", word, n) for n in range(count)))
    return path


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def add_in_time(index, path, seconds=150, **options):
    """A submitter waits for its workers for ever, and a test must not."""
    deadline = time.monotonic() + seconds

    def check(*_):
        assert time.monotonic() < deadline, "the job never finished"

    return index.add(path, progress=check, **options)


def contents(index):
    """All that an index holds, without the keys and revisions, which differ between runs."""
    view = index.stores.view()
    catalog, sources = view.catalog, view.catalog.sources()
    records = {
        "sources": [
            (s.path, s.live.digest, s.live.problems, s.pending, s.retired, s.stale) for s in sources
        ],
        "vectors": index.status().vectors,
    }
    entries = list(catalog.scan([source.live.id for source in sources]))
    tables = {entry.key: entry.id for entry in entries}
    keys = [key for entry in entries for key in entry.block_keys + entry.column_keys]

    def by_id(found):
        return {re.sub(r"\w+", lambda m: tables[m[0]], k, count=1): v for k, v in found.items()}

    entities = catalog.entities(keys)
    words = sorted({word for entry in entries for word in entry.caption.lower().split()})
    records |= {
        "entries": sorted(entry._replace(key="", revision="") for entry in entries),
        "sketches": by_id(catalog.sketches(keys)),
        "bodies": by_id(catalog.bodies(keys)),
        "entities": by_id(entities),
        "words": catalog.frequencies("text", ["*", *words]),
        "columns": catalog.frequencies("column", ["*"]),
    }
    vectors = by_id(view.vectors.get("tables", tables) | view.vectors.get("columns", keys))
    return records, vectors | view.vectors.get("entities", set().union(*entities.values()))


def assert_same_contents(index, other):
    (records, vectors), (other_records, other_vectors) = contents(index), contents(other)
    assert records == other_records
    assert vectors.keys() == other_vectors.keys()
    for key, vector in vectors.items():
        assert abs(vector - other_vectors[key]).max() == pytest.approx(0, abs=2e-3), key


def assert_like_a_clean_run(index, path, tmp_path):
    with Index(tmp_path / "clean") as clean:
        clean.add(path)
        assert_same_contents(index, clean)


def leftovers(index):
    """How many records each index and collection holds, if it holds any."""
    from tabsearch.store.servers.elastic import Elastic

    vectors = index.stores.view().vectors
    counts = {f"{name} vectors": vectors.count(name) for name in COLLECTIONS}
    with closing(Elastic(index.settings)) as elastic:
        for name in ("documents", "tables", "outcomes", "sources"):
            elastic.refresh(name)
            counts[name] = elastic.request("GET", elastic.path(name, "/_count"))["count"]
    return {name: count for name, count in counts.items() if count}


def forget_jobs(settings):
    """As if Redis had lost its data."""
    from tabsearch.indexer.cluster.broker import Broker

    with closing(Broker(settings)) as broker:
        keys = broker.call(lambda redis: redis.keys(broker.key("*")))
        broker.call(lambda redis: redis.delete(broker.key("open"), *keys))
