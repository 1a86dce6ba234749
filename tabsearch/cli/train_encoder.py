"""tabsearch train encoder"""

from __future__ import annotations

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tabsearch.cli.terminal import counted, print_json, progress_bar, say
from tabsearch.cli.training_options import Device, Seed, require_empty
from tabsearch.extras import require

if TYPE_CHECKING:
    from tabsearch.models.training.corpus import Corpus
    from tabsearch.models.training.trainer import Trainer


class Preset(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


class Component(StrEnum):
    VISIBILITY = "visibility"
    TYPES = "types"
    UNITS = "units"
    COORDINATES = "coordinates"


def train_encoder(
    corpora: Annotated[
        list[Path], typer.Argument(metavar="CORPUS...", help="Files or folders that index reads.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the model.")
    ],
    pairs: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help='JSON Lines of {"text": ..., "table": ID}. May repeat.'),
    ] = None,
    preset: Annotated[Preset, typer.Option(help="paper needs a GPU.")] = Preset.DEFAULT,
    backbone: Annotated[
        str | None,
        typer.Option(metavar="NAME[@REVISION]", help="A BERT or RoBERTa on the hub, or a folder."),
    ] = None,
    masking_steps: Annotated[int | None, typer.Option(min=0, help="Steps of stage one.")] = None,
    steps: Annotated[int | None, typer.Option(min=0, help="Steps of stage two.")] = None,
    without: Annotated[
        list[Component] | None, typer.Option(help="Leave a component out. May repeat.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from DIR's checkpoint.")] = False,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train TabBiN on your own tables, without labels. Prints validation losses as it goes."""
    require("train", "torch", "onnx", "onnxscript")
    from tabsearch.models.training.corpus import read_sentences
    from tabsearch.models.training.plan import PRESETS, on_backbone

    if not resume:
        require_empty(output, "Name another folder, or go on with --resume.")
    config, plan = PRESETS[preset]
    name, _, revision = (backbone or f"{config.backbone}@{config.revision}").partition("@")
    config = on_backbone(config, name, revision or "main")
    config = replace(config, without=sorted({part.value for part in without or ()}))
    plan = replace(
        plan,
        masking_steps=plan.masking_steps if masking_steps is None else masking_steps,
        steps=plan.steps if steps is None else steps,
        seed=seed,
    )
    sentences = read_sentences(pairs or ())
    tables = [_read_corpus(path, sentences) for path in corpora]

    from tabsearch.models.training.trainer import CHECKPOINT_FILE, Trainer

    trainer = Trainer(tables, config, plan, device)
    if resume:
        trainer.resume(output)
    _train(trainer, output)
    trainer.save_model(output)
    (output / CHECKPOINT_FILE).unlink(missing_ok=True)
    say(f"Saved the model in {output}. Use it with: tabsearch index --model {output} PATH")


def _read_corpus(path: Path, sentences: dict[str, list[str]]) -> Corpus:
    from tabsearch.indexer.reading import scan_tables
    from tabsearch.models.training.corpus import Corpus

    corpus = Corpus(
        scan_tables(path, lambda problem: say(f"Skipped {problem}", "yellow")), sentences
    )
    described = sum(table.id in sentences for table in corpus.tables)
    say(f"{path}: {counted(len(corpus.tables), 'table')}, {described:,} with texts from --pairs")
    return corpus


def _train(trainer: Trainer, output: Path) -> None:
    def report() -> None:
        losses = {name: round(loss, 4) for name, loss in trainer.validate().items()}
        print_json({"step": trainer.step, "validation": losses})
        sys.stdout.flush()

    stage_ends = (trainer.plan.masking_steps, trainer.total_steps)
    with progress_bar("Training") as progress:
        report()
        for _ in trainer.run():
            progress(trainer.step, trainer.total_steps)
            if trainer.step % trainer.plan.checkpoint_every == 0 or trainer.step in stage_ends:
                trainer.save_checkpoint(output)
                report()
