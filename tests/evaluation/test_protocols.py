from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from protocols import cross_validated, transfers
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.ensemble import RandomSurvivalForest
from studies import MODULE, NETWORK, QUICK, shuffled, simulated, two_class

from steinermark.core.cohort import Matrix, Outcome
from steinermark.core.estimators import NamedEstimator
from steinermark.core.gene_list import GeneList
from steinermark.core.gene_sets import GeneSets
from steinermark.core.parameters import properties, read_schema
from steinermark.core.resampling import assign_folds
from steinermark.discovery.discovery import Discovery, Priors
from steinermark.discovery.rewiring import rewire
from steinermark.evaluation import nested
from steinermark.evaluation.estimates import estimate
from steinermark.evaluation.nested import nested_cv
from steinermark.evaluation.predictions import join_chunks
from steinermark.modelling import split
from steinermark.modelling.feature_sets import Features

EVERYTHING = replace(QUICK, feature_sets=properties(read_schema())["feature_sets"]["choices"])
PATHWAYS = GeneSets.from_members({f"p{i}": NETWORK.genes[i::10] for i in range(10)})
REWIRED = rewire(NETWORK, 0).largest_component()
PRIORS = Priors(NETWORK, REWIRED, PATHWAYS)


def by_key(results):
    return {(predictions.protocol, predictions.train_cohort): predictions for predictions in results}


def aucs(predictions, cohort):
    return dict(zip(predictions.recipes, estimate(predictions, cohort)["auc"].value, strict=True))


def test_nested_cv_is_at_chance_on_shuffled_outcomes_for_every_feature_set():
    settings, cohort = replace(EVERYTHING, folds=3, n_trees=3), simulated(n=120)
    runs = [shuffled(cohort, seed) for seed in range(100)]
    means = np.mean([list(aucs(cross_validated(run, PRIORS, settings), run).values()) for run in runs], axis=0)
    assert len(means) > 50
    assert_allclose(means, 0.5, atol=0.02)


def test_every_transfer_is_at_chance_on_shuffled_outcomes():
    settings, found = replace(QUICK, folds=2, n_trees=3, classifiers=["logistic"]), []
    for seed in range(60):
        test, *others = (shuffled(simulated(name, n=200), [seed, ord(name)]) for name in "abc")
        results = transfers(test, others, PRIORS, settings)
        found.append([np.mean(list(aucs(predictions, test).values())) for predictions in results])
    assert_allclose(np.mean(found, axis=0), np.full(5, 0.5), atol=0.02)


def test_every_protocol_finds_a_planted_signal():
    test, others = simulated("a", n=200), [simulated("b", n=200), simulated("c", n=200)]
    for predictions in [cross_validated(test, PRIORS, QUICK), *transfers(test, others, PRIORS, QUICK)]:
        found = aucs(predictions, test)
        assert found["seeds+connectors_rwr", "logistic"] > 0.75
        assert predictions.protocol == "gene_transfer" or found["signature", "recommended"] > 0.75


def test_the_rewired_walk_has_other_connectors_and_other_scores():
    cohort = simulated()
    discovery = Discovery(cohort, PRIORS, QUICK)
    assert set(discovery.rewired_walk.connectors) != set(discovery.walk.connectors)
    settings = replace(QUICK, feature_sets=["connectors_rwr", "connectors_rewired"], classifiers=["logistic"])
    real, rewired = cross_validated(cohort, PRIORS, settings).scores
    assert not np.allclose(real, rewired)


def test_the_cohorts_gram_matrix_changes_no_svm_beyond_its_tolerance(monkeypatch):
    cohort = simulated(n=300)
    cohort.genes.values[::7, ::5] = np.nan
    settings = replace(QUICK, feature_sets=["all_genes"], classifiers=["svm"])
    alone = cross_validated(cohort, PRIORS, settings).scores
    monkeypatch.setattr(split, "WORTH_FROM", 0)
    guided = cross_validated(cohort, PRIORS, settings).scores
    assert 0 < np.abs(guided - alone).max() < 0.01


