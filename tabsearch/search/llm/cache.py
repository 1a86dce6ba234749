"""Keeps an LLM's replies, so that a run resumes, and caps the calls that are made."""

from dataclasses import astuple
from pathlib import Path

import orjson

from tabsearch.errors import TabsearchError
from tabsearch.identity import digest
from tabsearch.search.llm.chat import Chat, Prompt, Reply


class CachedChat(Chat):
    def __init__(self, chat: Chat, folder: Path, max_calls: int) -> None:
        super().__init__(chat.settings)
        self._chat, self._folder, self._max_calls = chat, folder, max_calls
        self._calls = 0

    @property
    def identity(self) -> str:
        settings = self.settings
        return f"{settings.model} {digest(settings.url, settings.context, settings.reply_tokens)}"

    @property
    def context(self) -> int:
        return self._chat.context

    def prompt_tokens(self, prompt: Prompt) -> int:
        return self._chat.prompt_tokens(prompt)

    def _path(self, prompt: Prompt) -> Path:
        asked = astuple(prompt)
        return self._folder / f"{digest(self.settings.url, self.settings.model, *asked)}.json"

    def stored(self, prompt: Prompt) -> Reply | None:
        try:
            return Reply(**orjson.loads(self._path(prompt).read_bytes()))
        except (FileNotFoundError, orjson.JSONDecodeError):  # A killed run leaves half a file.
            return None

    def complete(self, prompt: Prompt) -> Reply:
        if reply := self.stored(prompt):
            return reply
        if self._calls >= self._max_calls:
            raise TabsearchError(
                f"Stopped at the cap of {self._max_calls:,} LLM calls. The replies are kept: "
                "run the command again to go on, or raise --max-calls."
            )
        self._calls += 1
        self._folder.mkdir(parents=True, exist_ok=True)
        reply = self._chat.complete(prompt)
        self._path(prompt).write_bytes(orjson.dumps(reply))
        return reply
