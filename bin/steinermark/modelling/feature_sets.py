"""The feature sets. Each joins one or two blocks, and a block is a function of a discovery and patients."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from steinermark.core.arrays import Floats, Ints, Names, as_names
from steinermark.core.cohort import Cohort
from steinermark.core.resampling import generator
from steinermark.core.scaling import ScaledMatrix
from steinermark.discovery.discovery import Discovery
from steinermark.discovery.walk import Walk

SWEEP = "@"
"""`connectors_rwr@0.3` is `connectors_rwr` at a restart probability of 0.3, and `signature@10` has 10 genes."""
_ALIASES = {"seeds+random": "seeds+random_connectors", "markers": "inner_seeds+connectors"}
"""Markers are joined from their two kinds, so that they share the work on the connectors."""

Need = Literal["network", "patients", "covariates", "gene_sets"]


@dataclass(frozen=True)
class Block:
    """Patients by features."""

    values: Floats
    names: Names
    inputs: Ints
    """The columns of the measured genes that the features read."""
    importance: Floats | None = None
    """How far a ridge lets each standardised feature's weight stray from 0; equally, by default."""
    walk: Walk | None = None
    is_clinical: bool = False


@dataclass(frozen=True)
class Features:
    """The feature map of one discovery, applied to some patients."""

    discovery: Discovery
    genes: ScaledMatrix
    covariates: ScaledMatrix
    draw: tuple[int, ...] = ()
    """Tells apart the random genes of different folds."""
    _blocks: dict[str, Block] = field(default_factory=dict)

    def blocks(self, feature_set: str, signature: Names | None = None) -> list[Block]:
        """`signature` holds the genes of a fitted signature, which no discovery knows."""
        names = block_names(feature_set)
        return [
            self.own(signature) if signature is not None and _kind(name) == "signature" else self._block(name)
            for name in names
        ]

    def _block(self, name: str) -> Block:
        if name not in self._blocks:
            kind, _, restart = name.partition(SWEEP)
            if restart:
                self._blocks[name] = self.walked(replace(self.discovery.walk, restart=float(restart)))
            else:
                self._blocks[name] = BLOCKS[kind].build(self)
        return self._blocks[name]

    def of_columns(self, columns: Ints) -> Block:
        return Block(self.genes.standardised(columns), self.genes.scaling.columns[columns], columns)

    def own(self, genes: Names) -> Block:
        return self.of_columns(self.genes.measured(genes))

    def walked(self, walk: Walk) -> Block:
        return Block(walk.scores(self.genes), walk.connectors, walk.columns_in(self.genes), walk=walk)

    def random(self, count: int, excluded: Names) -> Block:
        pool = np.delete(np.arange(len(self.genes.scaling.columns)), self.genes.measured(excluded))
        rng = generator(self.discovery.settings.seed, "random genes", self.discovery.source.name, *self.draw)
        return self.of_columns(np.sort(rng.choice(pool, min(count, len(pool)), replace=False)))

    def all_genes(self) -> Block:
        return self.of_columns(np.arange(len(self.genes.scaling.columns)))

    def recommended(self) -> Block:
        """Every gene. One that varies little is mostly measurement noise, so the ridge shrinks it more."""
        return replace(self._block("all_genes"), importance=self.genes.scaling.imputed_spread)

    def clinical(self) -> Block:
        names = self.covariates.scaling.columns
        values = self.covariates.standardised(np.arange(len(names)))
        return Block(values, names, np.empty(0, dtype=np.int64), is_clinical=True)

    def pathways(self) -> Block:
        sets = self.discovery.priors.pathways
        assert sets is not None
        columns = self.genes.measured(sets.genes)
        signal = self.genes.signal(columns)
        membership = sets.membership(self.genes.scaling.columns[columns])
        cut = 1 if self.genes.is_tdm else 2  # a TDM score is 0, or at least 2 in size
        counts = np.hstack([(signal > cut) @ membership, (signal < -cut) @ membership]).astype(np.float32, order="C")
        return Block(counts, np.append(sets.ids + " raised", sets.ids + " lowered"), columns)

    def subnetworks(self) -> Block:
        groups = [group for group in map(self.genes.measured, self.discovery.subnetworks) if len(group)]
        means = np.zeros((len(self.genes.rows), len(groups)), dtype=np.float32)
        for i, group in enumerate(groups):
            means[:, i] = self.genes.signal(group).mean(axis=1)
        names = as_names("+".join(self.genes.scaling.columns[group]) for group in groups)
        return Block(means, names, self.genes.measured(self.genes_of_subnetworks()))

    def genes_of_subnetworks(self) -> Names:
        return as_names(sorted(set().union(*self.discovery.subnetworks)))


