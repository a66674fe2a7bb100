"""One division of patients into training and test, and the models fitted on it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from steinermark.core.arrays import Bools, Floats, Ints, Names, locate
from steinermark.core.cohort import Cohort
from steinermark.core.scaling import ScaledMatrix, Scaling
from steinermark.discovery.discovery import Discovery
from steinermark.modelling.classifiers.external import ExternalModel
from steinermark.modelling.classifiers.fit import LinearModel, fit, set_baseline
from steinermark.modelling.classifiers.inputs import Targets, Training
from steinermark.modelling.cohort_gram import WORTH_FROM, CohortGram
from steinermark.modelling.feature_sets import SWEEP, Block, Features, block_names, has_own_classifier
from steinermark.modelling.recipes import CLINICAL
from steinermark.modelling.recipes import RECOMMENDED as RECOMMENDED
from steinermark.modelling.recipes import Recipe as Recipe
from steinermark.modelling.signature import ForwardPath


@dataclass(frozen=True)
class FittedRecipe:
    """With its discovery and the training patients' scaling, this is all that scoring other patients takes."""

    features: str
    classifier: str
    model: LinearModel | ExternalModel
    signature: Names | None = None

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.features, self.classifier)

    def apply(self, features: Features, rows: slice = slice(None)) -> "Fitted":
        blocks = features.blocks(self.features, self.signature)
        return Fitted(blocks, self.model, self.model.scores(_joined(blocks, rows)))


class Fitted(NamedTuple):
    blocks: list[Block]
    model: LinearModel | ExternalModel
    test_scores: Floats


def _joined(blocks: Sequence[Block], rows: slice = slice(None)) -> Floats:
    values = [block.values[rows] for block in blocks]
    return values[0] if len(values) == 1 else np.hstack(values)


class Trainer:
    """Fits recipes on one split. Some recipes build on others, and each is fitted once."""

    def __init__(self, split: "Split", discovery: Discovery, known: Iterable[FittedRecipe] = ()) -> None:
        self.features = Features(discovery, split.genes, split.covariates, split.draw)
        self._targets = split.targets
        self._rough_gram = split.rough_gram
        self._rows = slice(len(split.targets))
        self._settings = discovery.settings
        self._fitted = {fitted.recipe: fitted for fitted in known}
        self._trainings: dict[str, Training] = {}
        joins = [names for names in map(block_names, self._settings.feature_sets) if len(names) > 1]
        self._joined_blocks = {name for names in joins for name in names}
        self._path: ForwardPath | None = None

    def fit(self, recipe: Recipe) -> FittedRecipe:
        if recipe not in self._fitted:
            names = block_names(recipe.features)
            if names[0] == "clinical" and has_own_classifier(recipe.features):
                self._fitted[recipe] = self._with_clinical(recipe, Recipe(names[1], "recommended"))
            elif names[0].startswith("signature"):
                self._fitted[recipe] = self._signature(recipe)
            else:
                self._fitted[recipe] = FittedRecipe(*recipe, fit(recipe.classifier, self._training(recipe.features)))
        return self._fitted[recipe]

    def _training(self, feature_set: str) -> Training:
        """A feature set's statistics serve its classifiers, which follow one another, and any set that joins it."""
        if feature_set not in self._trainings:
            self._trainings = {name: own for name, own in self._trainings.items() if name in self._joined_blocks}
            blocks = self.features.blocks(feature_set)
            names = block_names(feature_set)
            parts = tuple(map(self._training, names)) if len(names) > 1 else ()
            importance = None if parts else blocks[0].importance
            rough_gram = self._rough_gram if feature_set == "all_genes" else None
            self._trainings[feature_set] = Training(
                _joined(blocks), self._targets, self._settings, importance, parts, rough_gram
            )
        return self._trainings[feature_set]

    def _training_scores(self, recipe: Recipe) -> Floats:
        return self.fit(recipe).apply(self.features, self._rows).test_scores

    def _signature(self, recipe: Recipe) -> FittedRecipe:
        size = int(recipe.features.partition(SWEEP)[2] or self._settings.signature_size)
        [block] = self.features.blocks("all_genes")
        x = block.values[self._rows]
        target = self._training_scores(RECOMMENDED)
        if self._path is None or len(self._path.columns) < size:
            assayable = self.features.discovery.priors.assayable
            allowed = (
                np.ones(len(block.names), dtype=bool) if assayable is None else locate(block.names, assayable) >= 0
            )
            self._path = ForwardPath.search(x, target, allowed, size)
        columns, weights = self._path.first(size)
        scores = x[:, columns] @ weights
        # The ridge chose the proportions. The scale is that at which the score tracks the recommended one.
        slope = float(scores @ (target - target.mean()) / scores.dot(scores)) if scores.any() else 0.0
        model = set_baseline(weights * slope, scores * slope, self._targets, self._settings)
        return FittedRecipe(*recipe, model, block.names[columns])

    def _with_clinical(self, recipe: Recipe, genes: Recipe) -> FittedRecipe:
        """Average the two standardised scores. In one ridge, thousands of genes would outweigh a few covariates."""
        parts = [self.fit(CLINICAL), self.fit(genes)]
        scores = np.array([self._training_scores(part.recipe) for part in parts])
        scores -= scores.mean(axis=1, keepdims=True)
        spreads = scores.std(axis=1)
        factors = np.ones(2)
        if spreads.min() > 1e-9:
            # Two equally good log hazards with correlation r are best added with a weight of 1 / (1 + r) each.
            factors = spreads.mean() / spreads / (1 + max(np.corrcoef(scores)[0, 1], 0))
        weights = []
        for part, factor in zip(parts, factors, strict=True):
            assert isinstance(part.model, LinearModel)
            weights.append(part.model.weights * factor)
        model = set_baseline(np.concatenate(weights), factors @ scores, self._targets, self._settings)
        return FittedRecipe(*recipe, model, parts[1].signature)


