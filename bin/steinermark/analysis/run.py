"""The whole analysis as a plain loop over the functions that the pipeline's processes call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from steinermark.analysis import discovery as discover
from steinermark.analysis import findings, prediction
from steinermark.analysis import study as whole
from steinermark.core.arrays import Names
from steinermark.core.cohort import Cohort
from steinermark.core.gene_sets import GeneSets
from steinermark.core.settings import Settings
from steinermark.core.tables import Tables
from steinermark.discovery.discovery import Discovery, Priors, Source
from steinermark.discovery.steiner.trees import SteinerTrees
from steinermark.evaluation.matches import Matches
from steinermark.evaluation.predictions import Predictions
from steinermark.evaluation.validation.rivals import Rival
from steinermark.modelling.feature_sets import needs
from steinermark.modelling.model import Model
from steinermark.significance.gene_scores import GeneScores
from steinermark.significance.papers.distribution import NullDistribution

Progress = Callable[[Sequence[Any], str], Iterable[Any]]
"""Wraps the items of one step, which it is told the name of."""


@dataclass
class Outputs:
    parts: list[Tables] = field(default_factory=list)
    models: dict[str, Model] = field(default_factory=dict)
    """By file, such as `signatures/breast`."""
    predictions: list[tuple[Cohort, list[Predictions]]] = field(default_factory=list)


@dataclass(frozen=True)
class References:
    """All the inputs besides the cohorts."""

    networks: Sequence[Priors]
    sets: Mapping[str, GeneSets]
    """The collections `gene_sets` and `known_genes`, as far as they were given."""
    assayable: Names | None = None
    rivals: Sequence[Rival] = ()


class StudyRun:
    """One study's way through the stages. Each keeps what the later ones read, as the pipeline's files do."""

    def __init__(
        self, name: str, sources: Sequence[Source], references: References, settings: Settings, outputs: Outputs
    ) -> None:
        self.name = name
        self.references = references
        self.settings = settings
        self.outputs = outputs
        self.validation = [own for own in sources if isinstance(own, Cohort) and own.use == "validation"]
        self.sources = [own for own in sources if not isinstance(own, Cohort) or own.use == "discovery"]
        self.cohorts = [own for own in self.sources if isinstance(own, Cohort)]
        self.gene_sets = references.sets.get("gene_sets")
        self.no_network = Priors.none(self.gene_sets, references.assayable)
        self.matches: Matches = whole.match_study(self.cohorts)
        self.scores: dict[str, GeneScores] = {}
        self.nulls: list[NullDistribution] = []
        self.trees: dict[str, dict[str, SteinerTrees]] = {own.network.name: {} for own in references.networks}
        self.handovers: dict[tuple[str, str], prediction.Handover] = {}
        self.chunks: dict[str, list[Predictions]] = {cohort.name: [] for cohort in self.cohorts}

    def run(self, progress: Progress) -> None:
        for source in progress(self.sources, f"{self.name}: genes"):
            self._without_network(source)
        pairs = [(source, priors) for source in self.sources for priors in self.references.networks]
        for source, priors in progress(pairs, f"{self.name}: networks"):
            self._on_network(source, priors)
        for cohort in progress(self.cohorts, f"{self.name}: transfers"):
            self._test(cohort)
        for priors in progress(self.references.networks, f"{self.name}: findings"):
            trees = self.trees[priors.network.name]
            inputs = (list(self.scores.values()), trees, self.cohorts, self.matches, self.gene_sets, self.settings)
            self.outputs.parts.append(findings.study_network_findings(self.name, *inputs, self.validation))
        self._conclude()

    @property
    def _folds(self) -> range:
        return range(self.settings.folds * self.settings.repeats)

    def _without_network(self, source: Source) -> None:
        settings = self.settings
        self.scores[source.name], tables = findings.score_genes(source, self.name, self.gene_sets, settings)
        self.outputs.parts.append(tables)
        if isinstance(source, Cohort):
            self.handovers[source.name, ""] = prediction.fit_source(Discovery(source, self.no_network, settings))
            self.outputs.models |= whole.train_cohort(source, settings)
            self.outputs.parts.append({"notes": prediction.unavailable_feature_sets(source, self.no_network, settings)})
            if "nested_cv" in settings.protocols:
                self.chunks[source.name] += prediction.cross_validate(
                    source, self.no_network, None, settings, self._folds
                )

    def _on_network(self, source: Source, priors: Priors) -> None:
        settings = self.settings
        seeds = discover.find_seeds(source, priors, settings)
        trees = discover.grow_trees(seeds, priors, settings, range(settings.n_trees))
        numbers = range(settings.permutations)
        runs = [discover.permute(source, seeds, priors, settings, numbers)] if numbers else []
        selections = []
        uses_network = any("network" in needs(name) for name in settings.feature_sets)
        if isinstance(source, Cohort) and "nested_cv" in settings.protocols and uses_network:
            selections = discover.grow_fold_trees(source, priors, settings, self._folds)
            self.chunks[source.name] += prediction.cross_validate(source, priors, selections, settings, self._folds)
        found = Discovery(source, priors, settings, given=(seeds, trees))
        pooled = discover.pool_trees(self.name, found, runs, selections, self.scores[source.name], self.references.sets)
        self.outputs.parts.append(pooled.tables)
        self.nulls.append(pooled.null)
        self.trees[priors.network.name][source.name] = trees
        if len(self.sources) > 1:
            self.handovers[source.name, priors.network.name] = prediction.fit_source(found)

    def _test(self, test: Cohort) -> None:
        settings = self.settings
        others = [cohort for cohort in self.cohorts if cohort is not test]
        all_priors = [self.no_network, *self.references.networks]
        chunks = self.chunks.pop(test.name)
        for priors in all_priors:
            handovers = [
                handover
                for (source, network), handover in self.handovers.items()
                if source != test.name and network == priors.network.name
            ]
            chunks += prediction.transfer_to(test, handovers, others, self.matches, priors, settings, self._folds)
        if "leave_one_out" in settings.protocols:
            chunks += prediction.leave_one_out(lambda: test, others, self.matches, all_priors, settings)
        scored = prediction.score_predictions(test, chunks, list(self.trees), settings)
        self.outputs.parts.append(scored.tables)
        self.outputs.predictions.append((test, scored.kept))

    def _conclude(self) -> None:
        settings = self.settings
        scores = list(self.scores.values())
        parts = self.outputs.parts
        parts.append(
            whole.compare_cohorts(self.name, self.cohorts, scores, self.nulls, self.matches, self.gene_sets, settings)
        )
        if not self.cohorts:
            return
        panels = [cohort.genes.columns for cohort in self.validation]
        saved = whole.train_study(self.name, self.cohorts, self.matches, self.references.assayable, panels, settings)
        self.outputs.models |= saved.models
        parts.append(saved.tables)
        if self.validation:
            rivals = self.references.rivals
            parts.append(whole.validate_study(self.name, saved.models, self.validation, self.cohorts, rivals, settings))


def run_studies(
    studies: Mapping[str, Sequence[Source]], references: References, settings: Settings, progress: Progress
) -> Outputs:
    """Each study's sources, and the networks, are in the order of their names."""
    outputs = Outputs()
    for name in sorted(studies):
        StudyRun(name, studies[name], references, settings, outputs).run(progress)
    outputs.predictions.sort(key=lambda pair: pair[0].name)
    return outputs
