#!/usr/bin/env python3
"""Score one cohort's genes with their permutations, and test it for signal and pathways."""

from steinermark.app import task
from steinermark.analysis.findings import score_genes
from steinermark.core.gene_sets import GeneSets
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Source
from steinermark.io import store
from steinermark.io.parts import write_parts


def main(study: str, cohort: Source, sets: dict[str, GeneSets], settings: Settings) -> None:
    scores, tables = score_genes(cohort, study, sets.get("gene_sets"), settings)
    store.save("scores.npz", scores)
    write_parts("parts", tables)


if __name__ == "__main__":
    task.run(main)
