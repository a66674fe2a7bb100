"""Per-gene scores for an outcome, each as a numerator and its standard error, adjusted for strata."""

from typing import Any, NamedTuple

import numpy as np

from steinermark.core.arrays import Bools, Floats, Ints
from steinermark.core.cohort import Outcome
from steinermark.core.kernels import kernel, step
from steinermark.core.lanes import aligned_zeros, load, repeat, store

_LANES = 16
_LOWEST_ERROR = 1e-9
"""Relative to the gene's spread: a gene that separates the classes perfectly still has a finite score."""


class Scores(NamedTuple):
    """Both arrays are arrangements of the outcome by genes."""

    numerator: Floats
    error: Floats


@kernel
def _centre(values: Floats, strata: Ints, columns: Ints) -> Floats:
    centred = np.empty((len(values), len(columns)))
    means = np.zeros((max(strata) + 1, len(columns)))
    counts = np.zeros_like(means)
    for i in range(len(values)):
        row = centred[i]
        total = means[strata[i]]
        count = counts[strata[i]]
        for gene in range(len(row)):
            row[gene] = values[i, np.uint64(columns[gene])]
        for gene in range(len(row)):
            value = row[gene]
            total[gene] += value if value == value else 0.0
            count[gene] += value == value
    for stratum in range(len(means)):
        for gene in range(means.shape[1]):
            means[stratum, gene] /= counts[stratum, gene]
    for i in range(len(values)):
        row = centred[i]
        mean = means[strata[i]]
        for gene in range(len(row)):
            difference = row[gene] - mean[gene]
            row[gene] = difference if row[gene] == row[gene] else 0.0
    return centred


def centre(values: Floats, strata: Ints, columns: Ints | None = None) -> Floats:
    """Subtract each stratum's mean from some columns, by default all. A missing value takes that mean."""
    return _centre(np.ascontiguousarray(values), strata, np.arange(values.shape[1]) if columns is None else columns)


def degrees_of_freedom(strata: Ints) -> int:
    return max(len(strata) - len(np.unique(strata)) - 1, 1)


def _root(variance: Floats, sum_of_squares: Floats) -> Floats:
    """Turn variances into standard errors, in place."""
    lowest = _LOWEST_ERROR**2 * sum_of_squares + max(1e-100, float(np.finfo(variance.dtype).tiny))
    return np.sqrt(np.maximum(variance, lowest, out=variance), out=variance)


class TwoClassScorer:
    """The difference between the classes' means, and its pooled standard error.

    In each arrangement, row `i` has the outcome of row `order[i]`. All is computed in the given precision.
    """

    def __init__(self, outcome: Outcome, strata: Ints, orders: Ints, precision: type = np.float64) -> None:
        y = centre(outcome.label.astype(np.float32)[:, None], strata)[:, 0]
        self._spread = float(y @ y) or np.inf
        self._labels: Floats = y.astype(precision)[orders]
        self._degrees_of_freedom = degrees_of_freedom(strata)

    def __call__(self, centred: Floats) -> Scores:
        """Score the columns that `centre` has returned, in each arrangement."""
        x = centred.astype(self._labels.dtype, copy=False)
        sum_of_squares = np.einsum("ij,ij->j", x, x)
        products = self._labels @ x
        residual = sum_of_squares - products**2 / self._spread
        variance = residual / (self._degrees_of_freedom * self._spread)
        return Scores(products / self._spread, _root(variance, sum_of_squares))


class RiskSets(NamedTuple):
    """The outcomes from last to first within each stratum, so a risk set runs from its stratum's start to some place.

    Of those with one time, the events come last.
    """

    starts: Ints
    """The first place of each stratum, and the end."""
    event: Bools
    hazard: Floats
    """A time's events over the size of its risk set, at the last place that has the time."""
    inverse_size: Floats
    """1 over the size of the risk set that ends at each place."""


