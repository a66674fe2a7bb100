#!/usr/bin/env python3
"""Test one cohort with models of all the study's other cohorts, which are pooled once for all the networks."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from steinermark.app import task
from steinermark.analysis.prediction import (
    leave_one_out,
    priors_without_network,
)
from steinermark.core.cohort import Cohort
from steinermark.core.gene_list import GeneList
from steinermark.core.gene_sets import GeneSets
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Priors
from steinermark.evaluation.matches import Matches
from steinermark.io import store


def main(
    cohort: Path,
    others: Iterable[Cohort],
    networks: list[Priors],
    sets: dict[str, GeneSets] | None,
    assayable: GeneList | None,
    matches: Matches,
    settings: Settings,
) -> None:
    all_priors = [priors_without_network(sets, assayable), *networks]
    store.save("predictions.npz", leave_one_out(partial(store.load, cohort), others, matches, all_priors, settings))


if __name__ == "__main__":
    task.run(main)
