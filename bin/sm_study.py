#!/usr/bin/env python3
"""Pool a study's pathways, and set its cohorts and networks side by side."""

from steinermark.app import task
from steinermark.analysis.study import compare_cohorts
from steinermark.core.cohort import Cohort
from steinermark.core.gene_sets import GeneSets
from steinermark.core.settings import Settings
from steinermark.evaluation.matches import Matches
from steinermark.io.parts import write_parts
from steinermark.significance.gene_scores import GeneScores
from steinermark.significance.papers.distribution import NullDistribution


def main(
    study: str,
    cohorts: list[Cohort],
    scores: list[GeneScores],
    nulls: list[NullDistribution],
    matches: Matches,
    sets: dict[str, GeneSets],
    settings: Settings,
) -> None:
    write_parts("parts", compare_cohorts(study, cohorts, scores, nulls, matches, sets.get("gene_sets"), settings))


if __name__ == "__main__":
    task.run(main)
