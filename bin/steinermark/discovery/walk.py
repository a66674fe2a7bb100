"""The random walk with restart that gives connectors a value."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from steinermark.core.arrays import Bools, Floats, Ints, Names, locate
from steinermark.core.kernels import kernel, step
from steinermark.core.lanes import aligned_zeros, load, repeat, store
from steinermark.core.network import Network
from steinermark.core.scaling import ScaledMatrix
from steinermark.discovery.steiner.trees import SteinerTrees

_PATIENTS_PER_PASS = 32
_ACCURACY = 1e-7


class Inflow(NamedTuple):
    """Connector `i` takes `shares[a]` of the score of `sources[a]`, for each `a` from `start[i]` to `start[i + 1]`."""

    start: Ints
    sources: Ints
    shares: Floats

    @classmethod
    def from_arcs(cls, targets: Ints, sources: Ints, shares: Floats, n_connectors: int) -> "Inflow":
        short = targets.astype(np.min_scalar_type(n_connectors))  # NumPy sorts short numbers by radix.
        order = np.argsort(short, kind="stable")
        start = np.searchsorted(targets[order], np.arange(n_connectors + 1))
        return cls(start, sources[order].astype(np.uint32), shares[order].astype(np.float32))


@step
def _receive(inflow: Inflow, connector: int, scores: Floats, total: Any) -> Any:
    """Add what flows into one connector to the patients' totals."""
    for arc in range(np.uint64(inflow.start[connector]), np.uint64(inflow.start[connector + 1])):
        passed = load(scores, inflow.sources[arc] * _PATIENTS_PER_PASS, _PATIENTS_PER_PASS)
        total += passed * repeat(inflow.shares[arc], _PATIENTS_PER_PASS)
    return total


@step
def _iterate(passed: Inflow, b: Floats, scores: Floats, older: Floats, weight: float) -> None:
    """Replace the older scores by the next ones."""
    weights = repeat(np.float32(weight), _PATIENTS_PER_PASS)
    for connector in range(len(b)):
        place = connector * _PATIENTS_PER_PASS
        total = _receive(passed, connector, scores, load(b, place, _PATIENTS_PER_PASS))
        before = load(older, place, _PATIENTS_PER_PASS)
        store(older, place, before + weights * (total - before))


@step
def _copy(source: Floats, target: Floats) -> None:
    for i in range(min(len(source), len(target))):
        target[i] = source[i]


@kernel
def _walk(signal: Floats, given: Inflow, passed: Inflow, restart: float) -> Floats:
    """Solve r = b + G r, where `given` makes b from the signal and `passed` is G. Genes are rows, in and out.

    G is similar to a symmetric matrix, with eigenvalues within 1 - restart of 0. So Chebyshev's iteration
    converges at a known rate, and a patient's scores take the same steps whoever else is there.
    """
    n_connectors = len(given.start) - 1
    radius = 1 - restart
    rate = radius / (1 + np.sqrt(1 - radius**2))
    result = np.empty((n_connectors, signal.shape[1]), dtype=np.float32)
    own = aligned_zeros(len(signal), _PATIENTS_PER_PASS, signal)
    b = aligned_zeros(n_connectors, _PATIENTS_PER_PASS, signal)
    scores = aligned_zeros(n_connectors, _PATIENTS_PER_PASS, signal)
    older = aligned_zeros(n_connectors, _PATIENTS_PER_PASS, signal)
    zeros = repeat(np.float32(0), _PATIENTS_PER_PASS)
    for first in range(0, signal.shape[1], _PATIENTS_PER_PASS):
        for gene in range(len(own)):
            _copy(signal[gene, first:], own[gene])
        for connector in range(n_connectors):
            received = _receive(given, connector, own, zeros)
            store(b, connector * _PATIENTS_PER_PASS, received)
            store(scores, connector * _PATIENTS_PER_PASS, received)
            store(older, connector * _PATIENTS_PER_PASS, zeros)
        weight = 2.0
        error = rate
        while error > _ACCURACY:
            weight = 1 / (1 - radius**2 * weight / 4)
            error *= rate
            _iterate(passed, b, scores, older, weight)
            scores, older = older, scores
        for connector in range(n_connectors):
            _copy(scores[connector], result[connector, first:])
    return result


@dataclass(frozen=True, eq=False)
class Walk:
    """A walk on the network that seeds and connectors induce, with no edge into a seed.

    The scores r solve r = s + (1 - restart) r P. Seeds keep their own, so only the connectors' are unknown.
    """

    module: Network
    is_seed: Bools
    restart: float

    @classmethod
    def from_trees(cls, trees: SteinerTrees, restart: float) -> Self:
        return cls.from_vertices(trees.network, trees.seeds, np.flatnonzero(trees.marker_counts), restart)

    @classmethod
    def from_vertices(cls, network: Network, seeds: Ints, markers: Ints, restart: float) -> Self:
        is_seed = np.bincount(seeds, minlength=len(network)) > 0
        inside = is_seed.copy()
        inside[markers] = True
        return cls(network.induced(inside), is_seed[inside], restart)

    @cached_property
    def connectors(self) -> Names:
        return self.module.genes[~self.is_seed]

    @cached_property
    def _flows(self) -> tuple[Inflow, Inflow]:
        """Return what connectors get from the module's own values, and what they pass to each other."""
        arcs = np.concatenate([self.module.edges, self.module.edges[:, ::-1]])
        source, target = arcs[~self.is_seed[arcs[:, 1]]].T
        shares = (1 - self.restart) / np.bincount(source, minlength=len(self.module))[source]
        number, own, sent = np.cumsum(~self.is_seed) - 1, np.flatnonzero(~self.is_seed), self.is_seed[source]
        targets, sources = number[np.append(target[sent], own)], np.append(source[sent], own)
        given = Inflow.from_arcs(targets, sources, np.append(shares[sent], np.ones(len(own))), len(own))
        return given, Inflow.from_arcs(number[target[~sent]], number[source[~sent]], shares[~sent], len(own))

    def _inputs(self, genes: Names) -> tuple[Ints, Inflow]:
        """Return the module's columns among these genes, and what the connectors get from them."""
        if self._latest.get("genes") is not genes:
            columns = locate(self.module.genes, genes)
            measured = columns >= 0
            given = self._flows[0]
            position = (np.cumsum(measured) - 1).clip(min=0).astype(np.uint32)
            inflow = given._replace(sources=position[given.sources], shares=given.shares * measured[given.sources])
            self._latest.update(genes=genes, inputs=(columns[measured], inflow))
        return self._latest["inputs"]

    @cached_property
    def _latest(self) -> dict[str, Any]:
        """Every fold of a cohort has the same genes, so they are looked up once."""
        return {}

    def columns_in(self, patients: ScaledMatrix) -> Ints:
        """Return the columns of the module's measured genes."""
        return self._inputs(patients.scaling.columns)[0]

    def scores(self, patients: ScaledMatrix) -> Floats:
        """Return the patients' walk scores for each connector. An unmeasured gene starts from 0."""
        columns, given = self._inputs(patients.scaling.columns)
        if len(columns) == 0:
            return np.zeros((len(patients.rows), len(self.connectors)), dtype=np.float32)
        return _walk(patients.signal(columns).T, given, self._flows[1], float(self.restart)).T
