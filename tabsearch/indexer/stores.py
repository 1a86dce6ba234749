"""An open index: its catalog, and the vectors and model that its manifest names."""

import secrets
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import orjson

from tabsearch.cache import cache_folder
from tabsearch.errors import ModelError, NotFoundError, OutdatedError, StoreError
from tabsearch.indexer.toolkit import Toolkit
from tabsearch.models.tabbin import DEFAULT_MODEL, fingerprint
from tabsearch.settings import Settings
from tabsearch.store.opening import open_catalog, open_vectors
from tabsearch.store.protocols import Catalog, Vectors
from tabsearch.store.records import FORMAT_VERSION, Collection, Entry, Generation, Manifest
from tabsearch.table import Table
from tabsearch.table.blocks import Block, join_blocks

Result = TypeVar("Result")

_MANIFEST = "manifest.json"
_READ_ATTEMPTS = 20


@dataclass(slots=True)
class View:
    """The stores and models of one generation, which belong together."""

    catalog: Catalog
    manifest: Manifest
    vectors: Vectors
    toolkit: Toolkit

    def source_of(self, entry: Entry) -> str:
        if entry.root not in self.manifest.roots:
            raise OutdatedError
        return self.manifest.locate(entry.root, entry.path)

    def blocks(self, entry: Entry, keys: list[str]) -> list[Block]:
        bodies = self.catalog.bodies(keys)
        if len(bodies) < len(keys):
            raise OutdatedError
        blocks = [Block.from_bytes(bodies[key]) for key in keys]
        for block in blocks:
            block.table.id, block.table.source = entry.id, self.source_of(entry)
        return blocks

    def table(self, entry: Entry) -> Table:
        return join_blocks(self.blocks(entry, entry.block_keys))

    def every_vector(self, collection: Collection, keys: Sequence[str]) -> list[np.ndarray]:
        """For the one writer, to whom a missing vector can only mean damage."""
        found = self.vectors.get(collection, keys)
        if len(found) < len(keys):
            raise StoreError("The index lacks some vectors. `tabsearch reindex` rebuilds them.")
        return [found[key] for key in keys]


class Stores:
    def __init__(self, settings: Settings, device: str | None = None) -> None:
        self.settings, self._device = settings, device
        self._lock = threading.RLock()
        self._catalog: Catalog | None = None
        self._current: tuple[Generation, Vectors, Toolkit] | None = None

    def catalog(self, create: bool = False) -> Catalog:
        with self._lock:
            self._catalog = self._catalog or open_catalog(self.settings, create)
            return self._catalog

    def manifest(self) -> Manifest:
        data = self.catalog().read_file(_MANIFEST)
        if data and (version := orjson.loads(data)["format"]) > FORMAT_VERSION:
            raise StoreError(
                f"This index has format {version}, and this tabsearch reads up to "
                f"{FORMAT_VERSION}. Upgrade tabsearch to open it."
            )
        return Manifest.model_validate_json(data) if data else Manifest()

    def save(self, manifest: Manifest) -> None:
        self.catalog().write_file(_MANIFEST, manifest.model_dump_json().encode())

    def view(self) -> View:
        """The index as it is now. Another process may have changed its model since last time."""
        with self._lock:
            manifest = self.manifest()
            generation = manifest.generation
            if generation is None:
                raise NotFoundError("The index is empty. Fill it with `tabsearch index PATH`.")
            if self._current is None or self._current[0] != generation:
                toolkit = Toolkit(self.settings, self.model_folder(generation), self._device)
                self._current = (generation, open_vectors(self.settings, generation.name), toolkit)
            return View(self.catalog(), manifest, *self._current[1:])

    def read(self, reader: Callable[[View], Result]) -> Result:
        """Starts over when a writer takes away something that the reader has found."""
        for _ in range(_READ_ATTEMPTS - 1):
            view = self.view()
            try:
                return reader(view)
            except OutdatedError:
                continue
            except StoreError:
                if self.manifest().generation == view.manifest.generation:
                    raise
        return reader(self.view())

    def model_folder(self, generation: Generation) -> Path:
        """The model that made the vectors, whatever this package's default model now is."""
        if generation.model == fingerprint(DEFAULT_MODEL):
            return DEFAULT_MODEL
        folder = cache_folder() / "index-models" / generation.model
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                for name in generation.files:
                    data = self.catalog().read_file(_model_file(generation, name))
                    Path(scratch, Path(name).name).write_bytes(data or b"")
                if fingerprint(Path(scratch)) != generation.model:
                    raise ModelError(
                        "The index's copy of its model is damaged. `tabsearch reindex` replaces it."
                    )
                with suppress(OSError):  # Another process got there first.
                    Path(scratch).rename(folder)
        return folder

    @contextmanager
    def new_generation(self, model: Path) -> Iterator[View]:
        """Empty vectors for a model. They replace the old ones if the body completes."""
        self.discard_spare()
        toolkit = Toolkit(self.settings, model)
        files = sorted(file for file in model.iterdir() if file.is_file())
        generation = Generation(
            name=secrets.token_hex(4),
            model=fingerprint(model),
            files=[file.name for file in files],
            backbone=toolkit.encoder.backbone,
        )
        manifest = self.manifest()
        manifest.spare = generation
        self.save(manifest)
        for file in files:
            self.catalog().write_file(_model_file(generation, file.name), file.read_bytes())
        sizes = toolkit.encoder.dimensions
        with closing(open_vectors(self.settings, generation.name)) as vectors:
            vectors.create(
                {
                    "tables": sizes["tables"],
                    "columns": sizes["columns"],
                    "entities": sizes["columns"],
                }
            )
            yield View(self.catalog(), manifest, vectors, toolkit)
        manifest.generation, manifest.spare = generation, manifest.generation
        self.save(manifest)
        self.discard_spare()

    def discard_spare(self) -> None:
        manifest = self.manifest()
        if spare := manifest.spare:
            with self._lock:
                if self._current and self._current[0] == spare:
                    self._current = None
            open_vectors(self.settings, spare.name).destroy()
            for name in spare.files:
                self.catalog().write_file(_model_file(spare, name), None)
            manifest.spare = None
            self.save(manifest)

    def close(self) -> None:
        with self._lock:
            if self._current:
                self._current[1].close()
            if self._catalog:
                self._catalog.close()
            self._catalog = self._current = None


def _model_file(generation: Generation, name: str) -> str:
    return f"model/{generation.name}/{name}"
