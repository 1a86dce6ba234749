"""The benchmark measures real runs. No figure is held to a limit here."""

import json
import re
from itertools import islice

import pytest

from tabsearch import Index
from tabsearch.benchmark.corpus import read_originals, varied
from tabsearch.benchmark.measuring import run
from tabsearch.benchmark.peer import against_the_peer
from tabsearch.benchmark.queries import time_queries
from tabsearch.benchmark.scale import Sample
from tabsearch.errors import TabsearchError

HTML = """<table><caption>Birds &amp; otters along rivers in 2021</caption>
<tr><th>Animal</th><th colspan="1">Count</th><th>Each</th></tr>
<tr><td>Otter</td><td>142</td><td>3</td></tr><tr><td>Heron</td><td>37.5</td><td>4</td></tr></table>"""


def test_varied_tables_keep_their_markup_and_differ_in_their_texts():
    tables = list(islice(varied([HTML]), 50))
    assert len(set(tables)) == 50
    assert tables == list(islice(varied([HTML]), 50))
    for table in tables:
        assert re.findall("<.*?>|&amp;", table) == re.findall("<.*?>|&amp;", HTML)


def test_a_sample_is_built_and_every_kind_of_query_is_timed(tmp_path):
    sample = Sample(tmp_path, 15)
    figures = {f.name: f.value for f in [*sample.build([HTML]), *time_queries(sample)]}
    with Index(sample.index) as index:
        assert index.status().tables == 15
    assert figures["exact top 10 kept for columns"] == 100
    for kind in ("text", "column", "entity", "table", "where", "text and where"):
        p50, p95 = (figures[f"{kind} query at 15 tables, p{rank}"] for rank in (50, 95))
        assert 0 < p50 < p95


def test_the_peer_runs_on_the_same_file(tmp_path):
    file = tmp_path / "tables.jsonl"
    file.write_text("\n".join(json.dumps({"id": name, "html": HTML}) for name in "ab"))
    assert read_originals([file]) == [HTML, HTML]
    rate, ratio = against_the_peer(file, tmp_path / "index")
    assert (rate.unit, ratio.unit) == ("tables/s", "times")
    assert rate.value > 0 and ratio.value > 0


def test_a_command_that_fails_gives_no_figure(tmp_path):
    with pytest.raises(TabsearchError, match="No index at"):
        run("status", "--index", tmp_path)
