"""Settings. Each is read from the environment, as TABSEARCH_ and its name in capitals.

Those that it lacks come from the TOML file that TABSEARCH_CONFIG names. No file is read unasked:
one that lay in a downloaded folder could send the user's tables to a stranger's servers.
"""

import os
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    FilePath,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from tabsearch.errors import UsageError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TABSEARCH_", env_ignore_empty=True, frozen=True)

    index: Path = Path(".tabsearch")
    api_key: SecretStr | None = None
    workers: PositiveInt | None = None  # Processes that read and encode; by default one a core.
    classifier: Path | None = None  # Weights from `train metadata`.
    terms: Path | None = None  # The user's own term lists for cell types.
    spacy_model: str | None = None

    # The servers, which docs/deployment.md describes.
    elasticsearch_url: str | None = None  # Or OpenSearch's.
    elasticsearch_api_key: SecretStr | None = None
    elasticsearch_user: str = "elastic"
    elasticsearch_password: SecretStr | None = None
    qdrant_url: str | None = None
    qdrant_api_key: SecretStr | None = None
    redis_url: SecretStr | None = None  # With it, workers do the indexing.
    ca_file: FilePath | None = None
    # No hyphen, which ends the namespace in the names of indices and collections.
    namespace: str = Field("tabsearch", pattern=r"^[a-z0-9][a-z0-9_]{0,63}$")
    shards: PositiveInt = 1
    replicas: NonNegativeInt = 0
    quantization: Literal["int8", "binary", "none"] = "int8"
    timeout_seconds: PositiveInt = 30
    retry_seconds: NonNegativeFloat = 120  # How long a write waits for a server to come back.
    lease_seconds: PositiveInt = 30  # After this much silence a process counts as dead.
    queue_megabytes: PositiveInt = 256

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
            # Not chained, since pydantic's own message shows the value, which may be a secret.
            raise UsageError(f"A setting is wrong: {cause}.") from None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _from_file())

    @field_validator("elasticsearch_url", "qdrant_url")
    @classmethod
    def _is_a_plain_address(cls, url: str | None) -> str | None:
        if url is not None and "@" in url:
            raise ValueError("messages show this address, so give credentials in their settings")
        return url and _checked(url, "http", "https").rstrip("/")

    @field_validator("redis_url")
    @classmethod
    def _is_a_redis_address(cls, url: SecretStr | None) -> SecretStr | None:
        return url and SecretStr(_checked(url.get_secret_value(), "redis", "rediss"))

    @model_validator(mode="after")
    def _servers_go_together(self) -> Self:
        addresses = (self.elasticsearch_url, self.qdrant_url, self.redis_url)
        if any(addresses) and not (self.elasticsearch_url and self.qdrant_url):
            raise ValueError("an index on servers needs both elasticsearch_url and qdrant_url")
        return self

    @property
    def is_on_servers(self) -> bool:
        return bool(self.elasticsearch_url)

    def in_folder(self, folder: Path) -> Self:
        """The same settings for an embedded index."""
        no_servers = dict.fromkeys(["elasticsearch_url", "qdrant_url", "redis_url"])
        return self.model_copy(update={"index": folder.expanduser().absolute(), **no_servers})


def _checked(url: str, *schemes: str) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:  # Its message may quote a password that it took for the port.
        is_valid = False
    if not is_valid:
        raise ValueError(f"it must look like {schemes[0]}://HOST:PORT or {schemes[1]}://HOST:PORT")
    return url


def _from_file() -> dict[str, Any]:
    if not (name := os.environ.get("TABSEARCH_CONFIG")):
        return {}
    import tomllib

    try:
        return tomllib.loads(Path(name).expanduser().read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read the settings in {name}: {error}") from None
