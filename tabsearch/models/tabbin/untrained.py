"""The default model as it was before training, to measure what training gave."""

from __future__ import annotations

import shutil
from pathlib import Path

import numpy as np
import safetensors.numpy

from tabsearch.models.tabbin.config import (
    ADDITIONS_FILE,
    CONFIG_FILE,
    DEFAULT_MODEL,
    GRAPH_FILE,
    MEASURED,
)
from tabsearch.models.tabbin.kinds import KindModel


def untrained_model(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name in (CONFIG_FILE, GRAPH_FILE):
        shutil.copyfile(DEFAULT_MODEL / name, folder / name)
    trained = safetensors.numpy.load_file(DEFAULT_MODEL / ADDITIONS_FILE)
    zeros = {n: w if n.endswith(MEASURED) else np.zeros_like(w) for n, w in trained.items()}
    safetensors.numpy.save_file(zeros, folder / ADDITIONS_FILE)
    KindModel.empty().save(folder)
    return folder
