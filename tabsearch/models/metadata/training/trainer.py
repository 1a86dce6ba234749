"""Trains on all examples, or on all but one fold to measure on that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from tabsearch.models.metadata.classifier import Classifier
from tabsearch.models.metadata.network import Model
from tabsearch.models.metadata.training.comparison import compare
from tabsearch.models.metadata.training.evaluate import Outcomes, evaluate
from tabsearch.models.metadata.training.examples import Example
from tabsearch.models.metadata.training.fit import Samples, fit, make_samples

FOLDS = 5


class Trainer:
    def __init__(
        self, examples: Sequence[Example], epochs: int, scratch: Path, start: Model | None = None
    ) -> None:
        self._folds = [[e for e in examples if e.fold(FOLDS) == fold] for fold in range(FOLDS)]
        self._epochs, self._scratch, self._start = epochs, scratch, start

    @cached_property
    def _samples(self) -> list[Samples]:
        """Variations borrow titles and neighbours from other tables, but within a fold only."""
        return [make_samples(examples, seed) for seed, examples in enumerate(self._folds)]

    def train(self, without: int | None = None) -> Model:
        parts = (samples for fold, samples in enumerate(self._samples) if fold != without)
        return fit(sum(parts, Samples()), self._epochs, self._start)

    def cross_validate(self) -> dict[str, Outcomes]:
        classifiers = map(self._blind_to, range(FOLDS))
        folds = zip(classifiers, self._folds, strict=True)
        return evaluate((classifier, example) for classifier, fold in folds for example in fold)

    def compare(self) -> Iterator[tuple[str, list[float]]]:
        test, *others = self._folds
        return compare([example for fold in others for example in fold], test, self._blind_to(0))

    def _blind_to(self, fold: int) -> Classifier:
        path = self._scratch / f"without-fold-{fold}.safetensors"
        if not path.exists():
            self.train(without=fold).save(path)
        return Classifier(path)
