#!/usr/bin/env python3
"""Choose seeds and grow trees on the training patients of one chunk of the folds."""

from steinermark.app import task
from steinermark.analysis.discovery import grow_fold_trees
from steinermark.core.cohort import Cohort
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Priors
from steinermark.io import store


def main(cohort: Cohort, network: Priors, numbers: range, settings: Settings) -> None:
    store.save("selections.npz", grow_fold_trees(cohort, network, settings, numbers))


if __name__ == "__main__":
    task.run(main)
