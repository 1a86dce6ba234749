"""The contract of a Catalog. Every implementation passes the same tests."""

import random
import threading
from contextlib import ExitStack, closing

import pytest

from tabsearch.errors import NotFoundError
from tabsearch.settings import Settings
from tabsearch.store.opening import open_catalog
from tabsearch.store.protocols import MAX_HOLDERS, MAX_QUERY_TERMS
from tabsearch.store.records import Outcome

from .fronts import ElasticsearchDisguise
from .samples import source, table


@pytest.fixture(params=["embedded", "server", "server through the official client"])
def settings(request, tmp_path):
    if request.param == "embedded":
        yield Settings(index=tmp_path / "index")
    elif request.param == "server":
        yield request.getfixturevalue("servers")
    else:
        servers = request.getfixturevalue("servers")
        with ElasticsearchDisguise(servers.elasticsearch_url) as front:
            yield servers.model_copy(update={"elasticsearch_url": front.url})


@pytest.fixture
def catalog(settings):
    with closing(open_catalog(settings, create=True)) as catalog, catalog.writing():
        yield catalog


def publish(catalog, tables):
    catalog.add(tables)
    catalog.put_sources([source("a", live="r1")])


def test_an_index_must_be_made_before_it_is_opened(settings):
    with pytest.raises(NotFoundError, match="tabsearch index"):
        open_catalog(settings.model_copy(update={"namespace": "never_made"}), create=False)


def test_a_second_writer_waits_for_the_first(settings):
    with ExitStack() as stack:
        first = stack.enter_context(closing(open_catalog(settings, create=True)))
        second = stack.enter_context(closing(open_catalog(settings, create=False)))
        seen = []

        def write_second():
            with second.writing():
                seen.append(second.read_file("note"))

        with first.writing():
            waiter = threading.Thread(target=write_second)
            waiter.start()
            waiter.join(0.3)
            first.write_file("note", b"first")
        waiter.join()
    assert seen == [b"first"]


def test_files_and_sources_come_back_as_they_were_put(catalog):
    large = random.Random(0).randbytes(4_100_000)
    for data in (large, b"short", b"", None):
        catalog.write_file("model/x y", data)
        assert catalog.read_file("model/x y") == data

    sources = [source("a", "r1", "r2", stale=True), source("b/" + "é" * 600, retired=["r0"])]
    catalog.put_sources(sources[::-1])
    assert catalog.sources() == sources
    assert catalog.sources([("root", "a"), ("root", "a"), ("other", "a")]) == sources[:1]
    assert catalog.sources([]) == []
    catalog.put_sources([source("a", "r3"), source(sources[1].path), source("never there")])
    assert catalog.sources() == [source("a", "r3")]


def test_a_table_is_visible_only_while_its_revision_is_live(catalog):
    old, new = (table(key, r, id="t", columns=[["x"]]) for key, r in [("k1", "r1"), ("k2", "r2")])

    def visible():
        entries = catalog.entries(["k1", "k2", "k3"])
        assert catalog.find("t", 5) == list(entries.values())
        assert catalog.visible(["k1", "k2", "k3"]) == set(entries)
        assert catalog.holders(["x", "y"]) == {"x": [f"{key}#0" for key in entries], "y": []}
        return list(entries.values())

    catalog.put_sources([source("a", pending="r1")])
    catalog.add([old, new])
    assert visible() == []
    assert catalog.claimants(["t", "u"]) == [old.entry]
    catalog.put_sources([source("a", "r1", "r2")])
    assert visible() == [old.entry]
    assert sorted(catalog.claimants(["t"])) == [old.entry, new.entry]
    catalog.put_sources([source("a", "r2", retired=["r1"])])
    assert visible() == catalog.claimants(["t"]) == [new.entry]
    assert list(catalog.scan(["r1"])) == [old.entry]


