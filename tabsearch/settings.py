"""Settings. Each is read from the environment, as TABSEARCH_ and its name in capitals."""

from pathlib import Path

from pydantic import PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TABSEARCH_", env_ignore_empty=True, frozen=True)

    index: Path = Path(".tabsearch")
    api_key: SecretStr | None = None
    workers: PositiveInt | None = None  # Processes that read and encode; by default one a core.
    classifier: Path | None = None  # Weights from `train metadata`.
    terms: Path | None = None  # The user's own term lists for cell types.
    spacy_model: str | None = None
