"""The products of a cohort's patients over all genes, which guide the support vector machine of every fold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steinermark.core.arrays import Floats, Ints
from steinermark.core.cohort import Matrix
from steinermark.core.scaling import ScaledMatrix
from steinermark.modelling.classifiers.columns import FEATURES_PER_PASS, Columns

WORTH_FROM = 500
"""With fewer labelled patients than this, a fold's own products cost little more than correcting these."""


@dataclass(frozen=True)
class CohortGram:
    """It differs from a fold's own only through the genes' ranges and missing values, and it sees no outcome."""

    genes: Matrix

    @cached_property
    def _whole(self) -> Floats:
        patients = ScaledMatrix.from_matrix(self.genes)
        n, n_genes = self.genes.values.shape
        gram = np.zeros((n, n), dtype=np.float32)
        for first in range(0, n_genes, FEATURES_PER_PASS):
            by_gene = patients.standardised(np.arange(first, min(first + FEATURES_PER_PASS, n_genes))).T
            gram += Columns.describe(by_gene, n).range_gram(by_gene)
        return gram

    def among(self, rows: Ints) -> Floats:
        return self._whole.take(rows, axis=0).take(rows, axis=1)