@pytest.mark.parametrize("shares_gram_from", [0, 500])
def test_a_held_out_patients_outcome_changes_nothing_of_their_fold(monkeypatch, shares_gram_from):
    monkeypatch.setattr(split, "WORTH_FROM", shares_gram_from)
    cohort = simulated()
    monkeypatch.setattr(nested, "assign_folds", lambda *_: np.arange(100) % 5)
    order = np.arange(100)
    order[::5] = order[::5][::-1]
    changed = replace(cohort, outcome=cohort.outcome.take(order))
    before, after = (cross_validated(own, PRIORS, EVERYTHING, range(2)).scores for own in (cohort, changed))
    assert_array_equal(before[:, :20], after[:, :20])
    assert (before[:, 20:] != after[:, 20:]).any(axis=1).mean() > 0.9


def test_the_test_cohorts_outcomes_change_no_prediction_of_a_fixed_model():
    settings = replace(EVERYTHING, protocols=["model_transfer", "leave_one_out"])
    test, others = simulated("a"), [simulated("b"), two_class(simulated("c"))]
    before, after = (transfers(own, others, PRIORS, settings) for own in (test, shuffled(test, 0)))
    assert len(before) == 3
    for one, other in zip(before, after, strict=True):
        assert_array_equal(one.scores, other.scores)


def test_a_transfer_ignores_the_platforms_scale_and_reports_missing_genes():
    settings, test, source = replace(QUICK, protocols=["model_transfer"]), simulated("a"), simulated("b")
    test = replace(test, genes=test.genes.only(NETWORK.genes[:300]))
    moved = replace(test, genes=Matrix(test.genes.columns, test.genes.values * 4 - 20))
    [before], [after] = (transfers(own, [source], PRIORS, settings) for own in (test, moved))
    assert_allclose(before.scores, after.scores, atol=1e-3)
    assert set(before.shares_measured[before.features == "all_genes"].ravel()) == {0.75}


def test_shared_patients_are_never_scored_on_themselves():
    whole, other = simulated("whole", n=150), simulated("other")
    part = replace(whole.take(np.arange(50)), name="part")
    on_whole = by_key(transfers(whole, [part, other], PRIORS, QUICK))
    for protocol in ("gene_transfer", "model_transfer"):
        assert set(on_whole[protocol, "part"].rows) == set(range(50, 150))
    assert_array_equal(on_whole["leave_one_out", "others"].scores, on_whole["model_transfer", "other"].scores)

    [left_out] = transfers(part, [whole], PRIORS, QUICK)
    [expected] = transfers(part, [whole.take(np.arange(50, 150))], PRIORS, replace(QUICK, protocols=["model_transfer"]))
    assert left_out.protocol == "leave_one_out"
    assert_array_equal(left_out.scores, expected.scores)


def test_a_gene_list_and_another_assay_hand_over_genes_but_no_model():
    sources = [GeneList("list", NETWORK.genes[MODULE.seeds]), replace(simulated("m"), assay="methylation")]
    results = by_key(transfers(simulated(), sources, PRIORS, EVERYTHING))
    assert set(results) == {("gene_transfer", "list"), ("gene_transfer", "m")}
    assert "top_genes" not in results["gene_transfer", "list"].features


def test_chunks_of_folds_join_to_the_whole():
    cohort, settings = simulated(), replace(QUICK, repeats=2, sweep_repeats=1)
    whole = nested_cv(cohort, PRIORS, settings)
    chunks = [own for numbers in (range(3, 10), range(3)) for own in nested_cv(cohort, PRIORS, settings, numbers)]
    for one, other in zip(whole, join_chunks(chunks), strict=True):
        assert_array_equal(one.scores, other.scores)
    sweep = dict(zip(whole[1].features, whole[1].scores, strict=True))
    assert_array_equal(
        sweep["connectors_rwr@0.5"], whole[0].scores[whole[0].recipes.index(("connectors_rwr", "svm")), :100]
    )


