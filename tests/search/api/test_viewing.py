import json
from urllib.parse import quote

import pytest

from tabsearch.search.api.models import TableReply
from tabsearch.table.export import FORMATS
from tabsearch.table.record import describe


@pytest.fixture(scope="module")
def table(example_index):
    return example_index.table(example_index.search("outcomes by cohort and location")[0].id)


def test_a_table_comes_as_json_by_the_start_of_its_id(server, table):
    reply = server.get(f"/v1/tables/{table.id[:8]}").json()
    assert reply == describe(table)
    assert reply.keys() <= TableReply.model_fields.keys()


@pytest.mark.parametrize("form", ["html", "csv", "markdown", "tidy"])
def test_a_table_comes_in_each_export_format(form, server, table):
    reply = server.get(f"/v1/tables/{table.id}?format={form}")
    assert reply.text == FORMATS[form](table)
    assert reply.headers["content-type"].endswith("charset=utf-8")


def test_an_id_may_hold_any_character(keyed):
    id = "papers/2020 #1?é%2F"
    html = "<table><tr><th>Moth<th>Span<tr><td>Atlas<td>25<tr><td>Luna<td>11</table>"
    keyed.upload("ids.jsonl", json.dumps({"id": id, "html": html}))
    assert keyed.get(f"/v1/tables/{quote(id, safe='')}").json()["id"] == id


def test_a_long_table_is_whole_unless_a_page_is_asked_for(keyed, long_table):
    lines = keyed.get(f"/v1/tables/{long_table}?format=csv").text.splitlines()
    assert (len(lines), lines[-1]) == (6501, "item 6500,19500,4,10")


def test_the_pages_of_a_long_table_hold_each_row_once(keyed, long_table):
    names, row = [], 0
    while row < 6501:
        reply = keyed.get(f"/v1/tables/{long_table}?row={row}").json()
        assert reply["page"]["start"] == max(row, 1)
        assert len(reply["grid"]) < 2000
        names += [cells[0] for cells in reply["grid"][1:]]
        row = reply["page"]["stop"]
    assert names == [f"item {n}" for n in range(1, 6501)]


@pytest.mark.parametrize("row", [1000, 1001, 4321, 6500])
def test_a_page_holds_the_row_that_was_asked_for(row, keyed, long_table):
    reply = keyed.get(f"/v1/tables/{long_table}?row={row}").json()
    assert reply["grid"][reply["page"]["rendering"]["rows"].index(row)][0] == f"item {row}"


def test_a_wrong_request_for_a_table_is_explained(server, table, refusal):
    assert "rows 0 to 4" in refusal(server.get(f"/v1/tables/{table.id}?row=5"), 422)
    assert "'tidy'" in refusal(server.get(f"/v1/tables/{table.id}?format=pdf"), 422)
    assert "Only JSON" in refusal(server.get(f"/v1/tables/{table.id}?format=csv&row=0"), 422)
    refusal(server.get("/v1/tables/no-such-id"), 404)
    refusal(server.get("/v1/search"), 405)


def test_the_sources_add_up_to_the_status(server, examples):
    status, listed = server.get("/v1/status").json(), server.get("/v1/sources").json()
    files = sorted(str(file.resolve()) for file in (examples / "corpus").iterdir())
    assert [each["source"] for each in listed["sources"]] == files
    assert sum(each["tables"] for each in listed["sources"]) == status["tables"]
    part = server.get("/v1/sources?offset=1&limit=2").json()
    assert part == {"total": status["sources"], "sources": listed["sources"][1:3]}
