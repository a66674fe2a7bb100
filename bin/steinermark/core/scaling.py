"""Standardisation of genes, fitted on training patients and applied to any."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from steinermark.core.arrays import Floats, Ints, Names, locate, locate_again
from steinermark.core.cohort import Matrix
from steinermark.core.kernels import as_tuple, kernel

_COLUMNS_PER_TILE = 128
_ROWS_PER_TILE = 8


@kernel
def _moments(values: Floats, rows: Ints) -> tuple[Floats, Floats, Floats]:
    """Return each column's mean and standard deviation over the rows that have a value, and their share."""
    n_columns = values.shape[1]
    # Sums of the differences from a column's first value lose no precision, and are exactly 0 if it is constant.
    first = np.zeros(n_columns)
    for j in range(n_columns):
        for i in rows:
            if values[i, j] == values[i, j]:
                first[j] = values[i, j]
                break
    count = np.zeros(n_columns)
    total = np.zeros(n_columns)
    squares = np.zeros(n_columns)
    for i in rows:
        row = values[i]
        for j in range(n_columns):
            is_present = row[j] == row[j]
            difference = row[j] - first[j] if is_present else 0.0
            count[j] += is_present
            total[j] += difference
            squares[j] += difference * difference
    shift = total / np.maximum(count, 1.0)
    sd = np.sqrt(np.maximum(squares - shift * total, 0.0) / np.maximum(count - 1, 1.0))
    return first + shift, sd, count / len(rows)


@kernel
def _gather(
    values: Floats, rows: Ints, columns: Ints, centre: Floats, factor: Floats, offset: Floats, out: Floats
) -> None:
    """Write each column, scaled, to a row of `out`. That goes by tiles, so that both sides stay in the cache."""
    for first in range(0, len(columns), _COLUMNS_PER_TILE):
        tile = range(first, min(first + _COLUMNS_PER_TILE, len(columns)))
        for i in range(0, len(rows) - _ROWS_PER_TILE + 1, _ROWS_PER_TILE):
            own = as_tuple(rows[i : i + _ROWS_PER_TILE], _ROWS_PER_TILE)
            for j in tile:
                column = np.uint64(columns[j])
                for k in range(_ROWS_PER_TILE):
                    out[np.uint64(j), np.uint64(i + k)] = values[np.uint64(own[k]), column]
        for i in range(len(rows) - len(rows) % _ROWS_PER_TILE, len(rows)):
            for j in tile:
                out[j, i] = values[rows[i], columns[j]]
        for j in tile:
            scaled = out[j]
            own_centre = centre[j]
            own_factor = factor[j]
            own_offset = offset[j]
            for i in range(len(scaled)):
                scaled[i] = ((scaled[i] - own_centre) * own_factor if scaled[i] == scaled[i] else 0.0) + own_offset


@kernel
def _scatter(
    values: Floats, columns: Ints, centre: Floats, factor: Floats, offset: Floats, places: Ints, result: Floats
) -> None:
    for i in range(len(values)):
        result[i] = np.nan
        for j in range(len(columns)):
            result[i, places[j]] = (values[i, columns[j]] - centre[j]) * factor[j] + offset[j]


def _relative(spread: Floats) -> Floats:
    return spread / (np.sqrt(np.mean(spread**2)) if spread.any() else 1.0)


@dataclass(frozen=True)
class Scaling:
    """The mean and standard deviation of each of a matrix's columns. A constant column has an `sd` of 0."""

    columns: Names
    mean: Floats
    sd: Floats
    coverage: Floats | float = 1.0
    """The share of the rows that have a value."""

    @classmethod
    def fit(cls, matrix: Matrix, rows: Ints | None = None) -> Self:
        return cls(matrix.columns, *_moments(matrix.values, np.arange(len(matrix.values)) if rows is None else rows))

    @property
    def relative_sd(self) -> Floats:
        return _relative(self.sd)

    @property
    def imputed_spread(self) -> Floats:
        """The relative standard deviation once missing values have taken the mean."""
        return _relative(self.sd * np.sqrt(self.coverage))

    def rescale_to(self, other: Matrix, into: Floats | None = None) -> Matrix:
        """Standardise another cohort on itself and give it this scale, with NaN for the columns that it lacks.

        The values are written `into` an array of that shape, if one is given.
        """
        positions = locate(self.columns, other.columns)
        present = np.flatnonzero(positions >= 0)
        columns = positions[present]
        own = Scaling.fit(other)
        factor = np.divide(self.sd[present], own.sd[columns], out=np.zeros(len(present)), where=own.sd[columns] > 0)
        values = np.empty((len(other.values), len(self.columns)), dtype=np.float32) if into is None else into
        _scatter(other.values, columns, own.mean[columns], factor, self.mean[present], present, values)
        return Matrix(self.columns, values)


@dataclass(frozen=True)
class ScaledMatrix:
    """Some rows of a matrix, seen through a scaling of its columns. A missing value is the training mean."""

    values: Floats
    rows: Ints
    scaling: Scaling
    is_tdm: bool = False
    is_read_often: bool = False
    """Whether so many sets of columns will be asked for that all are best standardised at once."""

    @classmethod
    def from_matrix(cls, matrix: Matrix, *, is_tdm: bool = False) -> Self:
        """Return all rows, scaled on themselves."""
        return cls(matrix.values, np.arange(len(matrix.values)), Scaling.fit(matrix), is_tdm)

    @cached_property
    def _factor(self) -> Floats:
        sd = self.scaling.sd
        return np.divide(1, sd, out=np.zeros(len(sd)), where=sd > 0)

    def measured(self, genes: Names) -> Ints:
        """Return the columns of those of the genes that are measured."""
        columns = locate_again(genes, self.scaling.columns)
        return columns[columns >= 0]

    def _scaled(self, columns: Ints, factor: Floats, offset: Floats) -> Floats:
        by_column = np.empty((len(columns), len(self.rows)), dtype=np.float32)
        _gather(self.values, self.rows, columns, self.scaling.mean[columns], factor, offset, by_column)
        return by_column.T

    def standardised(self, columns: Ints) -> Floats:
        """Return rows by columns. A column's values lie together in memory, as the models and the walk read them."""
        if self.is_read_often:
            return self._all_standardised.T[columns].T
        return self._scaled(columns, self._factor[columns], np.zeros(len(columns)))

    @cached_property
    def _all_standardised(self) -> Floats:
        return self._scaled(np.arange(len(self._factor)), self._factor, np.zeros(len(self._factor)))

    def signal(self, columns: Ints) -> Floats:
        """Return values that can be added across genes: TDM scores as they are, all others standardised."""
        if not self.is_tdm:
            return self.standardised(columns)
        return self._scaled(columns, np.ones(len(columns)), self.scaling.mean[columns])
