"""An OpenAI-compatible endpoint, through the official client."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, ValidationError

from tabsearch.errors import ModelError
from tabsearch.search.llm.chat import Chat, Prompt, Reply

if TYPE_CHECKING:
    import openai

# The endpoint's tokenizer is unknown, so count high: short pieces of words, and every digit.
_TOKEN = re.compile(r"[A-Za-z]{1,4}|\S|\n")
_TEMPLATE_TOKENS = 40
_OWN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_RAW_RESPONSE = "x-stainless-raw-response"  # The client reads this one back from its own request.
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|\[::1\]")
_MESSAGE_LENGTH = 300


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: int | None = None


class _Completion(BaseModel):
    """The client hands on whatever a server says with status 200, unchecked."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class EndpointChat(Chat):
    _is_reasoning_model = False

    def prompt_tokens(self, prompt: Prompt) -> int:
        return len(_TOKEN.findall(prompt.instructions + prompt.text)) + _TEMPLATE_TOKENS

    def complete(self, prompt: Prompt) -> Reply:
        import openai

        try:
            completion = _Completion.model_validate_json(self._post(prompt))
        except openai.APITimeoutError:
            raise self._failure(f"did not answer in {self.settings.timeout_seconds:g} s") from None
        except openai.APIConnectionError as error:
            raise self._failure(f"cannot be reached or hung up: {error.__cause__}") from None
        except openai.APIStatusError as error:
            raise self._failure(f"answered {error.status_code}: {error.response.text}") from None
        except ValidationError:
            raise self._failure("answered with something other than a chat completion") from None
        choice, usage = completion.choices[0], completion.usage or _Usage()
        text = choice.message.content or ""
        tokens = usage.total_tokens or self.prompt_tokens(prompt) + len(_TOKEN.findall(text))
        return Reply(text, choice.finish_reason == "length", tokens)

    def _post(self, prompt: Prompt) -> bytes:
        import openai

        request: dict[str, Any] = {"model": self.settings.model, "messages": prompt.messages()}
        if self._is_reasoning_model:
            request.update(max_completion_tokens=prompt.reply_tokens)
        else:
            request.update(max_tokens=prompt.reply_tokens, temperature=0)
        try:
            return self._client.chat.completions.with_raw_response.create(**request).content
        except openai.BadRequestError as error:
            # OpenAI's reasoning models refuse the two parameters that other servers all know.
            if self._is_reasoning_model or error.param not in ("max_tokens", "temperature"):
                raise
        self._is_reasoning_model = True
        return self._post(prompt)

    @cached_property
    def _client(self) -> openai.OpenAI:
        """It retries after 429, 5xx, time-outs and lost connections, and obeys Retry-After."""
        import openai

        settings = self.settings
        assert settings.url
        http = openai.DefaultHttpxClient(
            follow_redirects=False,  # Tables go to the address that was set, and to no other.
            trust_env=not _LOOPBACK.fullmatch(settings.url.host or ""),  # Nor through a proxy.
            event_hooks={"request": [self._set_headers]},
        )
        return openai.OpenAI(
            base_url=str(settings.url),
            api_key="unused",
            timeout=settings.timeout_seconds,
            max_retries=settings.retries,
            http_client=http,
        )

    def _set_headers(self, request: Any) -> None:
        """The client adds credentials from OPENAI_* variables, which are not for this endpoint."""
        for name in set(request.headers) - {*_OWN_HEADERS, _RAW_RESPONSE}:
            del request.headers[name]
        if key := self.settings.api_key:
            request.headers["authorization"] = f"Bearer {key.get_secret_value()}"

    def _failure(self, cause: str) -> ModelError:
        if key := self.settings.api_key:  # Servers quote the key that they refuse.
            cause = cause.replace(key.get_secret_value(), "[key]")
        shown = " ".join(cause.split())[:_MESSAGE_LENGTH]
        return ModelError(f"The LLM at {self.settings.url} {shown}")
