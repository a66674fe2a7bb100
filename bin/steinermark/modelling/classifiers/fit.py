"""The classifiers. Each gives a linear score, and calls a patient positive where it is above 0."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from steinermark.core.arrays import Floats, Ints
from steinermark.core.estimators import is_external, load_estimator
from steinermark.core.kernels import kernel
from steinermark.core.settings import Settings
from steinermark.modelling.classifiers.external import ExternalModel, fit_external, is_survival_model
from steinermark.modelling.classifiers.inputs import RiskSets, Targets, Training
from steinermark.modelling.classifiers.ridge import Problem, minimise
from steinermark.modelling.classifiers.svm import TOLERANCE, improve, intercept_range

RIDGE_PER_FEATURE = 3.0
"""The prior belief that scores vary between patients with a variance of 1/3.

The ridge is not cross-validated inside the training patients: they chose the genes, so that would favour
too weak a ridge.
"""
_ROUGH_ROUNDS = 20
_NEWTON_STEPS = 12


@dataclass(frozen=True)
class LinearModel:
    weights: Floats
    intercept: float = 0.0
    log_hazard: float = np.nan
    """For a model of time to event, the log of the cumulative hazard at the horizon at a score of 0."""
    log_odds: float = np.nan
    """For a logistic model, the log of the odds of an event at a score of 0."""

    def scores(self, x: Floats) -> Floats:
        return x @ self.weights.astype(x.dtype) + np.float64(self.intercept)


def absolute_risk(score: Floats, log_hazard: Floats | float) -> Floats:
    """Return the chance of an event within the horizon."""
    return -np.expm1(-np.exp(np.minimum(score + log_hazard, 10)))


def _penalised(training: Training, sets: RiskSets, ridge: float | None = None) -> tuple[Floats, float, Floats]:
    """Return the weights, the intercept and the scores of the patients in `sets`."""
    n = len(sets.event)
    columns = training.columns if n == len(training.targets) else training.labelled_columns
    factor = columns.inverse_sd if training.importance is None else columns.inverse_sd * training.importance
    if ridge is None:
        ridge = RIDGE_PER_FEATURE * max(int(np.count_nonzero(factor)), 1)
    # So large a constant gives the intercept a curvature like the other weights'. Cox's loss has no intercept.
    constant = 0.0 if len(sets.order) else math.sqrt(1 + 4 * ridge / n)
    return minimise(Problem(training.by_feature, columns.mean, factor, float(ridge), *sets, constant))


def _svm_weights(training: Training, alpha: Floats) -> Floats:
    """The multipliers sum to 0, so the features' means drop out."""
    return (alpha.astype(np.float32) @ training.x[: len(alpha)]) * training.labelled_columns.inverse_range**2


def _guided_svm(training: Training, rough_gram: Floats) -> LinearModel | None:
    """The rough matrix chooses the moves, and the features say whether they have reached the optimum in time.

    After each move, the matrix is given the scale at which it would have foreseen that move's true curvature.
    """
    signs = training.targets.signs
    alpha = np.zeros(len(signs))
    miss = signs.astype(np.float32)
    scale = 1.0
    for _ in range(_ROUGH_ROUNDS):
        start = alpha.copy()
        improve(rough_gram, signs, alpha, miss / np.float32(scale), TOLERANCE / 2 / scale)
        move = (alpha - start).astype(np.float32)
        weights = _svm_weights(training, alpha)
        before = miss
        miss = (signs - LinearModel(weights).scores(training.x[: len(signs)])).astype(np.float32)
        lowest, highest = intercept_range(signs, alpha, miss)
        if highest - lowest < TOLERANCE:
            return LinearModel(weights, (lowest + highest) / 2)
        curvature = float(move @ (before - miss))
        foreseen = float(move @ rough_gram @ move)
        if curvature > 0 and foreseen > 0:
            scale = curvature / foreseen
    return None