class BlockKind(NamedTuple):
    build: Callable[[Features], Block]
    needs: tuple[Need, ...] = ()
    has_own_classifier: bool = False
    """Whether it is fitted by `recommended` alone, whatever `--classifiers` names."""


_NETWORK: tuple[Need, ...] = ("network",)
_RANKING: tuple[Need, ...] = ("network", "patients")

BLOCKS: dict[str, BlockKind] = {
    "seeds": BlockKind(lambda f: f.own(f.discovery.seed_genes), _NETWORK),
    "markers": BlockKind(lambda f: f.own(f.discovery.marker_genes), _NETWORK),
    "inner_seeds": BlockKind(lambda f: f.own(f.discovery.inner_seeds), _NETWORK),
    "connectors": BlockKind(lambda f: f.own(f.discovery.walk.connectors), _NETWORK),
    "connectors_rwr": BlockKind(lambda f: f.walked(f.discovery.walk), _NETWORK),
    "connectors_rewired": BlockKind(lambda f: f.walked(f.discovery.rewired_walk), _NETWORK),
    "top_genes": BlockKind(lambda f: f.own(f.discovery.top_genes), _RANKING),
    "random": BlockKind(lambda f: f.random(len(f.genes.measured(f.discovery.marker_genes)), as_names([])), _NETWORK),
    "random_connectors": BlockKind(
        lambda f: f.random(len(f.discovery.walk.connectors), f.discovery.seed_genes), _NETWORK
    ),
    "subnetwork_genes": BlockKind(
        lambda f: f.own(np.setdiff1d(f.genes_of_subnetworks(), f.discovery.seed_genes)), _RANKING
    ),
    "subnetworks": BlockKind(Features.subnetworks, _RANKING),
    "pathways": BlockKind(Features.pathways, ("gene_sets",)),
    "all_genes": BlockKind(Features.all_genes),
    "clinical": BlockKind(Features.clinical, ("covariates",)),
    "recommended": BlockKind(Features.recommended, has_own_classifier=True),
    # Until it is fitted, a signature may take any gene.
    "signature": BlockKind(Features.all_genes, has_own_classifier=True),
}


@cache
def block_names(feature_set: str) -> tuple[str, ...]:
    return tuple(_ALIASES.get(feature_set, feature_set).split("+"))


def _kind(block: str) -> str:
    return block.partition(SWEEP)[0]


def needs(feature_set: str) -> set[Need]:
    return {need for name in block_names(feature_set) for need in BLOCKS[_kind(name)].needs}


def has_own_classifier(feature_set: str) -> bool:
    return any(BLOCKS[_kind(name)].has_own_classifier for name in block_names(feature_set))


def has_signature(feature_set: str) -> bool:
    return "signature" in map(_kind, block_names(feature_set))


def why_unavailable(feature_set: str, discovery: Discovery, cohort: Cohort) -> str | None:
    """Say what is lacking to build a feature set for a cohort, if anything is."""
    needed = needs(feature_set)
    if "covariates" in needed and len(cohort.covariates.columns) == 0:
        return "the cohort has none of the covariates"
    if "gene_sets" in needed and discovery.priors.pathways is None:
        return "no gene sets were given"
    if "patients" in needed and not discovery.has_patients:
        return "a gene list has no patients to rank genes by"
    assayable = discovery.priors.assayable
    if has_signature(feature_set) and assayable is not None and not np.isin(assayable, cohort.genes.columns).any():
        return "the cohort measures none of the genes that a signature may take"
    return None
