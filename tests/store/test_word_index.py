from tabsearch.store.embedded.words import WordIndex
from tabsearch.store.records import Document, Entry


def test_a_drop_that_was_killed_before_its_commit_ended_can_be_run_again(tmp_path):
    words = WordIndex(tmp_path, create=True)
    document = Document("key", {"text": "otter"}, b"", b"")
    entries = [Entry(name, name, "root", name, name, "", 1, 1, 1) for name in "ab"]
    words.add([(number, entry, document) for number, entry in enumerate(entries)], replacing=[])
    words.finish_merging()

    killed = WordIndex(tmp_path, create=False)
    before = (tmp_path / "meta.json").read_bytes()
    killed.drop(["a"])
    killed.stop_writing()
    (tmp_path / "meta.json").write_bytes(before)  # It is written last, after the deletions' file.
    assert len(words.search("text", ["otter"], 5, None)) == 2

    words.drop(["a"])
    assert list(words.search("text", ["otter"], 5, None)) == [1]
