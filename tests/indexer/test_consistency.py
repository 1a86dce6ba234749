"""Whatever happened on the way, an index equals one that was made in one clean run."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tabsearch import Index
from tabsearch.errors import ModelError, NotFoundError, StoreError
from tabsearch.indexer import batches
from tabsearch.models.tabbin import DEFAULT_MODEL
from tabsearch.settings import Settings
from tabsearch.store.protocols import MIN_HOLDERS

from .surveys import ANIMALS, fingerprint, in_process, start, write_corpus


def test_order_repeats_and_detours_leave_no_trace(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", seed=1)
    with Index(tmp_path / "clean", Settings(workers=2)) as clean, in_process(tmp_path / "b") as b:
        clean.add(corpus)
        write_corpus(corpus, seed=2, files=7)
        b.add(corpus)
        (corpus / "6.jsonl").unlink()
        write_corpus(corpus, seed=1)
        for file in sorted(corpus.iterdir(), reverse=True):
            b.add(file)
        b.add(corpus, prune=True)
        assert fingerprint(b) == fingerprint(clean)


def test_an_interrupted_file_stays_hidden_and_is_taken_up_where_it_stopped(tmp_path, monkeypatch):
    corpus = write_corpus(tmp_path / "corpus", seed=1, files=1, tables=40)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with in_process(tmp_path / "index") as index:
        index.add(corpus)
        before = fingerprint(index)[1]
        write_corpus(corpus, seed=2, files=1, tables=40)
        with pytest.raises(KeyboardInterrupt):
            index.add(corpus, progress=interrupt)
        assert {hit.caption for hit in index.search("survey", k=99)} == {"Survey 1"}
        assert len(fingerprint(index)[1]) == len(before)
        assert index.status().unfinished == [str(corpus / "0.jsonl")]

        read, tables_in = [], batches.tables_in
        monkeypatch.setattr(batches, "tables_in", lambda *a: read.append(a) or tables_in(*a))
        assert index.add(corpus).tables == 40
        assert 0 < len(read) < 40
        assert {hit.caption for hit in index.search("survey", k=99)} == {"Survey 2"}


def test_a_query_is_answered_while_another_process_has_the_index_open(cli, example_index):
    (expected,) = example_index.search("rainfall", k=1)
    done = cli("query", "rainfall", "-k", 1, "--json", "--index", example_index.settings.index)
    assert done.lines == [expected.to_dict()]
    assert example_index.search("rainfall", k=1)[0].id == expected.id


def test_preloading_keeps_the_locks_that_guard_the_catalog(cli, index, corpus):
    index.add(corpus / "formulary.csv")
    index.preload()
    cli("status", "--index", index.settings.index)  # The last to close SQLite deletes its log.
    assert (index.settings.index / "catalog.sqlite-wal").exists()


def test_two_writers_take_turns(tmp_path, examples):
    paths = [write_corpus(tmp_path / "corpus", seed=1, files=2), examples / "corpus"]
    writers = [start("index", path, "--index", tmp_path / "index") for path in paths]
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0, 0]
    with Index(tmp_path / "index") as index:
        assert index.status().tables == 24 + 13


@pytest.mark.parametrize("files", ["*.json", "status.dat"])  # The second makes Edge panic.
def test_damaged_vectors_are_named_and_rebuilt_without_the_source_files(tmp_path, files):
    corpus = write_corpus(tmp_path / "corpus", seed=1, files=2)
    with in_process(tmp_path / "index") as index:
        index.add(corpus)
        expected = fingerprint(index)
    shutil.rmtree(corpus)
    for file in (tmp_path / "index/vectors").rglob(files):
        file.write_text("!")
    with in_process(tmp_path / "index") as index:
        with pytest.raises(StoreError, match="reindex"):
            index.search("otter")
        assert index.reindex() == 24
        assert fingerprint(index) == expected
    assert len(list((tmp_path / "index/vectors").iterdir())) == 1


def test_an_index_keeps_its_own_model_and_never_mixes_two(tmp_path, corpus, monkeypatch):
    monkeypatch.setenv("TABSEARCH_CACHE", str(tmp_path / "cache"))
    model = Path(shutil.copytree(DEFAULT_MODEL, tmp_path / "model"))
    config = json.loads((model / "config.json").read_text())
    config["content_weights"]["caption"] = 0.1
    (model / "config.json").write_text(json.dumps(config))
    with Index(tmp_path / "index") as index:
        index.add(corpus / "formulary.csv", model=model)
        own = index.status().model
    shutil.rmtree(model)
    with Index(tmp_path / "index") as index, Index(tmp_path / "index") as reader:
        index.add(corpus)
        before = reader.search("rainfall")[0]
        with pytest.raises(ModelError, match="reindex"):
            index.add(corpus, model=DEFAULT_MODEL)
        assert index.status().model == own
        index.reindex()
        after = reader.search("rainfall")[0]
        assert reader.status().model != own
        assert after.id == before.id and after.score != before.score


class Changes(RuleBasedStateMachine):
    """The index against two dictionaries: what is on disk, and what should be found."""

    names = st.sampled_from([f"{letter}.csv" for letter in "abcde"])

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.corpus = self.folder / "corpus"
        self.corpus.mkdir()
        (self.corpus / ".keep").touch()
        self.index = in_process(self.folder / "index")
        self.on_disk, self.indexed = {}, {}
        for name in ("a.csv", "b.csv", "c.csv"):  # One more, and these animals get a point.
            self.save(name, ANIMALS[:5])
        self.add(prune=False)

    def save(self, name, animals):
        rows = "".join(f"{animal},{number}\n" for number, animal in enumerate(animals))
        (self.corpus / name).write_text("Animal,Count\n" + rows)
        self.on_disk[name] = animals

    @rule(name=names, animals=st.lists(st.sampled_from(ANIMALS), min_size=2, unique=True))
    def write(self, name, animals):
        self.save(name, animals)
        self.add(prune=False)

    @rule(name=names)
    def delete(self, name):
        (self.corpus / name).unlink(missing_ok=True)
        self.on_disk.pop(name, None)

    @rule(prune=st.booleans())
    def add(self, prune):
        self.index.add(self.corpus, prune=prune)
        self.indexed = ({} if prune else self.indexed) | self.on_disk

    @precondition(lambda self: self.indexed)
    @rule(name=names)
    def remove(self, name):
        if self.indexed.pop(name, None):
            self.index.remove(self.corpus / name)
        else:
            with pytest.raises(NotFoundError):
                self.index.remove(self.corpus / name)

    @rule()
    def reopen(self):
        self.index.close()
        self.index = in_process(self.folder / "index")

    @invariant()
    def the_index_holds_what_it_should(self):
        found = {
            Path(hit.source).name: [row[0] for row in self.index.table(hit.id).grid.rows[1:]]
            for hit in self.index.search("animal")
        }
        assert found == self.indexed
        every = [animal for animals in self.indexed.values() for animal in animals]
        assert {hit.text for hit in self.index.search(entity="otter", k=99)} == set(every)
        shared = sum(every.count(animal) >= MIN_HOLDERS for animal in set(every))
        counts = {"tables": len(found), "columns": 2 * len(found), "entities": shared}
        assert self.index.status().vectors == counts

    def teardown(self):
        self.index.close()
        shutil.rmtree(self.folder)


TestChanges = Changes.TestCase
TestChanges.settings = settings(max_examples=8, stateful_step_count=12)
