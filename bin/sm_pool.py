#!/usr/bin/env python3
"""Pool one cohort's trees on one network, test them against the papers' null, and rank its candidate genes."""

from itertools import chain

from steinermark.app import task
from steinermark.analysis.discovery import pool_trees
from steinermark.core.gene_sets import GeneSets
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Discovery, Priors, Selection, Source
from steinermark.discovery.seeds.choose import Seeds
from steinermark.discovery.steiner.trees import SteinerTrees
from steinermark.io import store
from steinermark.io.parts import write_parts
from steinermark.significance.gene_scores import GeneScores
from steinermark.significance.papers.null import Runs


def main(
    study: str,
    cohort: Source,
    network: Priors,
    seeds: Seeds,
    trees: list[SteinerTrees],
    null: list[Runs],
    selections: list[list[Selection]],
    scores: GeneScores,
    sets: dict[str, GeneSets],
    settings: Settings,
) -> None:
    discovery = Discovery(cohort, network, settings, given=(seeds, SteinerTrees.join(trees)))
    pooled = pool_trees(study, discovery, null, list(chain(*selections)), scores, sets)
    store.save("distribution.npz", pooled.null)
    write_parts("parts", pooled.tables)


if __name__ == "__main__":
    task.run(main)
