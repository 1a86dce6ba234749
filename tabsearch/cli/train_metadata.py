"""The `train metadata` command."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from tabsearch.cli.terminal import counted, defused, say
from tabsearch.errors import NotFoundError, UnreadableError, UsageError
from tabsearch.extras import require

if TYPE_CHECKING:
    from tabsearch.indexer.readers import Part
    from tabsearch.models.metadata.training.examples import Example

_FEWEST_TABLES = 10


def train_metadata(
    folders: Annotated[
        list[Path],
        typer.Argument(
            metavar="FOLDER...",
            help="Searched for grids.jsonl (labelled grids) and tables.jsonl (HTML with thead).",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the weights.")] = Path(
        "metadata.safetensors"
    ),
    refine: Annotated[
        bool, typer.Option("--refine", help="Start from the shipped weights. Best for few tables.")
    ] = False,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the tables.")] = 7,
    cross_validate: Annotated[
        bool, typer.Option("--cross-validate", help="Also measure in five folds.")
    ] = False,
    compare: Annotated[
        bool, typer.Option("--compare", help="Also train and measure the paper's ensembles.")
    ] = False,
) -> None:
    """Train the classifier that finds titles, headers and notes."""
    require("train", "torch", "sklearn")
    from tabsearch.models.metadata.network import SHIPPED_WEIGHTS, Model
    from tabsearch.models.metadata.training.comparison import QUESTIONS
    from tabsearch.models.metadata.training.trainer import Trainer

    if out.is_dir() or not out.parent.is_dir():
        raise UsageError(f"--out must name a file in a folder that exists, not {out}")
    examples = [example for folder in folders for example in _read_folder(folder)]
    if len(examples) < _FEWEST_TABLES:
        raise UsageError(f"training needs {_FEWEST_TABLES} tables or more, not {len(examples)}")
    say(f"Training on {counted(len(examples), 'table')}")
    with TemporaryDirectory() as scratch:
        start = Model.load(SHIPPED_WEIGHTS) if refine else None
        trainer = Trainer(examples, epochs, Path(scratch), start)
        trainer.train().save(out)
        say(f"Wrote {out}. To use it, set TABSEARCH_CLASSIFIER to that path.")
        if cross_validate:
            _print_row("suite", ["tables", "header rows", "header columns"])
            for suite, outcomes in sorted(trainer.cross_validate().items()):
                rows, cols = outcomes.header_rows, outcomes.header_cols
                _print_row(suite, [str(len(rows)), _share(rows), _share(cols)])
        if compare:
            _print_row("method", QUESTIONS)
            for method, accuracies in trainer.compare():
                _print_row(method, [f"{accuracy:.3f}" for accuracy in accuracies])


def _read_folder(folder: Path) -> Iterator[Example]:
    from tabsearch.indexer.readers import split_file

    paths = sorted([*folder.rglob("grids.jsonl*"), *folder.rglob("tables.jsonl*")])
    if not paths:
        raise NotFoundError(f"no grids.jsonl or tables.jsonl in {folder}")
    for path in paths:
        place = str(path)
        try:
            for part in split_file(path):
                place = f"{path}, line {part.line}"
                yield from _read_record(part, suite=path.resolve().parent.name)
        except KeyError as error:
            raise UnreadableError(f"{place}: the record has no {error}") from error
        except (UnreadableError, ValueError, TypeError, IndexError, AttributeError) as error:
            raise UnreadableError(f"{place}: not a labelled table ({error})") from error


def _read_record(part: Part, suite: str) -> Iterator[Example]:
    import orjson

    from tabsearch.indexer.readers import read_part
    from tabsearch.models.metadata.training.examples import Example

    record = orjson.loads(part.data)
    if "html" not in record:
        yield Example.from_record(suite, record)
        return
    origin = str(record.get("article", record["id"]))
    yield from filter(None, (Example.from_markup(suite, origin, raw) for raw in read_part(part)))


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.3f}" if outcomes else "-"


def _print_row(name: str, values: Sequence[str]) -> None:
    print(f"{defused(name):<26}", *(f"{value:>14}" for value in values), flush=True)
