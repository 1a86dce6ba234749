import pytest

from tabsearch import read_tables
from tabsearch.benchmark.samples import WRITERS, sample_rows, write_sample


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_reads_back_as_the_same_table(tmp_path, suffix):
    write_sample(path := tmp_path / f"sample{suffix}", 60)
    (table,) = read_tables(path)
    assert (table.grid.rows, table.header_rows) == (sample_rows(60), 1)
