"""The tables of one cohort's discovery on one network."""

from collections.abc import Iterator, Mapping

import numpy as np

from steinermark.core.arrays import Floats, Ints, Names, locate
from steinermark.core.cohort import Cohort
from steinermark.core.gene_sets import GeneSets
from steinermark.core.notes import Note
from steinermark.core.scaling import ScaledMatrix
from steinermark.core.tables import Table, keyed, note_rows, ordered, stack
from steinermark.discovery.discovery import Discovery
from steinermark.discovery.seeds.scores import t_test
from steinermark.evaluation.nested import FoldCounts
from steinermark.modelling.classifiers.fit import LinearModel
from steinermark.modelling.classifiers.inputs import Training
from steinermark.modelling.split import Recipe, Split
from steinermark.significance.papers.distribution import NullDistribution
from steinermark.significance.papers.enrichment import enrichment
from steinermark.significance.papers.markers import marker_tests
from steinermark.significance.papers.statistics import permutation_p

_WEIGHED = ("seeds", "seeds+connectors", "connectors_rwr", "seeds+connectors_rwr")
_NOTABLE_WEIGHT = 1.5
_PROFILE_GENES = 30
_PROFILE_PATIENTS = 60


def _status(discovery: Discovery) -> str:
    seeds = len(discovery.seeds.chosen)
    if seeds < 2:
        return "one seed" if seeds else "no seeds"
    return "ok" if discovery.trees.is_connector.any() else "no connectors"


def _summary(discovery: Discovery, n_permutations: int) -> Table:
    seeds, source, network = discovery.seeds, discovery.source, discovery.priors.network
    measured = np.isin(discovery.marker_genes, source.genes.columns).sum() if isinstance(source, Cohort) else None
    return {
        "status": _status(discovery),
        "seed_method": seeds.method,
        "network_genes": len(network),
        "network_edges": len(network.edges),
        "eligible_genes": len(seeds.eligible),
        "seeds": len(seeds.chosen),
        "seed_fdr": seeds.fdr,
        "connectors": discovery.trees.is_connector.sum(),
        "markers": len(discovery.marker_genes),
        "measured_markers": measured,
        "trees": len(discovery.trees),
        "permutations": n_permutations,
    }


def _seeds(discovery: Discovery, fold_counts: FoldCounts | None) -> Table:
    seeds = discovery.seeds
    rows = {
        "gene": discovery.seed_genes,
        "score": seeds.score[seeds.chosen],
        "seed_fdr": seeds.fdr,
        "degree": discovery.priors.network.degree[seeds.vertices],
        "fold_frequency": fold_counts.as_seed[seeds.vertices] / fold_counts.folds if fold_counts else None,
    }
    return ordered(rows, np.argsort(-np.abs(seeds.score[seeds.chosen]), kind="stable"))


def _gene_scores(discovery: Discovery) -> Table:
    seeds = discovery.seeds
    rows = {
        "gene": discovery.priors.network.genes[seeds.eligible],
        "score": seeds.score,
        "expected_score": seeds.expected,
        "is_seed": discovery.trees.is_seed[seeds.eligible],
    }
    return ordered(rows, np.argsort(seeds.score, kind="stable"))


def _markers(discovery: Discovery, null: NullDistribution, fold_counts: FoldCounts | None) -> Table:
    rows = dict(marker_tests(null))
    rows["fold_frequency"] = (
        fold_counts.as_marker[discovery.trees.marker_counts > 0] / fold_counts.folds if fold_counts else None
    )
    keys = [-rows["frequency"]] if rows["excess"] is None else [-rows["frequency"], -rows["excess"]]
    return ordered(rows, np.lexsort(keys))


def _edges(discovery: Discovery) -> Table:
    counts, network = discovery.trees.edge_counts, discovery.priors.network
    a, b = network.genes[network.edges[counts > 0]].T
    return {"gene_a": a, "gene_b": b, "frequency": counts[counts > 0] / len(discovery.trees)}


def _differing_connectors(discovery: Discovery, null: NullDistribution) -> Table:
    shares = null.runs.differing[np.isfinite(null.runs.differing[:, 0])]
    return {
        "values": ["walk score", "own score"],
        "connectors": len(discovery.walk.connectors),
        "differing": (shares[0] * len(discovery.walk.connectors)).round().astype(int),
        "share": shares[0],
        "null_share": shares[1:].mean(axis=0) if len(shares) > 1 else None,
        "p_permutation": permutation_p(shares),
        "permutations": len(shares) - 1,
    }


