"""What the classifiers need to know of each feature, and the patients' products over all features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from steinermark.core.arrays import Floats
from steinermark.core.kernels import kernel, step
from steinermark.core.lanes import highest_of, load, lowest_of, repeat, sum_of

FEATURES_PER_PASS = 2048
_LANES = 8


@step
def _sums(values: Floats) -> tuple[float, float, float, float]:
    """Return the lowest value, the highest, and the sum and sum of squares of the differences from the first."""
    whole = len(values) - len(values) % _LANES
    lows = highs = firsts = repeat(values[0], _LANES)
    totals = squares = firsts - firsts
    for i in range(0, whole, _LANES):
        own = load(values, i, _LANES)
        lows = min(lows, own)
        highs = max(highs, own)
        own = own - firsts
        totals += own
        squares += own * own
    low = lowest_of(lows)
    high = highest_of(highs)
    total = sum_of(totals)
    square = sum_of(squares)
    for value in values[whole:]:
        low = min(low, value)
        high = max(high, value)
        total += value - values[0]
        square += (value - values[0]) ** 2
    return np.float64(low), np.float64(high), np.float64(total), np.float64(square)


@kernel
def _describe(by_feature: Floats, n: int) -> tuple[Floats, Floats, Floats]:
    mean = np.empty(len(by_feature))
    inverse_sd = np.zeros(len(by_feature))
    inverse_range = np.zeros(len(by_feature))
    for j in range(len(by_feature)):
        low, high, total, squares = _sums(by_feature[j, :n])
        mean[j] = by_feature[j, 0] + total / n
        if high - low > 1e-6 * max(abs(high), abs(low), 1e-6):
            inverse_sd[j] = np.sqrt((n - 1) / (squares - total**2 / n))
            inverse_range[j] = 1 / (high - low)
    return mean, inverse_sd, inverse_range


@kernel
def _rescaled(by_feature: Floats, n: int, mean: Floats, factor: Floats) -> Floats:
    result = np.empty((len(by_feature), n), dtype=np.float32)
    for j in range(len(by_feature)):
        own_mean = np.float32(mean[j])
        own_factor = np.float32(factor[j])
        for i in range(n):
            result[j, i] = (by_feature[j, i] - own_mean) * own_factor
    return result


class Columns(NamedTuple):
    """Each feature's statistics among the first `n` patients."""

    n: int
    mean: Floats
    inverse_sd: Floats
    inverse_range: Floats
    """Both inverses are 0 for a constant feature."""

    @classmethod
    def describe(cls, by_feature: Floats, n: int) -> "Columns":
        return cls(n, *_describe(by_feature, n))

    @classmethod
    def side_by_side(cls, parts: Sequence["Columns"]) -> "Columns":
        sizes, *statistics = zip(*parts, strict=True)
        return cls(sizes[0], *map(np.concatenate, statistics))

    def range_gram(self, by_feature: Floats) -> Floats:
        """Return the patients' products, once each feature is centred and its range is 1."""

        def product(first: int) -> Floats:
            some = slice(first, first + FEATURES_PER_PASS)
            scaled = _rescaled(by_feature[some], self.n, self.mean[some], self.inverse_range[some])
            return scaled.T @ scaled

        gram = product(0)
        for first in range(FEATURES_PER_PASS, len(by_feature), FEATURES_PER_PASS):
            gram += product(first)
        return gram
