import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pytest

from tabsearch.search.api import limits


def birds(*names):
    return "Bird,Wingspan (cm),Eggs\n" + "".join(f"{name},{len(name)}0,2\n" for name in names)


def names_in(client, source):
    reply = client.post("/v1/search", json={"text": "bird wingspan", "source": source})
    tables = [client.get(f"/v1/tables/{hit['id']}").json() for hit in reply.json()["hits"]]
    return [row[0] for table in tables for row in table["grid"][1:]]


def test_an_upload_is_kept_indexed_replaced_and_removed(keyed):
    first = keyed.put("/v1/documents/Vögel 1.csv", content=birds("Heron", "Kite"))
    assert first.status_code == 202
    job = keyed.get(f"/v1/jobs/{first.json()['id']}?wait=60").json()
    assert (job["state"], job["tables"], job["replaced"]) == ("done", 1, False)
    kept = Path(job["source"])
    assert kept == keyed.folder.resolve() / "uploads" / "Vögel 1.csv"
    assert names_in(keyed, kept.name) == ["Heron", "Kite"]

    assert keyed.upload(kept.name, birds("Swift", "Wren"))["replaced"]
    assert names_in(keyed, kept.name) == ["Swift", "Wren"]

    assert keyed.upload(kept.name, birds("Swift", "Wren"))["tables"] == 1

    job = keyed.upload(kept.name, b"%PDF-1.4")
    assert job["state"] == "failed"
    assert "holds a PDF" in job["problems"][0]
    assert names_in(keyed, kept.name) == ["Swift", "Wren"]
    assert kept.read_text() == birds("Swift", "Wren")

    removal = keyed.delete("/v1/sources", params={"source": str(kept), "wait": 60})
    assert removal.json()["state"] == "done"
    assert names_in(keyed, kept.name) == []
    assert not kept.exists()


def test_a_file_that_cannot_be_read_is_not_kept(keyed):
    job = keyed.upload("nothing.csv", b"")
    assert (job["state"], job["problems"]) == ("failed", ["the file is empty"])
    assert not Path(job["source"]).exists()


def test_a_file_indexed_beside_the_server_is_found_and_its_removal_leaves_it_on_disk(
    keyed, cli, tmp_path, refusal
):
    namesake = Path(keyed.upload("own.csv", birds("Crane", "Stork"))["source"])
    own = tmp_path.resolve() / "own.csv"
    own.write_text(birds("Robin", "Rook"))
    cli("index", own, "--index", keyed.folder)
    assert names_in(keyed, str(own)) == ["Robin", "Rook"]

    refusal(keyed.delete("/v1/sources", params={"source": str(own.parent)}), 404)
    keyed.delete("/v1/sources", params={"source": str(own), "wait": 60})

    assert names_in(keyed, "own.csv") == ["Crane", "Stork"]
    assert own.exists()
    assert namesake.exists()


@pytest.mark.parametrize(
    "name", ["../a.csv", "/a.csv", "..\\a.csv", ".a.csv", "NUL.csv", "a\0.csv", "é" * 99 + ".csv"]
)
def test_a_name_that_is_not_a_plain_file_name_is_refused(name, keyed, refusal):
    reply = keyed.put(f"/v1/documents/{quote(name, safe='')}", content=birds("Jay"))
    assert "plain file name" in refusal(reply, 422)


def test_other_kinds_of_file_and_unknown_jobs_are_refused(keyed, refusal):
    assert ".exe" in refusal(keyed.put("/v1/documents/a.exe", content=b"MZ"), 415)
    refusal(keyed.get("/v1/jobs/none"), 404)


def test_the_queue_is_bounded_and_outlasts_a_restart(index, in_process, monkeypatch, refusal):
    monkeypatch.setattr(limits, "MAX_OPEN_JOBS", 2)
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 100)
    with index.stores.catalog(create=True).writing(), in_process(index) as client:
        refusal(client.put("/v1/documents/c.csv", content=iter([b"a" * 60] * 2)), 413)
        jobs = [
            client.put(f"/v1/documents/{name}.csv?wait=0.1", content=birds(name, "Jay")).json()
            for name in ("Auk", "Emu")
        ]
        assert [job["state"] for job in jobs] == ["running", "queued"]
        refusal(client.put("/v1/documents/d.csv", content=birds("Owl")), 429)
        with in_process(index) as second_server:
            refusal(second_server.get(f"/v1/jobs/{jobs[1]['id']}"), 404)

    with in_process(index) as client:
        assert client.get(f"/v1/jobs/{jobs[1]['id']}?wait=60").json()["state"] == "done"
        assert sorted(names_in(client, "*.csv")) == ["Auk", "Emu", "Jay", "Jay"]
    kept = (index.settings.index / "uploads").rglob("*")
    assert sorted(file.name for file in kept if file.is_file()) == ["Auk.csv", "Emu.csv"]


def test_clients_see_whole_tables_while_a_document_is_replaced(keyed):
    def version(number):
        return "Tide gauge,Version\n" + "".join(f"gauge {n},{number}\n" for n in range(2500))

    def watch():
        seen = set()
        while not is_over.wait(0.1):
            reply = keyed.post("/v1/search", json={"text": "tide gauge", "source": "tides.csv"})
            (hit,) = reply.raise_for_status().json()["hits"]
            rows = keyed.get(f"/v1/tables/{hit['id']}?format=csv").raise_for_status().text
            seen.add(rows)
        return seen

    is_over = threading.Event()
    keyed.upload("tides.csv", version(1))
    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(watch) for _ in range(4)]
        try:
            states = [keyed.upload("tides.csv", version(number))["state"] for number in (2, 3)]
        finally:
            is_over.set()
    seen = set(itertools.chain.from_iterable(client.result() for client in clients))
    assert states == ["done", "done"]
    assert len(seen) > 1
    assert seen <= {version(1), version(2), version(3)}
