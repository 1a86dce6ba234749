import gzip
import shutil
import time
from functools import partial

import anyio
import pytest

from tabsearch import Index
from tabsearch.errors import UnreadableError
from tabsearch.search.api import limits
from tabsearch.search.api.children import in_child
from tabsearch.search.api.examples import read_example
from tabsearch.search.api.models import Hit, SearchReply
from tabsearch.settings import Settings

CELLS = "Adverse event\tDrug\tPlacebo\nNausea\t3 (10.0)\t2 (6.7)\nDiarrhoea\t4 (13.3)\t1 (3.3)\n"


def hits(reply):
    assert reply.status_code == 200, reply.text
    return reply.json()["hits"]


@pytest.fixture(scope="module")
def efficacy(example_index):
    return example_index.search("efficacy by treatment", source="colorectal-trial.html")[0].id


@pytest.mark.parametrize(
    "query",
    [
        {"text": "median survival with bevacizumab", "k": 3},
        {"table": "ID", "source": "*.xml"},
        {"table": "ID", "column": 0, "joinable": True},
        {"entity": "bevacizumab"},
        {"where": "overall survival > 1 year"},
    ],
    ids=lambda query: "+".join(query),
)
def test_the_command_line_rest_and_python_give_the_same_hits(
    query, server, cli, example_index, efficacy
):
    query = {name: efficacy if value == "ID" else value for name, value in query.items()}
    flags = {"text": "{1}", "k": "-k{1}", "joinable": "--joinable"}
    arguments = [flags.get(pair[0], "--{0}={1}").format(*pair) for pair in query.items()]

    over_rest = hits(server.post("/v1/search", json=query))

    assert over_rest
    assert over_rest == [hit.to_dict() for hit in example_index.search(**query)]
    assert over_rest == cli("query", *arguments, "--json", "--index", server.folder).lines


def test_an_example_ranks_alike_as_html_as_an_upload_and_as_a_path(server, example_index, examples):
    file = examples / "corpus" / "colorectal-trial.html"
    expected = [hit.to_dict() for hit in example_index.search(table=f"{file}#2", column="Median")]
    options = {"number": 2, "column": "Median"}

    as_html = server.post("/v1/search", json={"html": file.read_text("utf-8"), **options})
    packed = gzip.compress(file.read_bytes())
    as_file = server.post("/v1/search/file", params={"name": "a.HTML.gz"} | options, content=packed)

    assert hits(as_html) == hits(as_file) == expected


def test_pasted_cells_find_tables_of_their_kind(server):
    found = hits(server.post("/v1/search/file?name=pasted.tsv&k=2", content=CELLS))
    assert "Table 4. Adverse events of any grade" in [hit["caption"] for hit in found]


def test_html_is_unicode_whatever_charset_it_names(server):
    html = '<meta charset="koi8-r"><table><tr><th>Größe<th>µg<tr><td>1<td>2<tr><td>3<td>4</table>'
    reply = server.post("/v1/search", json={"html": html, "render": True}).json()
    assert reply["example"]["headers"] == [["Größe"], ["µg"]]


def test_a_column_number_is_not_taken_for_a_header(server):
    html = "<table><thead><tr><th>Drug<th>0<tbody><tr><td>Cetuximab<td>5.1<tr><td>Erlotinib<td>6.2"

    def asked(column):
        reply = server.post(f"/v1/search/file?name=a.html&{column}=0", content=html)
        return hits(reply)[0]["evidence"]["columns"][0]["query_column"]

    assert (asked("column"), asked("column_number")) == (1, 0)


