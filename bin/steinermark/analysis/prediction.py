"""Predictions for one test cohort, and their measures. `Priors.none` selects the recipes that use no network."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from steinermark.analysis.performance_tables import PRIMARY_RECIPES, performance_tables
from steinermark.core.cohort import Cohort
from steinermark.core.gene_list import GeneList
from steinermark.core.gene_sets import GeneSets
from steinermark.core.notes import Note
from steinermark.core.settings import Settings
from steinermark.core.tables import Table, Tables, note_rows, ordered, stack_tables
from steinermark.discovery.discovery import Discovery, Priors, Selection
from steinermark.evaluation import transfer
from steinermark.evaluation.estimates import estimate
from steinermark.evaluation.matches import Matches
from steinermark.evaluation.nested import nested_cv
from steinermark.evaluation.predictions import Predictions, join_chunks, join_recipes
from steinermark.modelling.feature_sets import SWEEP, why_unavailable
from steinermark.modelling.recipes import RECOMMENDED, SIGNATURE, recipes
from steinermark.modelling.source_models import SourceModels


def priors_without_network(sets: Mapping[str, GeneSets] | None, assayable: GeneList | None) -> Priors:
    return Priors.none((sets or {}).get("gene_sets"), assayable.genes if assayable else None)


def cross_validate(
    cohort: Cohort, priors: Priors, selections: Sequence[Selection] | None, settings: Settings, numbers: range
) -> list[Predictions]:
    return nested_cv(cohort, priors, settings, numbers, selections)


@dataclass(frozen=True)
class Handover:
    """What a source gives to the other cohorts of its study: its genes and, unless it is a list, its models."""

    selection: Selection
    models: SourceModels | None


def fit_source(discovery: Discovery) -> Handover:
    source = discovery.source
    settings = discovery.settings
    if not isinstance(source, Cohort) or "model_transfer" not in settings.protocols:
        return Handover(discovery.selection, None)
    wanted = recipes(settings, discovery, source)
    once = [recipe for recipe in wanted if not transfer.is_fitted_for_each_pair(recipe)]
    return Handover(discovery.selection, SourceModels.fit(source, discovery, once))


def unavailable_feature_sets(cohort: Cohort, priors: Priors, settings: Settings) -> Table:
    discovery = Discovery(cohort, priors, settings)
    reasons = {name: why_unavailable(name, discovery, cohort) for name in settings.feature_sets}
    notes = [Note("feature set", "dropped", name, reason) for name, reason in reasons.items() if reason]
    return note_rows(notes, cohort=cohort.name)


def transfer_to(
    test: Cohort,
    handovers: Sequence[Handover],
    sources: Iterable[Cohort],
    matches: Matches,
    priors: Priors,
    settings: Settings,
    numbers: range,
) -> list[Predictions]:
    """Run some folds of `gene_transfer` and, with the first of them, `model_transfer`.

    `sources` are the other cohorts, which are read only if some recipe is fitted for each pair.
    """
    results: list[Predictions] = []
    if "gene_transfer" in settings.protocols and priors.has_network:
        selections = [handover.selection for handover in handovers]
        results += transfer.gene_transfer(test, selections, matches, priors, settings, numbers)
    if numbers.start > 0:
        return results
    usable = [own.models for own in handovers if own.models and transfer.can_transfer(own.models.measures, test)]
    by_name = {models.selection.name: models for models in usable}
    for source in sources if transfer.fits_pairs(priors, settings) else ():
        if source.name in by_name:
            by_name[source.name] = transfer.fit_for_pair(by_name[source.name], source, test, priors, settings)
    for name, models in by_name.items():
        shared = matches.shared(test.name, name)
        results += transfer.model_transfer("model_transfer", models, models.fitted, test, shared, priors, settings)
    return results


def leave_one_out(
    read_test: Callable[[], Cohort],
    others: Iterable[Cohort],
    matches: Matches,
    all_priors: Sequence[Priors],
    settings: Settings,
) -> list[Predictions]:
    return transfer.leave_one_out(read_test, others, matches, all_priors, settings)


class Scored(NamedTuple):
    tables: Tables
    kept: list[Predictions]
    """The predictions that the results keep."""


def _signature_sizes(predictions: Predictions, test: Cohort) -> Table:
    c_index = estimate(predictions, test)["c_index"]
    low, high = np.clip(c_index.interval, 0, 1)
    sizes = np.char.partition(predictions.features, SWEEP)[:, 2].astype(int)
    rows = {
        "cohort": test.name,
        "protocol": predictions.protocol,
        "size": sizes,
        "c_index": c_index.value,
        "c_index_low": low,
        "c_index_high": high,
    }
    return ordered(rows, np.argsort(sizes))


def _kept(predictions: Predictions, settings: Settings) -> list[Predictions]:
    """Transfers between every pair of cohorts would be most of the rows, so by default few of them stay."""
    if settings.predictions == "all":
        return [predictions]
    shown = {"gene_transfer": (), "model_transfer": (RECOMMENDED, SIGNATURE)}.get(predictions.protocol, PRIMARY_RECIPES)
    chosen = np.array([recipe in shown for recipe in predictions.recipes])
    if not chosen.any() and predictions.protocol != "gene_transfer":
        chosen[0] = True
    return [predictions.take_recipes(chosen)] if chosen.any() else []


def score_predictions(
    test: Cohort, chunks: Iterable[Predictions], networks: Sequence[str], settings: Settings
) -> Scored:
    """Measure all of a test cohort's predictions. Those that used no network stand beside each network's."""
    tables: list[Tables] = []
    groups: dict[tuple[str, str, str], list[Predictions]] = defaultdict(list)
    for predictions in join_chunks(chunks):
        if not predictions.is_sweep:
            for network in [predictions.network] if predictions.network else networks:
                groups[network, predictions.protocol, predictions.train_cohort].append(predictions)
        elif predictions.network:
            tables.append(performance_tables(predictions, test, predictions.network))
        else:
            tables.append({"signature_sizes": _signature_sizes(predictions, test)})
    kept = []
    for key in sorted(groups):
        predictions = replace(join_recipes(groups[key], settings.feature_sets), network=key[0])
        tables.append(performance_tables(predictions, test, predictions.network))
        kept += _kept(predictions, settings)
    return Scored(stack_tables(tables), kept)
