"""Queries through the REST API, and how much approximate search misses."""

import http.client
import random
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from statistics import mean

import numpy as np
import orjson

from tabsearch.benchmark.corpus import table_id
from tabsearch.benchmark.measuring import COMMAND, Figure, Figures
from tabsearch.benchmark.scale import Sample
from tabsearch.errors import TabsearchError
from tabsearch.indexer.stores import View
from tabsearch.search.engine import MIN_DEPTH
from tabsearch.search.example import Example
from tabsearch.search.index import Index
from tabsearch.store.records import Collection
from tabsearch.table import Table
from tabsearch.table.words import terms

Request = dict[str, object]

_QUERIES = 300
_RECALL_QUERIES = 100
_TOP = 10
_TEXT_WORDS = 12
_WORD = re.compile(r"[^\W\d_]{3,}")


def time_queries(sample: Sample) -> Figures:
    chance = random.Random(0)
    numbers = chance.sample(range(sample.tables), min(_QUERIES, sample.tables))
    with Index(sample.index) as index:
        tables = [index.table(table_id(sample.corpus, number)) for number in numbers]
        requests = defaultdict(list)
        for table in tables:
            for kind, request in _requests(table, chance):
                requests[kind].append(request)
        texts = [str(request["text"]) for request in requests["text"]]
        yield from _recalls(index.stores.view(), tables[:_RECALL_QUERIES], texts[:_RECALL_QUERIES])
    with _server(sample) as connection:
        for kind, asked in requests.items():
            times = [_milliseconds(connection, request) for request in asked]
            for rank in (50, 95):
                name = f"{kind} query at {sample}, p{rank}"
                yield Figure(name, float(np.percentile(times, rank)), "ms")


def _requests(table: Table, chance: random.Random) -> Iterator[tuple[str, Request]]:
    """What someone might ask who is after this table. No two requests are the same."""
    col = chance.randrange(table.grid.width)
    row = chance.choice(table.grid.rows[table.header_rows :] or table.grid.rows)
    words = " ".join([table.context.title, table.caption, *table.column_path(col), *row]).split()
    text = " ".join(chance.sample(words, min(chance.randint(3, _TEXT_WORDS), len(words)))) or "none"
    yield "text", {"text": text}
    yield "column", {"table": table.id, "column": col}
    if names := [cell for cell in row if _WORD.match(cell)]:
        yield "entity", {"entity": chance.choice(names)[:80]}
    yield "table", {"table": table.id}
    conditions = [
        f"{' '.join(header[:3])} {chance.choice('<>')}= {quantity.value:.4f}"
        for (_, col), quantity in table.quantities.items()
        if quantity.value and (header := _header_words(table, col))
    ]
    if conditions:
        yield "where", {"where": chance.choice(conditions)}
        yield "text and where", {"text": text, "where": chance.choice(conditions)}


def _header_words(table: Table, col: int) -> list[str]:
    """A condition needs more than stop words."""
    return [word for word in _WORD.findall("".join(table.column_path(col)[-1:])) if terms(word)]


@contextmanager
def _server(sample: Sample) -> Iterator[http.client.HTTPConnection]:
    command = [*COMMAND, "serve", "--port", "0", *map(str, sample.at)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            addresses = (re.search(r"http://(\S+)", line) for line in server.stderr)
            if not (address := next(filter(None, addresses), None)):
                raise TabsearchError("`tabsearch serve` did not start.")
            with closing(http.client.HTTPConnection(address[1])) as connection:
                yield connection
        finally:
            server.terminate()


def _milliseconds(connection: http.client.HTTPConnection, request: Request) -> float:
    started = time.perf_counter()
    headers = {"Content-Type": "application/json"}
    connection.request("POST", "/v1/search", orjson.dumps(request), headers)
    reply = connection.getresponse()
    body = reply.read()
    if reply.status != 200:
        raise TabsearchError(f"The request {request} failed: {body.decode()}")
    return (time.perf_counter() - started) * 1000


def _recalls(view: View, tables: Sequence[Table], texts: Sequence[str]) -> Figures:
    examples = [Example.of(view, table.id) for table in tables]
    columns = [example.columns[0] for example in examples]
    searches: dict[str, tuple[Collection, Sequence[np.ndarray]]] = {
        "texts": ("tables", list(view.toolkit.encoder.encode_texts(texts))),
        "tables": ("tables", [example.vector for example in examples]),
        "columns": ("columns", columns),
        "entities": ("entities", columns),
    }
    for name, (collection, vectors) in searches.items():
        shares = [_recall(view, collection, vector) for vector in vectors]
        yield Figure(f"exact top {_TOP} kept for {name}", 100 * mean(shares), "%")


def _recall(view: View, collection: Collection, vector: np.ndarray) -> float:
    """By score, since of several equal vectors any will do."""
    exact = view.vectors.search(collection, vector, _TOP, exact=True).values()
    found = list(view.vectors.search(collection, vector, MIN_DEPTH).values())[:_TOP]
    return sum(score >= min(exact) - 1e-6 for score in found) / len(exact) if exact else 1