def test_the_published_model_describes_every_field_of_a_hit(server, efficacy):
    for query in ({"entity": "colon"}, {"table": efficacy, "column": 1}):
        reply = server.post("/v1/search", json=query | {"render": True}).json()
        SearchReply.model_validate(reply)
        assert reply["hits"][0].keys() <= Hit.model_fields.keys()


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        ({}, 422, "Give one of"),
        ({"text": " "}, 422, "empty"),
        ({"text": "a", "html": "<table>"}, 422, "only one"),
        ({"query": "a"}, 422, 'no field "query"'),
        ({"text": "a", "k": 1001}, 422, "k: Input should be less than or equal to 1000"),
        ({"text": "a", "column": 1}, 422, "needs the table"),
        ({"where": "tall"}, 422, "Write it like"),
        ({"where": ["age > 1"] * 21}, 422, "at most 20"),
        ({"table": "no-such-id"}, 404, "No table has an id"),
        ({"html": "<p>Words alone</p>"}, 422, "no table found"),
        ([1], 422, "JSON object"),
    ],
)
def test_a_wrong_query_is_told_what_is_wrong(query, status, words, server, refusal):
    assert words in refusal(server.post("/v1/search", json=query), status)


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        (b'{"text": ', "application/json", "not valid JSON"),
        (b'{"text": "a"}', "text/plain", "Content-Type: application/json"),
        (b'{"text": "\\ud800"}', "application/json", "nicode"),
        (b'{"\\ud800": 1}', "application/json", "nicode"),
    ],
)
def test_a_body_that_is_not_good_json_is_explained(body, kind, words, server, refusal):
    reply = server.post("/v1/search", content=body, headers={"Content-Type": kind})
    assert words in refusal(reply, 422)


@pytest.mark.parametrize(
    "source", ["~no-such-user/a", "a\0b", "a" * 5000], ids=["~", "nul", "long"]
)
def test_a_source_that_cannot_be_a_path_matches_nothing(source, server):
    assert hits(server.post("/v1/search", json={"text": "age", "source": source})) == []


@pytest.mark.parametrize(
    ("parameters", "body", "status", "message"),
    [
        ("name=a.exe", b"MZ", 415, ".exe files are not supported"),
        ("name=a.csv", b"", 422, "a.csv: the file is empty"),
        ("name=a.xlsx", b"%PDF-1.4", 422, "a.xlsx: wrongly named"),
        ("name=a.tsv&number=2", CELLS, 422, "a.tsv has tables 1 to 1."),
        ("name=a.csv", b"a," * 20_000, 422, "a.csv: past the limit of 16,384 columns"),
    ],
    ids=["kind", "empty", "misnamed", "number", "wide"],
)
def test_a_bad_example_is_refused_by_its_own_name(
    parameters, body, status, message, server, refusal
):
    reply = server.post(f"/v1/search/file?{parameters}", content=body)
    assert refusal(reply, status).startswith(message)


def test_a_form_is_not_mistaken_for_the_file_in_it(server, refusal):
    reply = server.post("/v1/search/file?name=a.tsv", files={"file": CELLS.encode()})
    assert "not a form" in refusal(reply, 415)


def test_an_example_with_too_many_cells_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_EXAMPLE_CELLS", 8)
    with pytest.raises(UnreadableError, match="limit of 8 cells"):
        read_example("a.tsv", CELLS.encode(), 1, Settings(), tmp_path)


def test_work_that_outlasts_its_limit_is_stopped():
    async def wait():
        await in_child(partial(time.sleep, 600), anyio.CapacityLimiter(1), seconds=0.5)

    with pytest.raises(UnreadableError, match=r"limit of 0\.5 s"):
        anyio.run(wait)


def test_a_failing_store_is_an_error_and_never_an_empty_result(
    index, examples, in_process, refusal
):
    index.add(examples / "corpus" / "formulary.csv")
    index.close()
    shutil.rmtree(index.settings.index / "vectors")
    with Index(index.settings.index) as damaged, in_process(damaged) as client:
        assert "reindex" in refusal(client.post("/v1/search", json={"text": "price"}), 503)
        refusal(client.get("/v1/status"), 503)


def test_an_index_that_does_not_exist_yet_is_served_and_not_made(index, in_process, refusal):
    with in_process(index) as client:
        assert client.get("/healthz").json() == {"status": "ok"}
        assert client.get("/v1/status").json()["tables"] == 0
        assert client.get("/v1/sources").json() == {"total": 0, "sources": []}
        assert "tabsearch index" in refusal(client.post("/v1/search", json={"text": "a"}), 404)
    assert not index.settings.index.exists()
