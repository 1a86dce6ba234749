"""Indexing against the quickest pipeline that one could assemble from stock parts.

The peer embeds each flattened table and column with MiniLM in int8, and builds BM25. Its loading
is not timed, it stores nothing, and it ignores spans and entities.
"""

import time
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import bm25s
import lxml.html
import numpy as np
import onnxruntime
import Stemmer
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tabsearch.benchmark.corpus import read_originals
from tabsearch.benchmark.measuring import Figure, Figures, run
from tabsearch.store.chunking import chunks

_MODEL = "Xenova/all-MiniLM-L6-v2"
_MAX_TOKENS, _MAX_CHARACTERS = 256, 2000
_COLUMN_VALUES = 20
_BATCH = 16


def against_the_peer(file: Path, index: Path) -> Figures:
    tables = read_originals([file])
    seconds = run("index", file, "--index", index).seconds
    yield Figure(f"index {file}", len(tables) / seconds, "tables/s")
    yield Figure(f"index {file}, against the peer", _Peer().seconds(tables) / seconds, "times")


class _Peer:
    def __init__(self) -> None:
        graph = hf_hub_download(_MODEL, "onnx/model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(graph)
        self._tokenizer = Tokenizer.from_file(hf_hub_download(_MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)

    def seconds(self, tables: Sequence[str]) -> float:
        started = time.perf_counter()
        flat = [_flatten(html) for html in tables]
        self._embed([text[:_MAX_CHARACTERS] for texts in flat for text in texts])
        stemmer = Stemmer.Stemmer("english")
        words = bm25s.tokenize([texts[0] for texts in flat], stemmer=stemmer, show_progress=False)
        bm25s.BM25().index(words, show_progress=False)
        return time.perf_counter() - started

    def _embed(self, texts: list[str]) -> None:
        by_length = sorted((each.ids for each in self._tokenizer.encode_batch(texts)), key=len)
        for batch in chunks(by_length, _BATCH):
            ids = np.array(list(zip_longest(*batch, fillvalue=0))).T
            inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
            self._session.run(None, inputs)


def _flatten(html: str) -> list[str]:
    """The table's text, and then each column's."""
    page: Any = lxml.html.fromstring(html)
    above = [element.text_content() for element in page.iter("title", "h2", "caption")]
    rows = [[" ".join(cell.text_content().split()) for cell in row] for row in page.iter("tr")]
    columns = (list(filter(None, dict.fromkeys(cells))) for cells in zip_longest(*rows))
    return [
        "\n".join([*above, *map(" | ".join, rows)]),
        *(", ".join(values[: 1 + _COLUMN_VALUES]) for values in columns),
    ]
