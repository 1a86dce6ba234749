"""An index of each format, made once by `kept/make`, opens whole in this version."""

import tarfile
from pathlib import Path

import pytest

from tabsearch import Index
from tabsearch.models.tabbin import DEFAULT_MODEL, fingerprint
from tabsearch.store.records import FORMAT_VERSION

KEPT = Path(__file__).with_name("kept")
TABLES = 17


def assert_every_kind_of_query_works(index):
    (hit,) = index.search("median survival with bevacizumab", k=1)
    assert str(hit.evidence.cells[0]) == "Bevacizumab › Overall survival › Median (months) = 20.3"
    assert index.table(hit.id).header_rows == 2
    assert hit.id in [found.id for found in index.search(where="overall survival > 1 year")]
    assert [found.text for found in index.search(entity="otter", k=2)] == ["otter", "heron"]
    (site,) = index.search("otter", source="*site-1.csv")
    for way in ({}, {"column": "Animal"}, {"column": "Animal", "joinable": True}):
        hits = index.search(table=site.id, k=3, **way)
        assert {Path(found.source).stem for found in hits} == {"site-2", "site-3", "site-4"}


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_kept_index_answers_grows_with_its_own_model_and_moves_to_the_default(
    version, tmp_path, examples
):
    with tarfile.open(KEPT / f"version-{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with Index(tmp_path / "index") as index:
        kept = index.status()
        assert kept.tables == kept.vectors["tables"] == TABLES
        assert kept.model != fingerprint(DEFAULT_MODEL)
        assert_every_kind_of_query_works(index)

        index.add(examples / "example.html")
        assert (index.status().tables, index.status().model) == (TABLES + 1, kept.model)

        assert index.reindex() == TABLES + 1
        assert index.status().model == fingerprint(DEFAULT_MODEL)
        assert_every_kind_of_query_works(index)
