#!/usr/bin/env python3
"""Find a study's candidate genes and modules on one network, and count what holds in each cohort left out."""

from steinermark.app import task
from steinermark.analysis.findings import study_network_findings
from steinermark.core.cohort import Cohort
from steinermark.core.gene_sets import GeneSets
from steinermark.core.settings import Settings
from steinermark.discovery.steiner.trees import SteinerTrees
from steinermark.evaluation.matches import Matches
from steinermark.io.parts import write_parts
from steinermark.significance.gene_scores import GeneScores


def main(
    study: str,
    cohorts: list[Cohort],
    scores: list[GeneScores],
    trees: list[SteinerTrees],
    owners: list[str],
    matches: Matches,
    sets: dict[str, GeneSets],
    settings: Settings,
    validation: list[Cohort],
) -> None:
    """`owners` names the cohort of each chunk of trees."""
    joined = {
        name: SteinerTrees.join([chunk for chunk, owner in zip(trees, owners, strict=True) if owner == name])
        for name in dict.fromkeys(owners)
    }
    gene_sets = sets.get("gene_sets")
    write_parts(
        "parts", study_network_findings(study, scores, joined, cohorts, matches, gene_sets, settings, validation)
    )


if __name__ == "__main__":
    task.run(main)
