#!/usr/bin/env python3
"""Grow one chunk of a cohort's Steiner trees."""

from steinermark.app import task
from steinermark.analysis.discovery import grow_trees
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Priors
from steinermark.discovery.seeds.choose import Seeds
from steinermark.io import store


def main(network: Priors, seeds: Seeds, numbers: range, settings: Settings) -> None:
    store.save("trees.npz", grow_trees(seeds, network, settings, numbers))


if __name__ == "__main__":
    task.run(main)