def _weights(discovery: Discovery, split: Split) -> Table:
    """Standardise each SVM's weights over its features, on the scale of their ranges as the SVM sees them."""
    groups = []
    varying = split.genes.scaling.columns[split.genes.scaling.sd > 0]
    for name, (blocks, model, _) in zip(
        _WEIGHED, split.fit(discovery, [Recipe(n, "svm") for n in _WEIGHED]), strict=True
    ):
        assert isinstance(model, LinearModel)
        x, genes = (
            np.hstack([block.values for block in blocks]),
            np.concatenate([block.names for block in blocks]),
        )
        inverse_range = Training(x, split.targets, discovery.settings).labelled_columns.inverse_range
        genes, weights = (
            genes[inverse_range > 0],
            model.weights[inverse_range > 0] / inverse_range[inverse_range > 0],
        )
        if len(weights) > 1 and weights.std() > 0:
            regions = np.select([np.isin(genes, discovery.seed_genes), np.isin(genes, varying)], ["I", "II"], "III")
            z = (weights - weights.mean()) / weights.std(ddof=1)
            groups.append({"gene": genes, "region": regions, "features": name, "weight": z})
    rows = stack(groups)
    if rows:
        rows["notable"] = np.isin(rows["gene"], rows["gene"][np.abs(rows["weight"]) >= _NOTABLE_WEIGHT])
    return rows


def _profiles(discovery: Discovery, cohort: Cohort, patients: ScaledMatrix) -> Table:
    """The heat maps' values: the top seeds and the most frequent connectors, in an even sample of each class."""
    label = cohort.outcome.label[patients.rows]
    classes = [np.flatnonzero(label == value) for value in (0, 1)]
    shown = np.concatenate([rows[:: (len(rows) - 1) // _PROFILE_PATIENTS + 1] for rows in classes if len(rows)])

    def rows(kind: str, genes: Names, values: Floats, priority: Floats | Ints) -> Table:
        t = t_test(values, cohort.outcome.take(patients.rows), cohort.strata[patients.rows])[0]
        top = np.argsort(-np.abs(priority), kind="stable")[:_PROFILE_GENES]
        top = top[np.argsort(-t[top], kind="stable")]
        return {
            "values": kind,
            "gene": np.repeat(genes[top], len(shown)),
            "sample": np.tile(cohort.samples[patients.rows[shown]], len(top)),
            "outcome": np.tile(label[shown].astype(int), len(top)),
            "value": values[np.ix_(shown, top)].T.ravel().round(3),
        }

    seeds, connectors = discovery.seed_genes, discovery.walk.connectors
    counts, own = (
        discovery.trees.marker_counts[discovery.trees.is_connector],
        locate(connectors, cohort.genes.columns),
    )
    return stack(
        [
            rows(
                "seeds",
                seeds,
                patients.signal(patients.measured(seeds)),
                discovery.seeds.score[discovery.seeds.chosen],
            ),
            rows("connectors", connectors[own >= 0], patients.signal(own[own >= 0]), counts[own >= 0]),
            rows("walk scores", connectors, discovery.walk.scores(patients), counts),
        ]
    )


def _left_out(discovery: Discovery) -> Iterator[Note]:
    for gene in discovery.seeds.left_out.tolist():
        yield Note("gene", "dropped", gene, "a seed that is not in the network's largest component")


def discovery_tables(
    discovery: Discovery, null: NullDistribution, fold_counts: FoldCounts | None, sets: Mapping[str, GeneSets]
) -> dict[str, Table]:
    """`sets` holds the collections `gene_sets` and `known_genes`, as far as they were given."""
    source, trees = discovery.source, discovery.trees
    tables = {
        "discovery": _summary(discovery, len(null.runs) - 1),
        "seeds": _seeds(discovery, fold_counts),
        "markers": _markers(discovery, null, fold_counts),
        "edges": _edges(discovery),
        "convergence": {"trees": np.arange(1, len(trees) + 1), "markers": trees.convergence},
    }
    for option, collection in sets.items():
        tables["enrichment" if option == "gene_sets" else option] = enrichment(null, collection)
    if isinstance(source, Cohort):
        split = Split.within(source)
        tables["gene_scores"] = _gene_scores(discovery)
        tables["differing_connectors"] = _differing_connectors(discovery, null)
        tables["weights"] = _weights(discovery, split)
        tables["profiles"] = _profiles(discovery, source, split.genes)
    keys = {"cohort": source.name, "network": discovery.priors.network.name}
    tables = {name: keyed(keys, rows) for name, rows in tables.items()}
    return tables | {"notes": note_rows(_left_out(discovery), **keys)}