@pytest.mark.parametrize("changes", [{"seed_delta": 99}, {"n_seeds": 1}, {"n_seeds": 2}])
def test_folds_with_hardly_any_seeds_still_give_finite_scores(changes):
    predictions = cross_validated(simulated(), PRIORS, replace(EVERYTHING, **changes))
    assert np.isfinite(predictions.scores).all()


def test_each_fold_of_gene_transfer_draws_its_own_random_genes(monkeypatch):
    drawn = []
    draw = Features.random
    monkeypatch.setattr(Features, "random", lambda *given: drawn.append(draw(*given)) or drawn[-1])
    settings = replace(QUICK, protocols=["gene_transfer"], feature_sets=["random", "all_genes"])
    [predictions] = transfers(simulated("a"), [simulated("b")], PRIORS, settings)
    assert len({tuple(block.names) for block in drawn}) == settings.folds
    assert set(predictions.features) == {"random"}


def test_a_risk_is_given_only_at_the_horizon_that_the_model_was_fitted_for():
    settings = replace(QUICK, protocols=["model_transfer"], feature_sets=["recommended"])
    test = simulated("a")
    early = replace(test, outcome=Outcome.from_follow_up(*test.outcome.follow_up, 2))
    [same], [other] = (transfers(own, [simulated("b")], PRIORS, settings) for own in (test, early))
    assert np.isfinite(same.log_hazards).all()
    assert np.isnan(other.log_hazards).all()


def test_a_transferred_signature_takes_only_measured_genes_and_covariates_count_in_the_share():
    settings = replace(
        QUICK, protocols=["model_transfer"], feature_sets=["signature", "clinical", "clinical+signature"]
    )
    test, source = simulated("a"), simulated("b")
    test = replace(test, genes=test.genes.only(NETWORK.genes[::2]))
    covariates = np.column_stack([source.covariates.values, source.genes.values[:, :3]])
    source = replace(source, covariates=Matrix(np.array(["age", "b", "c", "d"]), covariates))
    [predictions] = transfers(test, [source], PRIORS, settings)
    shares = dict(zip(predictions.features, predictions.shares_measured[:, 0], strict=True))
    assert shares == {"signature": 1, "clinical": 0.25, "clinical+signature": 0.625}


def test_a_scikit_learn_classifier_gives_the_scores_of_its_own_cross_validation():
    cohort = two_class(simulated())
    settings = replace(QUICK, feature_sets=["all_genes"], classifiers=["sklearn.linear_model.RidgeClassifier"])
    predictions = cross_validated(cohort, PRIORS, settings)
    folds = PredefinedSplit(assign_folds(cohort, settings.folds, 0, settings.seed))
    pipeline = make_pipeline(StandardScaler(), RidgeClassifier())
    expected = cross_val_predict(
        pipeline, cohort.genes.values, cohort.outcome.label, cv=folds, method="decision_function"
    )
    assert_allclose(predictions.scores[0], expected[predictions.rows], atol=0.01)


def test_a_survival_model_runs_in_every_protocol_and_only_with_follow_up():
    forest = NamedEstimator.wrap("forest", RandomSurvivalForest(n_estimators=10, max_depth=2))
    settings = replace(QUICK, feature_sets=["seeds"], classifiers=["logistic", forest], folds=2)
    test, others = simulated("a"), [simulated("b")]
    results = [cross_validated(test, PRIORS, settings), *transfers(test, others, PRIORS, settings)]
    assert len(results) == 4
    assert min(aucs(predictions, test)["seeds", "forest"] for predictions in results) > 0.7
    assert set(cross_validated(two_class(test), PRIORS, settings).classifiers) == {"logistic"}
