"""The models that turn a file into vectors, loaded once in each process."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from tabsearch.models.tabbin import Encoder
from tabsearch.models.typer import Typer, load_typer
from tabsearch.settings import Settings

if TYPE_CHECKING:
    from tabsearch.models.metadata import Classifier

# Raise this when `sketches`, `documents` or the terms they use change, so files are read again.
_DOCUMENTS_VERSION = 1


@dataclass(frozen=True)
class Toolkit:
    settings: Settings
    model: Path
    device: str | None = None  # For torch. Without one, the int8 graph runs on the CPU.

    @cached_property
    def classifier(self) -> "Classifier":
        from tabsearch.models.metadata import Classifier

        return Classifier(self.settings.classifier)

    @cached_property
    def typer(self) -> Typer:
        return load_typer(self.settings.terms, self.settings.spacy_model)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.model, self.typer, self.device)

    @cached_property
    def reading(self) -> str:
        """A file that was read with other versions of these does not count as unchanged."""
        from tabsearch.indexer.readers import READER_VERSION

        return f"{READER_VERSION}/{self.classifier.version}/{self.typer.name}/{_DOCUMENTS_VERSION}"

    def __reduce__(self) -> tuple[object, tuple[Settings, Path]]:
        """In a worker process, every job gets the same toolkit, with its models still loaded."""
        return _shared_toolkit, (self.settings, self.model)


@lru_cache(maxsize=1)
def _shared_toolkit(settings: Settings, model: Path) -> Toolkit:
    return Toolkit(settings, model)
