#!/usr/bin/env python3
"""Fit and test one chunk of the folds of nested cross-validation, on one network or on none."""

from steinermark.app import task
from steinermark.analysis.prediction import cross_validate, priors_without_network
from steinermark.core.cohort import Cohort
from steinermark.core.gene_list import GeneList
from steinermark.core.gene_sets import GeneSets
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Priors, Selection
from steinermark.io import store


def main(
    cohort: Cohort,
    network: Priors | None,
    sets: dict[str, GeneSets] | None,
    assayable: GeneList | None,
    selections: list[list[Selection]],
    numbers: range,
    settings: Settings,
) -> None:
    priors = network or priors_without_network(sets, assayable)
    store.save("predictions.npz", cross_validate(cohort, priors, selections[0] if network else None, settings, numbers))


if __name__ == "__main__":
    task.run(main)
