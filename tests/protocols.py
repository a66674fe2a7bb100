"""The prediction stages alone, with each network's recipes joined to those that use none."""

from collections import defaultdict

from steinermark.analysis import prediction
from steinermark.core.cohort import Cohort
from steinermark.discovery.discovery import Discovery, Priors
from steinermark.evaluation.matches import match_patients
from steinermark.evaluation.nested import nested_cv
from steinermark.evaluation.predictions import join_chunks, join_recipes


def _both(priors):
    return [Priors.none(priors.pathways, priors.assayable), priors]


def _joined(chunks, settings):
    groups = defaultdict(list)
    for predictions in join_chunks(chunks):
        if not predictions.is_sweep:
            groups[predictions.protocol, predictions.train_cohort].append(predictions)
    return [join_recipes(group, settings.feature_sets) for group in groups.values()]


def cross_validated(cohort, priors, settings, numbers=None):
    [joined] = _joined([own for each in _both(priors) for own in nested_cv(cohort, each, settings, numbers)], settings)
    return joined


def transfers(test, sources, priors, settings):
    cohorts = [source for source in sources if isinstance(source, Cohort)]
    matches = match_patients([test, *cohorts])
    folds = range(settings.folds * settings.repeats)
    chunks = []
    for each in _both(priors):
        handovers = [prediction.fit_source(Discovery(source, each, settings)) for source in sources]
        chunks += prediction.transfer_to(test, handovers, cohorts, matches, each, settings, folds)
    if "leave_one_out" in settings.protocols:
        chunks += prediction.leave_one_out(lambda: test, cohorts, matches, _both(priors), settings)
    return _joined(chunks, settings)
