from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv
from studies import simulated, two_class

from steinermark.core.cohort import Outcome
from steinermark.core.settings import Settings
from steinermark.modelling.classifiers.fit import RIDGE_PER_FEATURE, absolute_risk, fit
from steinermark.modelling.classifiers.inputs import Targets, Training

PAPER = Settings(logistic_ridge=1e-8, threshold="zero")


def fitted(classifier, x, outcome, settings=None):
    order = np.argsort(~outcome.labelled, kind="stable")
    x = np.ascontiguousarray(x[order], dtype=np.float32)
    return fit(classifier, Training(x, Targets(outcome.take(order)), settings or Settings()))


def weka(genes):
    table = pd.read_csv(Path(__file__).parents[2] / "oracles" / f"weka_{genes}_genes.tsv.gz", sep="\t")
    return table, table.iloc[:, 3:].to_numpy(), Outcome(table["label"].to_numpy(float)[:80])


def standardised(x):
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)


@pytest.mark.parametrize("genes", [8, 120])
def test_svm_makes_wekas_calls(genes):
    table, x, outcome = weka(genes)
    assert np.mean((fitted("svm", x[:80], outcome).scores(x[80:]) > 0) == table["smo"][80:]) >= 0.98


def test_the_papers_logistic_gives_wekas_chances():
    table, x, outcome = weka(8)
    assert_allclose(expit(fitted("logistic", x[:80], outcome, PAPER).scores(x[80:])), table["logistic"][80:], atol=1e-3)


def test_the_papers_logistic_separates_more_genes_than_patients():
    _, x, outcome = weka(120)
    margins = fitted("logistic", x[:80], outcome, PAPER).scores(x[:80]) * (2 * outcome.label - 1)
    assert np.logaddexp(0, -margins).sum() < 0.01


@pytest.mark.parametrize("genes", [1, 20, 400])
def test_svm_and_logistic_equal_scikit_learns(genes):
    cohort = two_class(simulated())
    x, y = cohort.genes.values[:, :genes].astype(float), cohort.outcome.label
    scaled = MinMaxScaler().fit_transform(x)
    expected = SVC(kernel="linear", tol=1e-6).fit(scaled, y).decision_function(scaled)
    assert_allclose(fitted("svm", x, cohort.outcome).scores(x), expected, atol=0.01)
    theirs = LogisticRegression(C=1 / (RIDGE_PER_FEATURE * genes), tol=1e-10).fit(standardised(x), y)
    model = fitted("logistic", x, cohort.outcome)
    assert_allclose(model.scores(x) + model.log_odds, theirs.decision_function(standardised(x)), atol=1e-3)


@pytest.mark.parametrize("guide", ["close", "misleading"])
def test_a_rough_gram_matrix_leads_to_the_same_svm(guide):
    cohort = two_class(simulated())
    exact = Training(cohort.genes.values, Targets(cohort.outcome), Settings())
    scales = np.random.default_rng(0).uniform(0.8, 1.2, exact.x.shape[1])
    scaled = (MinMaxScaler().fit_transform(exact.x) * scales).astype(np.float32)
    rough = scaled @ scaled.T if guide == "close" else np.eye(len(scaled), dtype=np.float32) / 1000
    guided = replace(exact, rough_gram=lambda: rough)
    assert_allclose(fit("svm", guided).scores(exact.x), fit("svm", exact).scores(exact.x), atol=0.003)
    assert ("range_gram" in vars(guided)) == (guide == "misleading")


@pytest.mark.parametrize("classifier", ["svm", "logistic", "cox"])
@pytest.mark.parametrize(("patients", "genes"), [(7, 1), (9, 6), (43, 13), (64, 32)])
def test_rows_past_the_training_patients_are_never_read(classifier, patients, genes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(patients + 11, genes)).astype(np.float32)
    x[patients:] = np.nan
    targets = Targets(Outcome.from_follow_up(np.linspace(1, 9, patients), np.ones(patients, dtype=bool), 5))
    whole, alone = (fit(classifier, Training(own, targets, Settings())) for own in (x, x[:patients]))
    assert_allclose(whole.weights, alone.weights, rtol=1e-6)
    assert np.abs(alone.weights).min() > 0


@pytest.mark.parametrize("classifier", ["cox", "recommended"])
def test_cox_scores_and_risks_equal_scikit_survivals_with_tied_times(classifier):
    cohort = simulated()
    x, time, event = (
        cohort.genes.values[:, :60].astype(float),
        np.ceil(cohort.outcome.time),
        cohort.outcome.event,
    )
    counted = event & (time <= 5) if classifier == "recommended" else event
    theirs = CoxPHSurvivalAnalysis(alpha=RIDGE_PER_FEATURE * 60).fit(standardised(x), Surv.from_arrays(counted, time))
    model = fitted(classifier, x, Outcome.from_follow_up(time, event, 5))
    expected = [1 - curve(5) for curve in theirs.predict_survival_function(standardised(x))]
    assert_allclose(absolute_risk(model.scores(x), model.log_hazard), expected, atol=1e-4)


@pytest.mark.parametrize("classifier", ["logistic", "cox"])
def test_calls_suit_unequal_classes_unless_the_threshold_is_zero(classifier):
    cohort = simulated(n=400, effect=0.3)
    outcome = Outcome.from_follow_up(cohort.outcome.time, cohort.outcome.event, 1.5)
    x, positive = cohort.genes.values, outcome.label == 1
    assert positive.mean() < 0.2
    assert (fitted(classifier, x, outcome).scores(x)[positive] > 0).mean() > 0.7
    assert (fitted(classifier, x, outcome, replace(Settings(), threshold="zero")).scores(x) > 0).mean() < 0.02


@pytest.mark.parametrize("classifier", ["svm", "logistic", "cox"])
def test_no_features_or_constant_ones_give_everyone_one_finite_score(classifier):
    outcome = simulated().outcome
    for x in (np.empty((100, 0)), np.full((100, 3), 2.5)):
        scores = fitted(classifier, x, outcome).scores(x)
        assert np.isfinite(scores).all()
        assert np.ptp(scores) == 0
