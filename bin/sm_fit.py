#!/usr/bin/env python3
"""Fit a source's models on one network, once for all the cohorts that they are tested in."""

from steinermark.app import task
from steinermark.analysis.prediction import fit_source
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Discovery, Priors, Source
from steinermark.discovery.seeds.choose import Seeds
from steinermark.discovery.steiner.trees import SteinerTrees
from steinermark.io import store


def main(cohort: Source, network: Priors, seeds: Seeds, trees: list[SteinerTrees], settings: Settings) -> None:
    discovery = Discovery(cohort, network, settings, given=(seeds, SteinerTrees.join(trees)))
    store.save("handover.npz", fit_source(discovery))


if __name__ == "__main__":
    task.run(main)
