#!/usr/bin/env python3
"""Choose one cohort's seeds in one network."""

from steinermark.app import task
from steinermark.analysis.discovery import find_seeds
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Priors, Source
from steinermark.io import store


def main(cohort: Source, network: Priors, settings: Settings) -> None:
    store.save("seeds.npz", find_seeds(cohort, network, settings))


if __name__ == "__main__":
    task.run(main)
