"""The LLM that the settings name. There is no default."""

from tabsearch.errors import UsageError
from tabsearch.extras import require
from tabsearch.search.llm.chat import Chat
from tabsearch.search.llm.endpoint import EndpointChat
from tabsearch.search.llm.local import LocalChat
from tabsearch.search.llm.settings import LlmSettings


def connect(settings: LlmSettings | None = None) -> Chat:
    settings = settings or LlmSettings.load()
    if not settings.model:
        raise UsageError(
            "No LLM is set. Set TABSEARCH_LLM_MODEL to a transformers model to run it on this "
            "machine, or set it and TABSEARCH_LLM_URL to use an OpenAI-compatible endpoint."
        )
    if settings.url:
        require("llm", "openai")
        return EndpointChat(settings)
    require("eval", "torch", "transformers")
    return LocalChat(settings)
