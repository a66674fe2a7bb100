#!/usr/bin/env python3
"""Train and lock a study's signature and its other saved models."""

from collections.abc import Iterable
from pathlib import Path

from steinermark.app import task
from steinermark.analysis.study import train_study
from steinermark.core.cohort import Cohort
from steinermark.core.gene_list import GeneList
from steinermark.core.settings import Settings
from steinermark.evaluation.matches import Matches
from steinermark.io.model_files import save_model
from steinermark.io.parts import FILES, write_parts


def main(
    study: str,
    cohorts: list[Cohort],
    validation: Iterable[Cohort],
    matches: Matches,
    assayable: GeneList | None,
    settings: Settings,
) -> None:
    panels = [cohort.genes.columns for cohort in validation]
    saved = train_study(study, cohorts, matches, assayable.genes if assayable else None, panels, settings)
    write_parts("parts", saved.tables)
    for name, model in saved.models.items():
        save_model(model, Path("parts", FILES, "models", f"{name}.json"))


if __name__ == "__main__":
    task.run(main)
