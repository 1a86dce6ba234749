"""The LLM's settings, each read from the environment as TABSEARCH_LLM_ and its name."""

from typing import Self

from pydantic import (
    HttpUrl,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from tabsearch.errors import UsageError


class LlmSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TABSEARCH_LLM_", env_ignore_empty=True, frozen=True
    )

    url: HttpUrl | None = None  # Without one, the model runs on this machine.
    model: str | None = None
    api_key: SecretStr | None = None
    context: PositiveInt = 4096  # Tokens for a prompt and its reply together.
    reply_tokens: PositiveInt | None = None  # By default, what the task needs.
    timeout_seconds: PositiveFloat = 120
    retries: NonNegativeInt = 5

    @field_validator("url")
    @classmethod
    def _holds_no_secret(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.username or url.password or url.query):
            raise ValueError("messages show this address, so put the key in TABSEARCH_LLM_API_KEY")
        return url

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("it has a character that no key has")
        return SecretStr(text) if text else None

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            first = error.errors()[0]
            name, cause = str(first["loc"][0]).upper(), first["msg"].removeprefix("Value error, ")
            # Not chained, since pydantic's own message shows the value.
            raise UsageError(f"TABSEARCH_LLM_{name} is wrong: {cause}.") from None
