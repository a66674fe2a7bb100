"""The protocols that test one cohort with what other cohorts teach."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from steinermark.core.arrays import Bools, locate
from steinermark.core.cohort import Cohort
from steinermark.core.estimators import is_external
from steinermark.core.settings import Settings
from steinermark.discovery.discovery import Discovery, Priors, Selection
from steinermark.evaluation.matches import Matches
from steinermark.evaluation.nested import held_out_folds
from steinermark.evaluation.predictions import Fold, Measured, Predictions
from steinermark.modelling.feature_sets import has_signature, needs
from steinermark.modelling.pooling import FEWEST_PATIENTS, pool
from steinermark.modelling.recipes import Recipe, recipes, size_sweep
from steinermark.modelling.signature import assayable_genes
from steinermark.modelling.source_models import SourceModels
from steinermark.modelling.split import FittedRecipe, Split

OTHERS = "others"
"""The `train_cohort` of `leave_one_out`."""


def gene_transfer(
    test: Cohort,
    selections: Iterable[Selection],
    matches: Matches,
    priors: Priors,
    settings: Settings,
    numbers: range | None = None,
) -> Iterator[Predictions]:
    """Cross-validate the test cohort on the genes of each source, less the patients whom that source has too."""
    by_shared: dict[bytes, list[Discovery]] = defaultdict(list)
    for selection in selections:
        by_shared[matches.shared(test.name, selection.name).tobytes()].append(Discovery(selection, priors, settings))
    for key, discoveries in by_shared.items():
        shared = np.frombuffer(key, dtype=bool)
        cohort = test.take(~shared) if shared.any() else test
        wanted = [recipes(settings, discovery, cohort) for discovery in discoveries]
        folds: list[list[Fold]] = [[] for _ in discoveries]
        for repeat, fold, is_test in held_out_folds(cohort, settings, numbers):
            split = Split.within(cohort, is_test, draw=(repeat, fold))
            split = replace(split, genes=replace(split.genes, is_read_often=len(discoveries) > 2))
            rows = np.flatnonzero(~shared)[is_test]
            for discovery, own, results in zip(discoveries, wanted, folds, strict=True):
                results.append(Fold.from_fits(repeat, fold, rows, split.fit(discovery, own)))
        for discovery, own, results in zip(discoveries, wanted, folds, strict=True):
            if own and results:
                yield Predictions.from_folds(
                    "gene_transfer",
                    discovery.source.name,
                    own,
                    results,
                    network=priors.network.name,
                    shared_patients=int(shared.sum()),
                )


def is_fitted_for_each_pair(recipe: Recipe) -> bool:
    """A signature takes only genes that the test cohort measures, and a user's estimator cannot be stored."""
    return has_signature(recipe.features) or is_external(recipe.classifier)


def fits_pairs(priors: Priors, settings: Settings) -> bool:
    has_signatures = not priors.has_network and any(map(has_signature, settings.feature_sets))
    return has_signatures or any(map(is_external, settings.classifiers))


def _for_panel(priors: Priors, source: Cohort, test: Cohort, settings: Settings) -> Priors:
    assayable = assayable_genes(source.genes.columns, priors.assayable, [test.genes.columns], settings.signature_size)
    return replace(priors, assayable=assayable)


def fit_for_pair(
    models: SourceModels, source: Cohort, test: Cohort, priors: Priors, settings: Settings
) -> SourceModels:
    """Add the models that cannot be fitted once for all test cohorts."""
    discovery = Discovery(models.selection, _for_panel(priors, source, test, settings), settings)
    return SourceModels.fit(source, discovery, recipes(settings, discovery, source), known=models.fitted)


def can_transfer(measures: str, test: Cohort) -> bool:
    return measures == test.measures and len(test) >= FEWEST_PATIENTS


def model_transfer(
    protocol: str,
    models: SourceModels,
    fitted: Sequence[FittedRecipe],
    test: Cohort,
    shared: Bools,
    priors: Priors,
    settings: Settings,
) -> Iterator[Predictions]:
    """Score the test cohort, less its shared patients, with some of a source's models. Nothing is fitted."""
    measured = Measured(
        locate(models.genes.columns, test.genes.columns) >= 0,
        locate(models.covariates.columns, test.covariates.columns) >= 0,
    )
    if not measured.covariates.any():
        fitted = [own for own in fitted if "covariates" not in needs(own.features)]
    if not fitted or shared.all():
        return
    fold = Fold.from_fits(0, 0, np.arange(len(test)), models.apply(fitted, test, priors, settings), measured)
    if models.horizon is None or models.horizon != test.outcome.horizon:
        fold = replace(fold, log_hazards=np.full(len(fitted), np.nan))  # A risk refers to the training horizon.
    yield Predictions.from_folds(
        protocol,
        models.selection.name,
        [own.recipe for own in fitted],
        [replace(fold, rows=fold.rows[~shared], scores=fold.scores[:, ~shared])],
        network=priors.network.name,
        shared_patients=int(shared.sum()),
    )


def leave_one_out(
    read_test: Callable[[], Cohort],
    others: Iterable[Cohort],
    matches: Matches,
    all_priors: Sequence[Priors],
    settings: Settings,
) -> list[Predictions]:
    """Pool the other cohorts once, less the patients whom the test cohort has too, and fit on each network.

    The test cohort is read again at the end, so that it takes no memory beside the pooled patients.
    """
    test = read_test()
    training = matches.distinct([other for other in others if can_transfer(other.measures, test)], held_out=test)
    if not training:
        return []
    test = test.take(np.zeros(len(test), dtype=bool))  # The fits need only its genes' names.
    pooled = pool(training, OTHERS)
    del training
    fitted = []
    for priors in all_priors:
        discovery = Discovery(pooled, _for_panel(priors, pooled, test, settings), settings)
        wanted = recipes(settings, discovery, pooled)
        sweep = size_sweep(wanted, settings) if settings.sweep_repeats else []
        fitted.append((SourceModels.fit(pooled, discovery, [*sweep, *wanted]), len(sweep), priors))
    del pooled, discovery
    test = read_test()
    none = np.zeros(len(test), dtype=bool)
    results: list[Predictions] = []
    for models, n_swept, priors in fitted:
        results += model_transfer("leave_one_out", models, models.fitted[n_swept:], test, none, priors, settings)
        results += model_transfer("leave_one_out", models, models.fitted[:n_swept], test, none, priors, settings)
    return [replace(predictions, train_cohort=OTHERS) for predictions in results]
