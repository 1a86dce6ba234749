"""Systems that read flattened tables: BM25, Word2Vec, text encoders, and a hybrid."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from tabsearch.errors import ModelError
from tabsearch.models.tabbin.vectors import unit
from tabsearch.search.evaluation.bench import Bench
from tabsearch.search.evaluation.flat import table_lines
from tabsearch.search.evaluation.runs import Cost, Run, measured
from tabsearch.search.evaluation.suite import KINDS, Suite

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

Scores = tuple[np.ndarray, Cost]  # (queries, targets)

_BATCH_TOKENS = 1500
_CHARACTERS_FOR_A_TOKEN = 10  # Generous: it only spares tokenizing what will be cut off.


class Scorer(ABC):
    """A system that gives every target a score. Equal scorers share their work on a bench."""

    kinds = KINDS

    @abstractmethod
    def identity(self, suite: Suite) -> str: ...

    @abstractmethod
    def _score(self, bench: Bench) -> Scores: ...

    def scores(self, bench: Bench) -> Scores:
        return bench.once(self.identity(bench.suite), lambda: self._score(bench))

    def run(self, bench: Bench) -> Run:
        return bench.ranked(*self.scores(bench))


class Bm25(Scorer):
    def identity(self, suite: Suite) -> str:
        return "bm25"

    def _score(self, bench: Bench) -> Scores:
        import bm25s
        import Stemmer

        texts, questions = list(bench.documents.values()), bench.questions
        stemmer = Stemmer.Stemmer("english")
        with measured() as cost:
            words = bm25s.tokenize(
                texts + questions, stemmer=stemmer, return_ids=False, show_progress=False
            )
            scores = np.zeros((len(questions), len(texts)), np.float32)
            if any(words[: len(texts)]):
                index = bm25s.BM25()
                index.index(words[: len(texts)], show_progress=False)
                for row, asked in enumerate(words[len(texts) :]):
                    scores[row] = index.get_scores(asked) if asked else 0
            cost.tokens = sum(map(len, words))
        return scores, cost


class Word2Vec(Scorer):
    """Trained on the suite's tuples with the paper's settings. A text is the mean of its words."""

    def identity(self, suite: Suite) -> str:
        return "word2vec"

    def _score(self, bench: Bench) -> Scores:
        import gensim

        texts, questions = list(bench.documents.values()), bench.questions
        with measured() as cost:
            tuples = [_words(line) for t in bench.tables.values() for line in table_lines(t)]
            # With one worker, the result is the same every time.
            model = gensim.models.Word2Vec(
                tuples, vector_size=300, window=3, min_count=1, workers=1, seed=0
            )
            words, places = unit(model.wv.vectors), model.wv.key_to_index
            known = ([places[w] for w in _words(text) if w in places] for text in texts + questions)
            vectors = unit(np.stack([words[each].sum(axis=0) for each in known]))
            cost.tokens = sum(map(len, tuples))
            return vectors[len(texts) :] @ vectors[: len(texts)].T, cost


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


@dataclass(frozen=True)
class TextEncoder(Scorer):
    """A sentence-transformers model, or a plain BERT, whose token vectors are averaged."""

    model: str
    max_tokens: int
    bfloat16: bool

    def identity(self, suite: Suite) -> str:
        return f"dense {self.model} {self.max_tokens}{' bfloat16' * self.bfloat16}"

    def _score(self, bench: Bench) -> Scores:
        model, own_limit = _load(self.model, self.bfloat16)
        model.max_seq_length = limit = min(self.max_tokens, own_limit or self.max_tokens)
        texts, questions = list(bench.documents.values()), bench.questions
        with measured() as cost:
            vectors = _encode(model, texts, limit, cost, is_query=False)
            if bench.suite.kind in ("table", "column"):
                return bench.examples(vectors) @ vectors.T, cost
            asked = _encode(model, questions, limit, cost, is_query=bench.suite.kind == "text")
            return asked @ vectors.T, cost


@lru_cache(maxsize=2)
def _load(name: str, bfloat16: bool) -> tuple["SentenceTransformer", int | None]:
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.disable_progress_bar()
    try:
        model = SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise ModelError(f"The model {name} cannot be loaded: {error}") from error
    return model.bfloat16() if bfloat16 else model, model.max_seq_length


def _encode(
    model: "SentenceTransformer", texts: list[str], limit: int, cost: Cost, is_query: bool
) -> np.ndarray:
    texts = [text[: limit * _CHARACTERS_FOR_A_TOKEN] for text in texts]
    tokens = model.tokenizer(texts, truncation=True, max_length=limit)["input_ids"]
    cost.tokens += sum(map(len, tokens))
    encode = model.encode_query if is_query else model.encode_document
    # The library batches by characters, which for tables of numbers means much padding.
    order = np.argsort([len(each) for each in tokens], kind="stable")
    batches = [
        encode([texts[place] for place in batch], batch_size=len(batch), show_progress_bar=False)
        for batch in np.split(order, _batch_starts([len(tokens[place]) for place in order]))
    ]
    return unit(np.concatenate(batches).astype(np.float32)[np.argsort(order)])


def _batch_starts(lengths: list[int]) -> np.ndarray:
    return np.flatnonzero(np.diff(np.cumsum(lengths) // _BATCH_TOKENS)) + 1


@dataclass(frozen=True)
class Hybrid(Scorer):
    """The sum of BM25's and an encoder's z-scores."""

    encoder: TextEncoder

    def identity(self, suite: Suite) -> str:
        return f"bm25 with {self.encoder.identity(suite)}"

    def _score(self, bench: Bench) -> Scores:
        (words, words_cost), (dense, dense_cost) = Bm25().scores(bench), self.encoder.scores(bench)
        return _z_scores(words) + _z_scores(dense), words_cost + dense_cost


def _z_scores(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean(1, keepdims=True)) / (scores.std(1, keepdims=True) + 1e-9)