def _labelled_first(cohort: Cohort, rows: Ints) -> Ints:
    return rows[np.argsort(~cohort.outcome.labelled[rows], kind="stable")]


@dataclass(frozen=True)
class Split:
    """Training patients and then test patients. It holds the outcomes of the training patients alone."""

    genes: ScaledMatrix
    covariates: ScaledMatrix
    targets: Targets
    draw: tuple[int, ...] = ()
    """Tells apart the random genes of different folds."""
    rough_gram: Callable[[], Floats] | None = None
    """Gives the labelled training patients' part of a `CohortGram`."""

    @classmethod
    def within(
        cls, cohort: Cohort, is_test: Bools | None = None, draw: tuple[int, ...] = (), gram: CohortGram | None = None
    ) -> Self:
        is_test = np.zeros(len(cohort), dtype=bool) if is_test is None else is_test
        training = _labelled_first(cohort, np.flatnonzero(~is_test))
        labelled = training[cohort.outcome.labelled[training]]
        rows = np.append(training, np.flatnonzero(is_test))
        return cls(
            ScaledMatrix(cohort.genes.values, rows, Scaling.fit(cohort.genes, training), cohort.scale == "tdm"),
            ScaledMatrix(cohort.covariates.values, rows, Scaling.fit(cohort.covariates, training)),
            Targets(cohort.outcome.take(training)),
            draw,
            partial(gram.among, labelled) if gram and len(labelled) >= WORTH_FROM else None,
        )

    def fit(self, discovery: Discovery, wanted: Sequence[Recipe]) -> Iterator[Fitted]:
        """Fit each recipe on the training patients, and score the test patients."""
        trainer = Trainer(self, discovery)
        test_rows = slice(len(self.targets), None)
        for recipe in wanted:
            yield trainer.fit(recipe).apply(trainer.features, test_rows)
