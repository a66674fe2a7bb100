"""Chooses a cohort's seeds, for its own outcomes or for permuted ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from steinermark.core.arrays import Bools, Floats, Ints, Names, locate
from steinermark.core.cohort import Cohort
from steinermark.core.network import Network
from steinermark.core.resampling import Shuffler, generator
from steinermark.core.settings import Settings
from steinermark.discovery.seeds.sam import Sam
from steinermark.discovery.seeds.scores import (
    Scores,
    SurvivalScorer,
    TwoClassScorer,
    centre,
    degrees_of_freedom,
    two_sided,
)

_GENES_PER_PASS = 256
_FIRST_PATIENTS = 16


@dataclass(frozen=True)
class Seeds:
    """The genes that could have been seeds, as sorted vertices of the network, and the choice among them."""

    eligible: Ints
    score: Floats
    chosen: Ints
    """Sorted positions in `eligible`."""
    method: str
    expected: Floats | None = None
    """SAM's expected order statistic of each eligible gene."""
    fdr: float | None = None
    left_out: Names = field(default_factory=lambda: np.array([], dtype=np.str_))
    """A gene list's genes that are not in the network's largest component."""

    @property
    def vertices(self) -> Ints:
        return self.eligible[self.chosen]


def listed_seeds(genes: Names, network: Network) -> Seeds:
    """Take a plain list as the seeds. Any gene of the network could have been on it."""
    found = locate(genes, network.genes)
    everything = np.arange(len(network))
    return Seeds(everything, np.zeros(len(network)), found[found >= 0], "list", left_out=genes[found < 0])


def _varies(values: Floats) -> Bools:
    """The first few patients settle most genes."""

    def among(some: Floats) -> Bools:
        return np.fmax.reduce(some, initial=-np.inf) > np.fmin.reduce(some, initial=np.inf)

    varies = among(values[:_FIRST_PATIENTS])
    varies[~varies] = among(values[:, ~varies])
    return varies


class SeedChooser:
    """Holds what all arrangements of one set of patients' outcomes share."""

    def __init__(self, cohort: Cohort, network: Network, settings: Settings) -> None:
        self.settings = settings
        self.method = "t_test" if cohort.assay != "expression" else "sam"
        if self.method == "sam" and cohort.outcome.is_timed and settings.seed_score == "auto":
            self.method = "sam_survival"
        elif not cohort.outcome.labelled.all():
            cohort = cohort.take(cohort.outcome.labelled)
        self.cohort = cohort
        vertices = locate(cohort.genes.columns, network.genes)
        self._columns = np.flatnonzero(_varies(cohort.genes.values) & (vertices >= 0))
        self.eligible = vertices[self._columns]

    @cached_property
    def shuffler(self) -> Shuffler:
        return Shuffler.from_cohort(self.cohort)

    def choose(self, *, with_fdr: bool = False) -> Seeds:
        """Choose as many seeds as the settings say, for the patients' own outcomes."""
        [seeds] = self.choose_each(np.arange(len(self.cohort))[None], with_fdr=with_fdr)
        return seeds

    def choose_each(self, orders: Ints, *, count: int | None = None, with_fdr: bool = False) -> Iterator[Seeds]:
        """Choose `count` seeds for each arrangement, in which row `i` has the outcome of row `order[i]`."""
        if len(self.eligible) == 0:
            yield from (Seeds(self.eligible, np.empty(0), self.eligible, self.method) for _ in orders)
            return
        observed, reference = self._score(orders)
        for numerator, error in zip(*observed, strict=True):
            scores = Scores(numerator[None], error[None])
            ranked = self._by_t_test(scores) if self.method == "t_test" else self._by_sam(scores, reference)
            score, expected, ranking, wanted, fdr = ranked
            size = min(wanted, int(self.settings.seed_cap * len(score) + 1e-9)) if count is None else count
            rate = min(fdr(size), 1.0) if with_fdr and size else None
            yield Seeds(self.eligible, score, np.sort(ranking[:size]), self.method, expected, rate)

    def _reference_orders(self) -> Ints:
        """Return SAM's permutations, which are as random for a permuted outcome as for the real one."""
        rng = generator(self.settings.seed, "sam")
        n_orders = 0 if self.method == "t_test" else self.settings.sam_permutations
        orders = np.empty((n_orders, len(self.cohort)), dtype=np.int64)
        for order in orders:
            order[:] = self.shuffler.draw(rng)
        return orders

    def _score(self, orders: Ints) -> list[Scores]:
        """Score the given arrangements and SAM's own, for which single precision will do, as they are only averaged.

        Few genes are scored at a time, so that they stay in the cache and a cohort is never copied whole.
        """
        cohort = self.cohort
        kind = SurvivalScorer if self.method == "sam_survival" else TwoClassScorer
        series = [(orders, np.float64), (self._reference_orders(), np.float32)]
        scorers = [kind(cohort.outcome, cohort.strata, own, precision) for own, precision in series]
        results = [np.empty((2, len(own), len(self._columns)), dtype=precision) for own, precision in series]
        for first in range(0, len(self._columns), _GENES_PER_PASS):
            genes = slice(first, first + _GENES_PER_PASS)
            centred = centre(cohort.genes.values, cohort.strata, self._columns[genes])
            for scorer, (numerator, error) in zip(scorers, results, strict=True):
                numerator[:, genes], error[:, genes] = scorer(centred)
        return [Scores(*result) for result in results]

    def _by_sam(
        self, scores: Scores, reference: Scores
    ) -> tuple[Floats, Floats | None, Ints, int, Callable[[int], float]]:
        sam = Sam.from_scores(scores, reference)
        wanted = self.settings.n_seeds
        if self.settings.seed_fdr is not None:
            wanted = sam.calls_at_fdr(self.settings.seed_fdr)
        elif self.settings.seed_delta is not None:
            wanted = int(sam.calls_at(np.array([self.settings.seed_delta]))[0])
        return sam.d, sam.expected, sam.ranking, wanted, lambda n: float(sam.table(np.array([n])).fdr[0])

    def _by_t_test(self, scores: Scores) -> tuple[Floats, Floats | None, Ints, int, Callable[[int], float]]:
        t = (scores.numerator / scores.error)[0]
        ranking = np.argsort(-np.abs(t), kind="stable")
        p = two_sided(t[ranking], degrees_of_freedom(self.cohort.strata))
        rates = p * len(p) / np.arange(1, len(p) + 1)
        return t, None, ranking, int((p < self.settings.seed_p).sum()), lambda n: float(rates[n - 1 :].min())
