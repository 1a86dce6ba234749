"""A model as the CPU runs it, merged with its backbone and quantised, in the user's cache."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import safetensors.numpy

from tabsearch.cache import cache_folder
from tabsearch.errors import ModelError
from tabsearch.models.tabbin.backbone import Backbone, read_tensors
from tabsearch.models.tabbin.config import (
    ADDITIONS_FILE,
    SEGMENTS,
    ModelConfig,
    Segment,
    fingerprint,
)
from tabsearch.models.tabbin.quantizing import quantize

UNUSED_SECONDS = 30 * 24 * 3600
_DRAFT = "draft-"
_OURS = re.compile(rf"[0-9a-f]{{20}}|{_DRAFT}.+")


class ModelCache:
    def __init__(self, model: Path, config: ModelConfig) -> None:
        self._model = model
        self._config = config

    def folder(self) -> Path:
        """Filled if need be, and marked as used."""
        folder = cache_folder() / "models" / fingerprint(self._model)
        with suppress(OSError):  # It is missing, or the cache is read-only.
            os.utime(folder)
        if not folder.is_dir():
            self._fill(folder)
            _prune(folder.parent)
        return folder

    def words_file(self, segment: Segment) -> str:
        return "words.npy" if self._config.rank else f"{segment}-words.npy"

    def _fill(self, folder: Path) -> None:
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=folder.parent) as scratch:
                draft = Path(scratch) / "model"
                draft.mkdir()
                self._write(draft)
                draft.rename(folder)
        except (OSError, safetensors.SafetensorError) as error:
            if not folder.is_dir():  # Otherwise another process has just filled it.
                raise ModelError(
                    f"Cannot write the model cache in {folder.parent}: {error}. "
                    "Set TABSEARCH_CACHE to a folder that can be written."
                ) from error

    def _write(self, folder: Path) -> None:
        backbone = Backbone.fetch(self._config.backbone, self._config.revision)
        backbone.tokenizer().save(str(folder / "tokenizer.json"), pretty=False)
        # Without adapters, the additions are whole models.
        base = backbone.weights() if self._config.rank else {}
        additions = read_tensors(self._model / ADDITIONS_FILE)
        for segment in SEGMENTS:
            weights = base | {
                name.partition(".")[2]: weight
                for name, weight in additions.items()
                if name.startswith(f"{segment}.")
            }
            words, words_path = weights.pop("words"), folder / self.words_file(segment)
            if not words_path.exists():
                np.save(words_path, words.astype(np.float16))
            tensors = safetensors.numpy.save(quantize(weights))
            (folder / f"{segment}.safetensors").write_bytes(tensors)


def _prune(models: Path) -> None:
    """Deletes what has long been unused, and the drafts of processes that were killed.

    A process that still has such a model loaded goes on, and fills it again if it needs more.
    """
    for folder in models.iterdir():
        with suppress(OSError):
            if _OURS.fullmatch(folder.name) and (
                time.time() - folder.stat().st_mtime > UNUSED_SECONDS
            ):
                # Renamed first, so that nobody finds half a model under its own name.
                shutil.rmtree(folder.rename(models / f"{_DRAFT}{folder.name}"))
