#!/usr/bin/env python3
"""Test one cohort with the genes and models of the study's other cohorts, on one network or on none."""

from collections.abc import Iterable

from steinermark.app import task
from steinermark.analysis.prediction import (
    Handover,
    priors_without_network,
    transfer_to,
)
from steinermark.core.cohort import Cohort
from steinermark.core.gene_list import GeneList
from steinermark.core.gene_sets import GeneSets
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Priors
from steinermark.evaluation.matches import Matches
from steinermark.io import store


def main(
    cohort: Cohort,
    network: Priors | None,
    sets: dict[str, GeneSets] | None,
    assayable: GeneList | None,
    handovers: list[Handover],
    sources: Iterable[Cohort],
    matches: Matches,
    numbers: range,
    settings: Settings,
) -> None:
    priors = network or priors_without_network(sets, assayable)
    store.save("predictions.npz", transfer_to(cohort, handovers, sources, matches, priors, settings, numbers))


if __name__ == "__main__":
    task.run(main)
