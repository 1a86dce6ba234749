"""What every LLM offers, and how users' text is put into a prompt."""

import json
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from tabsearch.search.llm.settings import LlmSettings

# The starts of chat templates' control tokens, such as <|im_end|>, </s> and [INST].
_CONTROL = re.compile(r"<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]{3,}\]?)|[\x85\u2028\u2029]")


def as_data(value: object) -> str:
    """One line of JSON, which can neither end its place in the prompt nor the speaker's turn."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


@dataclass(frozen=True, slots=True)
class Prompt:
    instructions: str
    text: str
    reply_tokens: int
    opening: str = ""  # How a local model's reply is made to start. Endpoints cannot be told.

    def messages(self) -> list[dict[str, str]]:
        return [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": self.text},
        ]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    is_cut_off: bool
    tokens: int  # Of the prompt and the reply.
    cpu_seconds: float = 0.0  # On this machine.


class Chat(ABC):
    def __init__(self, settings: LlmSettings) -> None:
        self.settings = settings

    @abstractmethod
    def prompt_tokens(self, prompt: Prompt) -> int: ...

    @abstractmethod
    def complete(self, prompt: Prompt) -> Reply: ...

    @property
    def context(self) -> int:
        return self.settings.context

    def most_that_fit(self, items: int, prompt_for: Callable[[int], Prompt]) -> int:
        """How many of the first items leave room for the reply."""

        def overflows(count: int) -> bool:
            prompt = prompt_for(count)
            return self.prompt_tokens(prompt) + prompt.reply_tokens > self.context

        enough = 1
        while enough < items and not overflows(enough):
            enough *= 2
        return bisect_left(range(1, min(enough, items) + 1), True, key=overflows)
