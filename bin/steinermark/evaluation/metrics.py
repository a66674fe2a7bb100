"""Metrics of many recipes at once. Each gives its value, and its values with each patient left out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from steinermark.core.arrays import Bools, Floats, Ints
from steinermark.core.cohort import Outcome
from steinermark.core.kernels import kernel


class Ratio(NamedTuple):
    """A metric that is a function of sums over patients, or over pairs of them."""

    totals: Floats
    """Terms by recipes."""
    shares: Floats
    """Terms by recipes by patients: what the totals lose without each patient."""


def divide(numerator: Floats, denominator: Floats) -> Floats:
    """Divide, with NaN where there is nothing to divide by."""
    return numerator / np.where(denominator > 1e-9, denominator, np.nan)


@kernel
def _weight_below(scores: Floats, by_score: Ints, stratum: Ints, level: Ints, offered: Floats, asks: Bools) -> Floats:
    """For each patient who asks, sum the weights on offer at their stratum's earlier levels with a lower score.

    Patients come in runs of one stratum, and within those in runs of one level. An equal score counts a half.
    A Fenwick tree over the scores' ranks holds the sums, so the time grows as n log n.
    """
    n = len(stratum)
    result = np.zeros(scores.shape)
    rank = np.zeros(n, dtype=np.int64)
    n_ranks = np.zeros(max(stratum) + 1, dtype=np.int64)
    highest = np.zeros(len(n_ranks))
    tree = np.zeros(n + 1)
    at_rank = np.zeros(n + 1)
    for recipe in range(len(scores)):
        n_ranks[:] = 0
        for i in by_score[recipe]:
            if n_ranks[stratum[i]] == 0 or scores[recipe, i] != highest[stratum[i]]:
                n_ranks[stratum[i]] += 1
                highest[stratum[i]] = scores[recipe, i]
            rank[i] = n_ranks[stratum[i]]
        entered = 0
        for i in range(n):
            size = n_ranks[stratum[i]]
            if i == 0 or stratum[i] != stratum[i - 1]:
                tree[: size + 1] = 0
                at_rank[: size + 1] = 0
                entered = i
            if not asks[i]:
                continue
            while level[entered] != level[i]:
                node = rank[entered]
                at_rank[node] += offered[entered]
                while offered[entered] > 0 and node <= size:
                    tree[node] += offered[entered]
                    node += node & -node
                entered += 1
            total = at_rank[rank[i]] / 2
            node = rank[i] - 1
            while node > 0:
                total += tree[node]
                node -= node & -node
            result[recipe, i] = total
    return result


def concordance(scores: Floats, time: Floats, event: Bools, weight: Floats, strata: Ints | None = None) -> Ratio:
    """Harrell's concordance of recipes-by-patients scores, over the pairs within strata. Tied scores count a half."""
    shares = np.zeros((2, *scores.shape))
    strata = np.zeros(len(time), dtype=np.int64) if strata is None else strata
    order = np.lexsort((~event, time, strata))
    order = order[weight[order] > 0]
    if len(order):
        weight = weight[order].astype(float)
        pairs = _pairs(scores[:, order], time[order], event[order], weight, strata[order].astype(np.int64))
        shares[0][:, order] = pairs[:-1]
        shares[1][:, order] = 2 * pairs[-1]
    return Ratio(shares.sum(axis=-1) / 2, shares)


def _pairs(scores: Floats, time: Floats, event: Bools, weight: Floats, strata: Ints) -> Floats:
    """Return the weight of the rightly ordered pairs that each patient is in, for patients in order of time.

    An extra last row is for a constant score, which earns half of every comparable pair.
    """
    scores = np.ascontiguousarray(np.vstack([scores, np.zeros(len(time))]), dtype=float)
    by_score = np.argsort(scores, axis=1)
    level = np.append(0, np.cumsum((np.diff(time) != 0) | np.diff(event)))
    as_later = _weight_below(-scores, by_score[:, ::-1].copy(), strata, level, weight * event, weight > 0)
    backwards = (np.flip(x, axis=-1).copy() for x in (strata, level, weight, event))
    as_earlier = _weight_below(scores[:, ::-1].copy(), len(time) - 1 - by_score, *backwards)[:, ::-1]
    return weight * (as_earlier + as_later)


def auc(scores: Floats, outcome: Outcome, weight: Floats, strata: Ints | None = None) -> Ratio:
    """The area under the ROC curve: the concordance in which positives fail first and negatives never."""
    return concordance(scores, 1 - outcome.label, outcome.label == 1, weight * outcome.labelled, strata)


def balancing_weights(first: Bools, second: Bools, strata: Ints) -> Floats:
    """Return weights that give two groups the same mix of strata, and leave each group its size.

    A stratum counts as in Mantel and Haenszel's method, so not at all if it lacks a group. With one stratum,
    every member's weight is 1.
    """
    if (strata == strata[0]).all():
        return (first | second).astype(float)
    members = np.maximum(np.bincount(strata, first | second), 1)
    weights = np.zeros(len(strata))
    for own, other in ((first, second), (second, first)):
        overlap = (np.bincount(strata, other) / members)[strata[own]]
        weights[own] = overlap * own.sum() / overlap.sum() if overlap.any() else 0
    return weights


def _summed(*terms: Floats | Bools) -> Ratio:
    shares = np.array(np.broadcast_arrays(*terms), dtype=float)
    return Ratio(shares.sum(axis=-1), shares)


def confusion(scores: Floats, outcome: Outcome, weight: Floats) -> Ratio:
    """The weights of true positives, false negatives, false positives and true negatives."""
    called = scores > 0
    positive = weight * (outcome.label == 1)
    negative = weight * (outcome.label == 0)
    return _summed(called * positive, ~called * positive, called * negative, ~called * negative)


def brier(risks: Floats, outcome: Outcome, weight: Floats) -> Ratio:
    """The censoring-weighted squared error of absolute risks."""
    return _summed(weight * (risks - (outcome.label == 1)) ** 2, np.ones(len(weight)))


def _kappa(tp: Floats, fn: Floats, fp: Floats, tn: Floats) -> Floats:
    return divide(2 * (tp * tn - fn * fp), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


OF_CALLS: dict[str, Callable[..., Floats]] = {
    "kappa": _kappa,
    "accuracy": lambda tp, fn, fp, tn: divide(tp + tn, tp + fn + fp + tn),
    "balanced_accuracy": lambda tp, fn, fp, tn: (divide(tp, tp + fn) + divide(tn, tn + fp)) / 2,
    "sensitivity": lambda tp, fn, fp, tn: divide(tp, tp + fn),
    "specificity": lambda tp, fn, fp, tn: divide(tn, tn + fp),
}
