"""From the names that users give, [LABEL=]NAME[@TOKENS][:ARGUMENT], to systems."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tabsearch.errors import UsageError
from tabsearch.extras import require
from tabsearch.models.tabbin import DEFAULT_MODEL
from tabsearch.search.evaluation.bench import System
from tabsearch.search.evaluation.systems.baselines import Bm25, Hybrid, TextEncoder, Word2Vec
from tabsearch.search.evaluation.systems.composites import COMPOSITES, Composite
from tabsearch.search.evaluation.systems.external import RunFile
from tabsearch.search.evaluation.systems.llm_ranker import LlmRanker
from tabsearch.search.evaluation.systems.product import Tabbin, Tabsearch, model_identity
from tabsearch.search.llm.cache import CachedChat
from tabsearch.search.llm.connection import connect

_GRANITE = "ibm-granite/granite-embedding-30m-english"
# A default model and token limit. The paper's sequences have 256 tokens.
_TEXT_ENCODERS = {
    "dense": (_GRANITE, 512),
    "hybrid": (_GRANITE, 512),
    "bert": ("google-bert/bert-base-cased", 256),
}
_SPEC = re.compile(r"(\w+)(?:@([1-9]\d{0,5}))?(?::(.+))?")
_LABELLED = re.compile(r"(?:([^:=]+)=)?(.*)", re.DOTALL)
_NAMES = ("tabsearch", "tabbin", *COMPOSITES, "bm25", "word2vec", *_TEXT_ENCODERS, "llm")


@dataclass
class SystemFactory:
    replies: Path  # The LLM's cache.
    bfloat16: bool = False
    candidates: int = 30
    max_calls: int = 200

    def labelled(self, specs: Iterable[str]) -> dict[str, System]:
        systems: dict[str, System] = {}
        for labelled in filter(None, map(str.strip, specs)):
            label, spec = _LABELLED.findall(labelled)[0]
            if (label := label or spec) in systems:
                raise UsageError(f"The system {label} is named twice.")
            systems[label] = self.make(spec)
        if not systems:
            raise UsageError("Name at least one system.")
        return systems

    def make(self, spec: str) -> System:
        parts = _SPEC.fullmatch(spec)
        name, tokens, argument = parts.groups() if parts else ("", None, None)
        model = Path(os.path.expanduser(argument)) if argument else DEFAULT_MODEL
        match name.lower(), tokens, argument:
            case "tabsearch", None, _:
                return Tabsearch(model)
            case "tabbin", None, _:
                return Tabbin(model)
            case name, None, _ if name in COMPOSITES:
                return Composite(name, model, model_identity(model))
            case "bm25", None, None:
                require("eval", "bm25s")
                return Bm25()
            case "word2vec", None, None:
                require("eval", "gensim")
                return Word2Vec()
            case name, _, _ if name in _TEXT_ENCODERS:
                require("eval", "bm25s", "sentence_transformers")
                default, limit = _TEXT_ENCODERS[name]
                encoder = TextEncoder(argument or default, int(tokens or limit), self.bfloat16)
                return Hybrid(encoder) if name == "hybrid" else encoder
            case "run", None, str(path):
                return RunFile(path)
            case "llm", None, None:
                return LlmRanker(self._chat, None, self.candidates)
            case "rag", None, str(inner) if not isinstance(found := self.make(inner), LlmRanker):
                return LlmRanker(self._chat, found, self.candidates)
        names = ", ".join([*_NAMES, "rag:RETRIEVER", "run:FILE"])
        raise UsageError(f'"{spec}" is not a system. Choose from {names}.')

    @cached_property
    def _chat(self) -> CachedChat:
        return CachedChat(connect(), self.replies, self.max_calls)
