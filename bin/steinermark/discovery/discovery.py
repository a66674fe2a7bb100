"""Discovery: from training patients to seeds, trees and walks. Each piece is computed when first used."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from steinermark.core.arrays import Ints, Names, as_names, locate
from steinermark.core.cohort import Cohort
from steinermark.core.gene_list import GeneList
from steinermark.core.network import Network
from steinermark.core.settings import Settings
from steinermark.discovery.priors import Priors as Priors
from steinermark.discovery.seeds.choose import SeedChooser, Seeds, listed_seeds
from steinermark.discovery.steiner.trees import SteinerTrees, grow
from steinermark.discovery.subnetworks import discriminative_subnetworks
from steinermark.discovery.walk import Walk

Source = Cohort | GeneList


def choose_seeds(source: Source, network: Network, settings: Settings, *, with_fdr: bool = False) -> Seeds:
    if isinstance(source, GeneList):
        return listed_seeds(source.genes, network)
    return SeedChooser(source, network, settings).choose(with_fdr=with_fdr)


@dataclass(frozen=True)
class Selection:
    """The genes that a discovery chose, as sorted vertices of its network. It is all that a feature set reads."""

    name: str
    """That of the cohort or gene list."""
    seeds: Ints
    markers: Ints
    top_genes: Ints | None = None
    """As many of the eligible genes as there are seeds and connectors, by the size of their score."""
    rewired_markers: Ints | None = None
    """Vertices of the rewired network."""
    subnetworks: list[list[str]] | None = None

    @classmethod
    def empty(cls, name: str) -> Self:
        """For the feature sets that use no network."""
        return cls(name, np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64))


@dataclass(frozen=True)
class Discovery:
    """All that is learnt from the outcomes of `source`, which holds training patients only.

    A selection that another task has made may stand for the source. There are then no `seeds` or `trees`.
    """

    source: Source | Selection
    priors: Priors
    settings: Settings
    given: tuple[Seeds, SteinerTrees] | None = None
    """The seeds and trees, where other tasks have computed them."""

    @property
    def has_patients(self) -> bool:
        if isinstance(self.source, Selection):
            return self.source.top_genes is not None
        return isinstance(self.source, Cohort)

    @cached_property
    def seeds(self) -> Seeds:
        assert not isinstance(self.source, Selection)
        return self.given[0] if self.given else choose_seeds(self.source, self.priors.network, self.settings)

    @cached_property
    def trees(self) -> SteinerTrees:
        return self.given[1] if self.given else self._grow(self.priors.network, self.seeds.vertices)

    @cached_property
    def selection(self) -> Selection:
        source = self.source
        if isinstance(source, Selection):
            return source
        if not self.priors.has_network:
            return Selection.empty(source.name)
        seeds = self.seeds.vertices
        markers = np.flatnonzero(self.trees.marker_counts)
        top_genes = rewired_markers = subnetworks = None
        if rewired := self.priors.rewired:
            rewired_markers = np.flatnonzero(self._grow(rewired, self._in_rewired(seeds)).marker_counts)
        if isinstance(source, Cohort):
            ranking = np.argsort(-np.abs(self.seeds.score), kind="stable")
            top_genes = self.seeds.eligible[np.sort(ranking[: len(np.union1d(seeds, markers))])]
            if any("subnetwork" in name for name in self.settings.feature_sets):
                subnetworks = [genes.tolist() for genes in discriminative_subnetworks(source, self.priors.network)]
        return Selection(source.name, seeds, markers, top_genes, rewired_markers, subnetworks)

    @cached_property
    def walk(self) -> Walk:
        selection = self.selection
        return Walk.from_vertices(self.priors.network, selection.seeds, selection.markers, self.settings.restart)

    @cached_property
    def rewired_walk(self) -> Walk:
        network = self.priors.rewired
        markers = self.selection.rewired_markers
        assert network is not None
        assert markers is not None
        return Walk.from_vertices(network, self._in_rewired(self.selection.seeds), markers, self.settings.restart)

    @cached_property
    def subnetworks(self) -> list[Names]:
        assert self.selection.subnetworks is not None
        return [as_names(genes) for genes in self.selection.subnetworks]

    @cached_property
    def seed_genes(self) -> Names:
        return self.priors.network.genes[self.selection.seeds]

    @cached_property
    def marker_genes(self) -> Names:
        return self.priors.network.genes[self.selection.markers]

    @cached_property
    def inner_seeds(self) -> Names:
        """The seeds that are markers."""
        return self.priors.network.genes[np.intersect1d(self.selection.seeds, self.selection.markers)]

    @cached_property
    def top_genes(self) -> Names:
        assert self.selection.top_genes is not None
        return self.priors.network.genes[self.selection.top_genes]

    def _grow(self, network: Network, seeds: Ints) -> SteinerTrees:
        return grow(network, seeds, range(self.settings.n_trees), self.settings.seed)

    def _in_rewired(self, vertices: Ints) -> Ints:
        """Rewiring may cut off a few genes, so the two networks number theirs differently."""
        assert self.priors.rewired is not None
        found = locate(self.priors.network.genes[vertices], self.priors.rewired.genes)
        return found[found >= 0]
