"""Adding, changing, removing and moving files."""

import json
import os
import shutil

import pytest

from tabsearch import Index, read_tables
from tabsearch.errors import NotFoundError, StoreError, UsageError
from tabsearch.indexer import toolkit


def write_csv(path, *names):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("Animal,Count\n" + "".join(f"{name},{n}\n" for n, name in enumerate(names, 1)))
    return path


def write_records(path, **captions):
    html = "<table><caption>{}</caption><tr><th>A</th><th>B</th></tr><tr><td>x</td><td>1</td></tr>"
    lines = [json.dumps({"id": id, "html": html.format(text)}) for id, text in captions.items()]
    path.write_text("\n".join(lines))
    return path


def first_cells(index):
    return sorted(hit.excerpt.grid.rows[1][0] for hit in index.search("animal", k=100))


def test_unchanged_files_are_skipped_even_when_touched(index, corpus):
    first = index.add(corpus)
    assert (first.files, first.tables, first.problems) == (6, 13, [])
    os.utime(corpus / "formulary.csv")
    again = index.add(corpus)
    assert (again.files, again.unchanged) == (0, 6)


def test_a_change_that_keeps_size_and_date_is_seen(index, tmp_path):
    file = write_csv(tmp_path / "data/a.csv", "otter", "mink")
    index.add(file)
    before = file.stat()
    write_csv(file, "heron", "mink")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert index.add(file).files == 1
    assert first_cells(index) == ["heron"]


def test_files_are_read_again_when_the_reading_changes(tmp_path, monkeypatch):
    file = write_csv(tmp_path / "data/a.csv", "otter", "mink")
    with Index(tmp_path / "index") as index:
        index.add(file)
    monkeypatch.setattr(toolkit, "_DOCUMENTS_VERSION", -1)
    with Index(tmp_path / "index") as index:
        assert index.add(file).files == 1
        assert index.status().tables == 1


def test_a_folder_of_the_same_name_does_not_replace_another(index, tmp_path):
    write_csv(tmp_path / "one/data/a.csv", "otter", "mink")
    write_csv(tmp_path / "two/data/a.csv", "heron", "mink")
    index.add(tmp_path / "one/data")
    index.add(tmp_path / "two/data", prune=True)
    assert first_cells(index) == ["heron", "otter"]


def test_folders_that_share_a_file_both_keep_it(index, tmp_path):
    for name in ("one", "two"):
        index.add(write_csv(tmp_path / name / "a.csv", "otter", "mink").parent)
    assert first_cells(index) == ["otter", "otter"]


@pytest.mark.parametrize("order", [("a/b/x.csv", "a/b", "a"), ("a", "a/b", "a/b/x.csv")])
def test_a_file_reached_by_several_paths_is_indexed_once(index, tmp_path, order):
    write_csv(tmp_path / "a/b/x.csv", "otter", "mink")
    for path in order:
        index.add(tmp_path / path)
    assert index.status().tables == 1


def test_only_prune_drops_files_that_are_gone(index, tmp_path):
    gone = write_csv(tmp_path / "data/a.csv", "otter", "mink")
    write_csv(tmp_path / "data/b.csv", "heron", "mink")
    index.add(tmp_path / "data")
    gone.unlink()
    index.add(tmp_path / "data")
    assert first_cells(index) == ["heron", "otter"]
    assert index.add(tmp_path / "data", prune=True).removed == 1
    assert first_cells(index) == ["heron"]
    assert index.status().vectors == {"tables": 1, "columns": 2, "entities": 0}


def test_pruning_a_missing_or_unmounted_folder_deletes_nothing(index, tmp_path):
    folder = write_csv(tmp_path / "data/a.csv", "otter", "mink").parent
    index.add(folder)
    shutil.rmtree(folder)
    assert index.add(folder, prune=True).failed == 1
    folder.mkdir()
    index.add(folder, prune=True)
    assert first_cells(index) == ["otter"]


