#!/usr/bin/env python3
"""Rerun seeds and trees for one chunk of the permutations."""

from steinermark.app import task
from steinermark.analysis.discovery import permute
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Priors, Source
from steinermark.discovery.seeds.choose import Seeds
from steinermark.io import store


def main(cohort: Source, network: Priors, seeds: Seeds, numbers: range, settings: Settings) -> None:
    store.save("null.npz", permute(cohort, seeds, network, settings, numbers))


if __name__ == "__main__":
    task.run(main)
