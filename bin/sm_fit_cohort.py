#!/usr/bin/env python3
"""Fit a cohort's models that use no network, and save its recommended one."""

from pathlib import Path

from steinermark.app import task
from steinermark.analysis.prediction import fit_source, priors_without_network, unavailable_feature_sets
from steinermark.analysis.study import train_cohort
from steinermark.core.cohort import Cohort
from steinermark.core.gene_list import GeneList
from steinermark.core.gene_sets import GeneSets
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Discovery
from steinermark.io import store
from steinermark.io.model_files import save_model
from steinermark.io.parts import FILES, write_parts
from steinermark.io.results import write_tdm_scores


def main(cohort: Cohort, sets: dict[str, GeneSets] | None, assayable: GeneList | None, settings: Settings) -> None:
    priors = priors_without_network(sets, assayable)
    store.save("handover.npz", fit_source(Discovery(cohort, priors, settings)))
    write_parts("parts", {"notes": unavailable_feature_sets(cohort, priors, settings)})
    write_tdm_scores(Path("parts", FILES), [cohort])
    for name, model in train_cohort(cohort, settings).items():
        save_model(model, Path("parts", FILES, "models", f"{name}.json"))


if __name__ == "__main__":
    task.run(main)