def _risk_sets(outcome: Outcome, strata: Ints, precision: type) -> tuple[Ints, RiskSets]:
    """Return the row at each place, too."""
    time, event = outcome.follow_up
    order = np.lexsort((event, -time, strata))
    starts = np.append(np.flatnonzero(np.diff(strata[order], prepend=-1)), len(order))
    is_last = np.append((np.diff(time[order]) != 0) | (np.diff(strata[order]) != 0), True)
    deaths = np.zeros(len(order))
    deaths[is_last] = np.diff(np.cumsum(event[order])[is_last], prepend=0)
    size = np.arange(1, len(order) + 1) - np.repeat(starts[:-1], np.diff(starts))
    return order, RiskSets(starts, event[order], (deaths / size).astype(precision), (1 / size).astype(precision))


@step
def _score_strip(strip: Floats, rows: Ints, sets: RiskSets, sums: Floats) -> None:
    """Write a few genes' scores, information and sums of squares to `sums`. `rows` holds the row at each place."""
    zeros = repeat(strip.dtype.type(0), _LANES)
    score = expected = information = all_squares = zeros
    for stratum in range(len(sets.starts) - 1):
        total = squares = zeros
        for place in range(np.uint64(sets.starts[stratum]), np.uint64(sets.starts[stratum + 1])):
            own = load(strip, rows[place] * _LANES, _LANES)
            total += own
            squares += own * own
            if sets.event[place]:
                score += own
                hazard = repeat(sets.hazard[place], _LANES)
                expected += hazard * total
                information += hazard * (squares - total * total * repeat(sets.inverse_size[place], _LANES))
        all_squares += squares
    store(sums, 0, score - expected)
    store(sums, _LANES, information)
    store(sums, 2 * _LANES, all_squares)


@kernel
def _cox_scores(centred: Floats, arrangements: Ints, *parts: Any) -> tuple[Floats, Floats, Floats]:
    """Return each arrangement's scores and information, and the genes' sums of squares. `parts` make the risk sets.

    A strip of genes stays in the cache while every arrangement runs through it.
    """
    sets = RiskSets(*parts)
    n, n_genes = centred.shape
    strip = aligned_zeros(n, _LANES, sets.hazard)
    sums = aligned_zeros(3, _LANES, sets.hazard)
    score = np.empty((len(arrangements), n_genes), dtype=strip.dtype)
    information = np.empty_like(score)
    sum_of_squares = np.empty(n_genes, dtype=strip.dtype)
    for first in range(0, n_genes, _LANES):
        width = min(_LANES, n_genes - first)
        for i in range(n):
            for gene in range(width):
                strip[i, gene] = centred[i, np.uint64(first + gene)]
        for number in range(len(arrangements)):
            _score_strip(strip, arrangements[number], sets, sums)
            for gene in range(width):
                score[number, np.uint64(first + gene)] = sums[0, gene]
                information[number, np.uint64(first + gene)] = sums[1, gene]
        for gene in range(width):
            sum_of_squares[first + gene] = sums[2, gene]
    return score, information, sum_of_squares


class SurvivalScorer:
    """Cox's score at no effect, with Breslow's ties, and the root of its information. See `TwoClassScorer`."""

    def __init__(self, outcome: Outcome, strata: Ints, orders: Ints, precision: type = np.float64) -> None:
        order, self._sets = _risk_sets(outcome, strata, precision)
        holders = np.empty(orders.shape, dtype=np.uint32)
        np.put_along_axis(holders, orders, np.arange(len(order)), axis=1)
        self._arrangements = holders.take(order, axis=1)

    def __call__(self, centred: Floats) -> Scores:
        score, information, sum_of_squares = _cox_scores(centred, self._arrangements, *self._sets)
        return Scores(score, _root(information, sum_of_squares))


def t_test(values: Floats, outcome: Outcome, strata: Ints) -> tuple[Floats, Floats]:
    """Return Student's t and its two-sided p-value for each column, on the labelled rows."""
    rows = outcome.labelled
    scorer = TwoClassScorer(outcome.take(rows), strata[rows], np.arange(rows.sum())[None])
    t = np.divide(*scorer(centre(values[rows].astype(np.float32), strata[rows])))[0]
    return t, two_sided(t, degrees_of_freedom(strata[rows]))


def two_sided(t: Floats, degrees_of_freedom: Floats | float) -> Floats:
    from scipy.special import stdtr

    return 2 * stdtr(degrees_of_freedom, -np.abs(t))