def test_a_file_that_has_become_unreadable_keeps_its_tables(index, corpus):
    index.add(corpus)
    (corpus / "lung-trial.xml").write_text("<article><body><table-wrap><tab")
    report = index.add(corpus, prune=True)
    assert [os.path.split(problem.source)[1] for problem in report.problems] == ["lung-trial.xml"]
    assert index.status().tables == 13


@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_corpus_keeps_its_ids_and_has_no_duplicates(index, corpus, relocate):
    index.add(corpus)
    before = index.search("rainfall")[0]
    relocate(corpus, corpus.with_name("elsewhere"))
    assert index.add(corpus.with_name("elsewhere")).unchanged == 6
    after = index.search("rainfall")[0]
    assert after.id == before.id
    assert after.source == str(corpus.with_name("elsewhere") / "harbour-rainfall.csv")


def test_a_copied_index_works(index, corpus, tmp_path):
    index.add(corpus)
    expected = [hit.to_dict() for hit in index.search("rainfall")]
    index.close()
    with Index(shutil.move(tmp_path / "index", tmp_path / "moved")) as moved:
        assert [hit.to_dict() for hit in moved.search("rainfall")] == expected


def test_ids_are_those_that_reading_gives_and_a_prefix_finds_them(example_index, examples):
    for table in read_tables(examples / "corpus"):
        assert len(table.id) == 20
        assert example_index.table(table.id[:8]).grid.rows == table.grid.rows


def test_a_whole_id_wins_and_an_ambiguous_prefix_is_refused(index, tmp_path):
    index.add(write_records(tmp_path / "a.jsonl", t1="One", t10="Ten"))
    assert index.table("t1").caption == "One"
    with pytest.raises(UsageError, match="t1, t10"):
        index.table("t")


def test_an_id_that_another_source_uses_is_reported_and_both_tables_are_kept(index, tmp_path):
    index.add(write_records(tmp_path / "z.jsonl", t1="First"))
    second = write_records(tmp_path / "a.jsonl", t1="Second")
    for _ in range(2):
        (problem,) = index.add(second).problems
        assert "t1 is already used" in problem.cause and "z.jsonl" in problem.cause
    assert index.table("t1").caption == "First"
    assert index.table(problem.cause.split()[-1]).caption == "Second"


def test_a_bad_record_is_named_by_its_line_and_the_rest_are_indexed(index, tmp_path):
    file = write_records(tmp_path / "a.jsonl", t1="One", t2="Two")
    file.write_text(file.read_text().replace("\n", "\n{broken\n"))
    report = index.add(file)
    assert report.tables == 2
    assert [problem.cause[:6] for problem in report.problems] == ["line 2"]


def test_link_loops_and_odd_names_do_not_stop_a_run(index, tmp_path):
    folder = tmp_path / "data"
    write_csv(folder / os.fsdecode(b"caf\xe9 [x]\n.CSV"), "otter", "mink")
    (folder / "loop").symlink_to(folder)
    (folder / "self.csv").symlink_to(folder / "self.csv")
    os.mkfifo(folder / "pipe.csv")
    report = index.add(folder, prune=True)
    assert (report.tables, len({problem.cause for problem in report.problems})) == (1, 3)
    assert index.add(folder, prune=True).unchanged == 1
    assert first_cells(index) == ["otter"]


def test_remove_drops_a_source_and_refuses_an_unknown_one(index, corpus):
    index.add(corpus)
    with pytest.raises(NotFoundError):
        index.remove([corpus / "formulary.csv", corpus / "formula"])
    assert index.remove(corpus / "formulary.csv") == 1
    assert (corpus / "formulary.csv").exists()
    assert index.status().tables == 12
    assert "Capecitabine" not in [hit.text for hit in index.search(entity="Cetuximab", k=200)]


def test_a_newer_format_is_refused(index, corpus):
    index.add(corpus / "formulary.csv")
    index.stores.save(index.stores.manifest().model_copy(update={"format": 99}))
    for action in (lambda: index.search("x"), lambda: index.add(corpus)):
        with pytest.raises(StoreError, match="format 99"):
            action()
