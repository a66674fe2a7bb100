"""Nested cross-validation: new seeds and new trees in every fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from steinermark.core.arrays import Bools, Ints
from steinermark.core.cohort import Cohort
from steinermark.core.resampling import assign_folds, usable_folds
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Discovery, Priors, Selection
from steinermark.evaluation.predictions import Fold, Predictions
from steinermark.modelling.cohort_gram import CohortGram
from steinermark.modelling.recipes import recipes, restart_sweep, size_sweep
from steinermark.modelling.split import Split


@dataclass(frozen=True)
class FoldCounts:
    """For each gene of the network, the training folds in which it is a seed, and a marker."""

    folds: int
    as_seed: Ints
    as_marker: Ints

    @classmethod
    def from_selections(cls, selections: Sequence[Selection], n_genes: int) -> Self:
        as_seed = np.bincount(np.concatenate([own.seeds for own in selections]), minlength=n_genes)
        as_marker = np.bincount(np.concatenate([own.markers for own in selections]), minlength=n_genes)
        return cls(len(selections), as_seed, as_marker)


class HeldOut(NamedTuple):
    repeat: int
    fold: int
    is_test: Bools


def held_out_folds(cohort: Cohort, settings: Settings, numbers: range | None = None) -> Iterator[HeldOut]:
    """Yield the folds with the given numbers, by default all. Where a small class allows fewer, some yield none."""
    n_folds = usable_folds(cohort, settings.folds)
    assigned: dict[int, Ints] = {}
    for number in range(settings.folds * settings.repeats) if numbers is None else numbers:
        repeat, fold = divmod(number, settings.folds)
        if fold < n_folds:
            if repeat not in assigned:
                assigned[repeat] = assign_folds(cohort, n_folds, repeat, settings.seed)
            yield HeldOut(repeat, fold, assigned[repeat] == fold)


def select_in_folds(
    cohort: Cohort, priors: Priors, settings: Settings, numbers: range | None = None
) -> list[Selection]:
    """Choose seeds and grow trees on each fold's training patients."""
    folds = held_out_folds(cohort, settings, numbers)
    if not priors.has_network:
        return [Selection.empty(cohort.name) for _ in folds]
    return [Discovery(cohort.take(~fold.is_test), priors, settings).selection for fold in folds]


def nested_cv(
    cohort: Cohort,
    priors: Priors,
    settings: Settings,
    numbers: range | None = None,
    selections: Sequence[Selection] | None = None,
) -> list[Predictions]:
    """Return the predictions of `nested_cv`, and of the sweep of the restart probability or the signature's size.

    `selections` are those of the same folds, where another task has made them.
    """
    if selections is None:
        selections = select_in_folds(cohort, priors, settings, numbers)
    wanted = recipes(settings, Discovery(cohort, priors, settings), cohort)
    sweep = restart_sweep(wanted) if priors.has_network else size_sweep(wanted, settings)
    gram = CohortGram(cohort.genes)
    folds = []
    swept = []
    for (repeat, fold, is_test), selection in zip(held_out_folds(cohort, settings, numbers), selections, strict=True):
        own_sweep = sweep if repeat < settings.sweep_repeats else []
        split = Split.within(cohort, is_test, draw=(repeat, fold), gram=gram)
        fits = list(split.fit(Discovery(selection, priors, settings), [*own_sweep, *wanted]))
        folds.append(Fold.from_fits(repeat, fold, np.flatnonzero(is_test), fits[len(own_sweep) :]))
        if own_sweep:
            swept.append(Fold.from_fits(repeat, fold, np.flatnonzero(is_test), fits[: len(own_sweep)]))
        del fits  # They hold the fold's features, which need not stand beside the next fold's.
    results = (("nested_cv", wanted, folds), ("restart_sweep" if priors.has_network else "nested_cv", sweep, swept))
    return [
        Predictions.from_folds(name, cohort.name, used, run, network=priors.network.name)
        for name, used, run in results
        if used and run
    ]