def test_adding_twice_is_adding_once_and_dropping_leaves_nothing(catalog):
    kept = table("k1", text="both kept", columns=[["b", "a"], []])
    doomed = table("k2", "r2", path="b", text="both doomed", columns=[["a"]])
    outcomes = [Outcome("r2", part, 1, [f"problem {part}"]) for part in (2, 9, 10)]
    for _ in range(2):
        catalog.add([kept, doomed])
        catalog.finish([*outcomes[::-1], Outcome("r1", 0, 1, [])])
    assert catalog.outcomes("r2") == outcomes
    catalog.put_sources([source("a", "r1"), source("b", retired=["r2"])])
    assert catalog.frequencies("text", ["both", "doomed", "absent"]) == [2, 1, 0]

    catalog.drop(["r2", "never there"])
    assert catalog.frequencies("text", ["both", "doomed"]) == [1, 0]
    assert catalog.search("text", ["both"], 5) == ["k1/0"]
    assert list(catalog.scan(["r1", "r2"])) == [kept.entry]
    assert (catalog.outcomes("r2"), len(catalog.outcomes("r1"))) == ([], 1)
    assert catalog.sketches(["k1/0", "k1#0", "k2/0"]) == {"k1/0": b"\x00\xffk1", "k1#0": b""}
    assert catalog.bodies(["k1/0", "k2/0"]) == {"k1/0": b"body k1"}
    assert catalog.entities(["k1#0", "k1#1", "k2#0"]) == {"k1#0": ["b", "a"], "k1#1": []}


def test_terms_and_ids_are_taken_as_they_are(catalog):
    odd = ["*", "+again", "Upper", "os:1f:-3", '"(95%', "covid-19", "a\u00a0b", "中", "x" * 300]
    ids = ["a*", "a*b", "a?", "ab", "a中", "b"]
    others = [table(f"k{9 - n}", id=id, text="plain") for n, id in enumerate(ids)]
    publish(catalog, [table("odd", text=" ".join(odd)), *others])
    assert catalog.frequencies("text", odd) == [1] * len(odd)
    assert catalog.frequencies("text", ["upper", "again", "covid", "a", "x" * 255]) == [0] * 5
    assert catalog.search("text", ["*", "pla*", "text:plain"], 9) == ["odd/0"]
    assert [entry.id for entry in catalog.find("a", 9)] == ids[:5]
    assert [entry.id for entry in catalog.find("a", 2)] == ids[:2]
    assert [entry.id for entry in catalog.find("a*", 9)] == ["a*", "a*b"]


def test_words_rank_count_and_select_documents(catalog):
    publish(
        catalog,
        [
            table("k1", text="common filler", quantities="age age:1", columns=[["a", "b", "c"]]),
            table("k2", text="common rare", quantities="age age:2", columns=[["a", "a", "z"]]),
            table("k3", text="common common", quantities="dose age:2", columns=[["y"]]),
        ],
    )
    assert catalog.search("text", ["common", "rare"], 9) == ["k2/0", "k3/0", "k1/0"]
    assert catalog.search("text", ["common", "rare"], 1) == ["k2/0"]
    assert catalog.search("text", ["rare"], 9, among={"k1", "k2"}) == ["k2/0"]
    assert catalog.search("column", ["rare"], 9) == []
    members = ["a", "b", *(f"absent{n}" for n in range(MAX_QUERY_TERMS - 2))]
    assert catalog.overlap("members", members, 9, {"k1", "k2"}) == {"k1#0": 2, "k2#0": 1}
    assert catalog.overlap("members", members, 1) == {"k1#0": 2}
    assert sorted(catalog.select("quantities", [["age:1", "age:2"], ["age"]])) == ["k1/0", "k2/0"]

    assert catalog.search("text", [], 9) == catalog.search("text", ["rare"], 9, set()) == []
    assert catalog.select("quantities", [["age"], []]) == []
    assert catalog.frequencies("text", []) == list(catalog.scan([])) == catalog.claimants([]) == []
    assert catalog.entries([]) == catalog.sketches([]) == catalog.holders([]) == {}


def test_results_are_not_cut_at_ten_thousand(catalog):
    hidden = table("k0", "r0", columns=[["everywhere"]] * 2100)
    wide = table("k1", columns=[["everywhere"]] * 10_050 + [["everywhere", "last"]])
    publish(catalog, [hidden, wide])
    assert len(set(catalog.select("members", [["everywhere"]]))) == 12_151
    many = {"k1", *(f"absent{n}" for n in range(70_000))}
    assert len(set(catalog.search("column", ["*"], 10_020, many))) == 10_020
    assert catalog.holders(["everywhere", "last"]) == {
        "everywhere": sorted(wide.entry.column_keys)[:MAX_HOLDERS],
        "last": ["k1#10050"],
    }
