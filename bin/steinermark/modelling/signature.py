"""A short signature: the few genes that best reproduce the recommended model's score.

Choosing genes by their own link with the outcome picks the lucky ones. The recommended score averages that luck
out over thousands of genes, so it is a steadier thing to aim at.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from steinermark.core.arrays import Bools, Floats, Ints, Names, locate

RIDGE_PER_PATIENT = 3.0
"""So strong a ridge spreads the weight over the genes, so that none is needed to cancel another's noise."""
SIZES = (5, 10, 25, 50, 100)
"""The sizes at which performance is shown beside that of `--signature_size`."""
_CHOICE_PER_GENE = 20
_LIKELY_COLUMNS = 16
_VALUES_PER_PASS = 500_000


def _products(x: Floats, columns: Ints) -> Floats:
    """Return these columns' products with all. The matrix goes in pieces that stay in the cache."""
    some = np.ascontiguousarray(x[:, columns])
    width = max(_VALUES_PER_PASS // len(x), 1)
    return np.vstack([x[:, first : first + width].T @ some for first in range(0, x.shape[1], width)]).T


@dataclass(frozen=True)
class ForwardPath:
    """Columns in the order in which each most lowered a ridge regression's loss, given those before it."""

    columns: Ints
    cholesky: Floats
    """The upper Cholesky factor of their penalised Gram matrix."""
    projections: Floats
    """The target along each column's own new direction."""

    @classmethod
    def search(cls, x: Floats, target: Floats, allowed: Bools, size: int) -> Self:
        """`x` is standardised. A step updates every column's gain by a row of the factor.

        That takes the chosen column's products with all. One reading of `x` gives those of the likeliest next ones too.
        """
        ridge = RIDGE_PER_PATIENT * len(x)
        squares = np.einsum("ij,ij->j", x, x).astype(float)
        is_open = allowed & (squares > 0)
        size = min(size, int(is_open.sum()))
        covariance = ((target - target.mean()).astype(x.dtype) @ x).astype(float)
        variance = squares + ridge
        columns = np.empty(size, dtype=np.int64)
        factor = np.empty((size, x.shape[1]))
        projections = np.empty(size)
        n_likely = min(_LIKELY_COLUMNS, x.shape[1])
        products: dict[int, Floats] = {}
        for step in range(size):
            gains = np.where(is_open, covariance**2 / np.maximum(variance, ridge), -1)
            best = int(gains.argmax())
            if best not in products:
                gains[list(products)] = -1
                likely = np.union1d(np.argpartition(gains, -n_likely)[-n_likely:], [best])
                products.update(zip(likely.tolist(), _products(x, likely), strict=True))
            root = np.sqrt(variance[best])
            factor[step] = (products[best] - factor[:step, best] @ factor[:step]) / root
            factor[step, best] = root
            projections[step] = covariance[best] / root
            covariance -= factor[step] * projections[step]
            variance -= factor[step] ** 2
            columns[step] = best
            is_open[best] = False
        return cls(columns, np.triu(factor[:, columns]), projections)

    def first(self, size: int) -> tuple[Ints, Floats]:
        """Return the first columns, sorted, and their ridge weights."""
        columns = self.columns[:size]
        weights = np.linalg.solve(self.cholesky[:size, :size], self.projections[:size])
        order = np.argsort(columns)
        return columns[order], weights[order]


def assayable_genes(genes: Names, listed: Names | None, panels: Sequence[Names], size: int) -> Names:
    """Return the genes that a signature may take: those on the user's list that the other cohorts measure too.

    Which genes a cohort measures is no outcome. Where too few are on every panel to choose from, those on
    the most panels are taken.
    """
    if listed is not None:
        genes = genes[locate(genes, listed) >= 0]
    if not panels or len(genes) == 0:
        return genes
    counts = np.sum([locate(genes, panel) >= 0 for panel in panels], axis=0)
    enough = min(_CHOICE_PER_GENE * size, len(genes))
    return genes[counts >= max(int(np.sort(counts)[-enough]), int(counts.any()))]