def svm(training: Training) -> LinearModel:
    """WEKA's SMO at its defaults: each feature's training range is scaled to 1, and C is 1."""
    if training.rough_gram and (guided := _guided_svm(training, training.rough_gram())):
        return guided
    signs = training.targets.signs
    alpha = np.zeros(len(signs))
    miss = signs.astype(np.float32)
    improve(training.range_gram, signs, alpha, miss, TOLERANCE)
    weights = _svm_weights(training, alpha)
    lowest, highest = intercept_range(signs, alpha, miss)
    return LinearModel(weights, (lowest + highest) / 2 - float(training.labelled_columns.mean @ weights))


def _logistic_cut(targets: Targets, settings: Settings) -> float:
    return targets.log_odds if settings.threshold == "balanced" else 0.0


def logistic(training: Training, *, fixed_ridge: bool = True) -> LinearModel:
    settings = training.settings
    ridge = 2 * settings.logistic_ridge if fixed_ridge and settings.logistic_ridge else None
    sets = RiskSets(training.targets.labels, np.empty(0, dtype=np.int64), np.empty(0))
    weights, intercept, _ = _penalised(training, sets, ridge)
    cut = _logistic_cut(training.targets, settings)
    return LinearModel(weights, intercept - cut, log_odds=cut)


@kernel
def _log_baseline(scores: Floats, order: Ints, deaths: Floats) -> float:
    highest = max(scores)
    at_risk = baseline = 0.0
    for position in range(len(order)):
        at_risk += np.exp(scores[order[position]] - highest)
        if deaths[position] > 0:
            baseline += deaths[position] / at_risk
    return np.log(baseline) - highest


def _with_baseline_hazard(weights: Floats, scores: Floats, targets: Targets, settings: Settings) -> LinearModel:
    """Breslow's estimate. A patient is called positive above the training patients' risk at the horizon."""
    _, order, deaths = targets.early_events
    cut = math.log(-math.log(targets.survival_to_horizon if settings.threshold == "balanced" else 0.5))
    return LinearModel(weights, _log_baseline(scores, order, deaths) - cut, cut)


def cox(training: Training, *, to_horizon: bool = False) -> LinearModel:
    targets = training.targets
    weights, intercept, scores = _penalised(training, targets.early_events if to_horizon else targets.all_events)
    return _with_baseline_hazard(weights, scores - intercept, targets, training.settings)


def recommended(training: Training) -> LinearModel:
    """Cox's model of the events within the horizon, or the logistic one where there are no times."""
    if training.targets.outcome.is_timed:
        return cox(training, to_horizon=True)
    return logistic(training, fixed_ridge=False)


def set_baseline(weights: Floats, scores: Floats, targets: Targets, settings: Settings) -> LinearModel:
    """Complete given weights to a model like `recommended`, from the scores that they give the training patients."""
    if not targets.has_both_classes:
        return LinearModel(np.zeros(len(weights)))
    if targets.outcome.is_timed:
        return _with_baseline_hazard(weights, scores, targets, settings)
    scores = scores[: len(targets.labels)]
    intercept = -float(scores.mean())
    for _ in range(_NEWTON_STEPS):
        chance = (1 + np.tanh((scores + intercept) / 2)) / 2
        intercept += float(np.clip((targets.labels - chance).sum() / (chance @ (1 - chance)), -1, 1))
    cut = _logistic_cut(targets, settings)
    return LinearModel(weights, intercept - cut, log_odds=cut)


CLASSIFIERS: dict[str, Callable[[Training], LinearModel]] = {
    "svm": svm,
    "logistic": logistic,
    "cox": cox,
    "recommended": recommended,
}


def needs_follow_up(classifier: str) -> bool:
    return is_survival_model(load_estimator(classifier)) if is_external(classifier) else classifier == "cox"


def fit(classifier: str, training: Training) -> LinearModel | ExternalModel:
    """Fit a classifier. With no features or one class there is nothing to learn, and every score is 0."""
    targets = training.targets
    if training.x.shape[1] == 0 or not targets.has_both_classes:
        return LinearModel(np.zeros(training.x.shape[1]))
    if is_external(classifier):
        x = np.ascontiguousarray(training.x[: len(targets)])
        return fit_external(classifier, x, targets.outcome, 1 - targets.survival_to_horizon, training.settings)
    return CLASSIFIERS[classifier](training)
