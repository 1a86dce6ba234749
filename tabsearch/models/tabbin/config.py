"""A model's settings, and the flat folder that holds a model."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

from tabsearch.errors import ModelError

# Raise it when the same folder would give other vectors, as after a change to the sequences.
FORMAT = 2

CONFIG_FILE = "config.json"
ADDITIONS_FILE = "additions.safetensors"
GRAPH_FILE = "graph.onnx"
KINDS_FILE = "kinds.safetensors"
# The additions that are measured on a corpus, and not learned, by the ends of their names.
MEASURED = (".centre", ".ranges")
DEFAULT_MODEL = Path(__file__).parent / "default"

# The paper's four segment models, and the caption encoder, which also reads text queries.
Segment = Literal["caption", "hmd", "vmd", "row", "column"]
SEGMENTS: tuple[Segment, ...] = get_args(Segment)
TABLE_SEGMENTS: tuple[Segment, ...] = ("caption", "hmd", "vmd", "row")

Ablation = Literal["visibility", "types", "units", "coordinates"]
Composition = Literal["sum", "concatenation"]


@dataclass(frozen=True)
class ModelConfig:
    backbone: str = "ibm-granite/granite-embedding-30m-english"  # A hub name or a folder.
    revision: str = "9b5b096411652ec1189c68fcfb90d0a82c5b45af"
    hidden_size: int = 384
    pooling: Literal["cls", "mean"] = "cls"
    rank: int = 16  # Of each segment's adapters. With 0, every weight is trained instead.
    without: list[Ablation] = field(default_factory=list)

    # Tokens at most, for each segment's sequence and for one cell in it.
    budgets: dict[str, int] = field(
        default_factory=lambda: {"caption": 56, "hmd": 32, "vmd": 48, "row": 32, "column": 36}
    )
    cell_budget: int = 14
    numbers_in_rows: bool = False  # Whether the row model reads cells that hold no word.
    numbers_in_column: int = 4  # The column model reads such cells until it has so many numbers.

    # The weight of each part in the composite vectors.
    composition: Composition = "sum"
    content_weights: dict[str, float] = field(
        default_factory=lambda: {"caption": 1.15, "hmd": 0.6, "vmd": 0.7, "row": 0.4}
    )
    attribute_weight: float = 0.0  # The HMD model's vector of a column's header, on its own.
    # Beside a column's meaning, which weighs 1. In a wide table, such as a data set with a hundred
    # variables, the name says more about a column and the rest of the table says less.
    column_weights: dict[str, float] = field(
        default_factory=lambda: {"header": 0.25, "shape": 0.35, "spelling": 0.4, "context": 0.55}
    )
    wide_column_weights: dict[str, float] = field(
        default_factory=lambda: {"header": 0.7, "shape": 0.1, "spelling": 0.4, "context": 0.0}
    )
    source_weight: float = 1.2  # Beside a table's content, in its subject.
    columns_weight: float = 1.0
    likeness_weight: float = 2.0  # Subject and kind together, beside content.
    kind_share: float = 0.55  # The kind's part of that, for a table of a well-known kind.

    format: int = FORMAT

    @classmethod
    def load(cls, folder: Path) -> ModelConfig:
        try:
            settings = json.loads((folder / CONFIG_FILE).read_bytes())
            if settings["format"] != FORMAT:
                raise ModelError(
                    f"The model in {folder} has format {settings['format']}, and this version of "
                    f"tabsearch reads format {FORMAT}."
                )
            return cls(**settings)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{folder} does not hold a tabsearch model: {error}") from error

    def save(self, folder: Path) -> None:
        (folder / CONFIG_FILE).write_text(json.dumps(asdict(self), indent=2) + "\n")


def fingerprint(folder: Path) -> str:
    """Equal for two folders only if they give the same vectors."""
    files = [folder / name for name in (CONFIG_FILE, GRAPH_FILE, ADDITIONS_FILE, KINDS_FILE)]
    try:
        digests = b"".join(_digest(file, file.stat().st_mtime_ns) for file in files)
    except OSError as error:
        raise ModelError(f"{folder} does not hold a tabsearch model: {error}") from error
    return hashlib.sha256(digests).hexdigest()[:20]


@lru_cache(maxsize=32)
def _digest(path: Path, changed: int) -> bytes:
    """`changed` is only a part of the cache's key."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
