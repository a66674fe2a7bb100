"""Time ridge Cox regression on all genes, and the signature in cross-validation, beside their peers."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from common import cohort, show, timed
from peers import lasso_cox, standardised, survival
from sksurv.linear_model import CoxnetSurvivalAnalysis

from steinermark.core.cohort import Cohort
from steinermark.core.settings import Settings
from steinermark.discovery.priors import Priors
from steinermark.evaluation.nested import held_out_folds, nested_cv
from steinermark.modelling.classifiers.fit import RIDGE_PER_FEATURE, cox
from steinermark.modelling.classifiers.inputs import Targets, Training

COHORTS = ("beer", "nki", "tcga_coad")
GLMNET = """
suppressMessages(library(glmnet))
given <- commandArgs(TRUE)
y <- matrix(readBin(given[2], "double", 1e8), ncol = 2, byrow = TRUE, dimnames = list(NULL, c("time", "status")))
x <- matrix(readBin(given[1], "double", 1e9), nrow = nrow(y), byrow = TRUE)
fit <- function() glmnet(x, y, family = "cox", alpha = 0, lambda = as.numeric(given[3]), standardize = FALSE)
cat(min(replicate(3, sum(system.time(fit())[1:2]))))
"""


def glmnet_seconds(x: np.ndarray, y: np.ndarray, penalty: float) -> float:
    if not shutil.which("Rscript"):
        return np.nan
    with tempfile.TemporaryDirectory() as folder:
        x.tofile(f"{folder}/x")
        np.column_stack([y["time"].clip(min=1e-6), y["event"]]).tofile(f"{folder}/y")
        done = subprocess.run(
            ["Rscript", "-e", GLMNET, f"{folder}/x", f"{folder}/y", str(penalty)], capture_output=True
        )
    return float(done.stdout) if done.returncode == 0 else np.nan


def ridge(patients: Cohort) -> dict[str, Any]:
    """All three fit one penalty, ours, to genes that are already standardised."""
    patients = patients.take(np.argsort(~patients.outcome.labelled, kind="stable"))
    x = standardised(patients)
    y = survival(patients)
    penalty = RIDGE_PER_FEATURE * x.shape[1] / len(x)
    seconds, model = timed(lambda: cox(Training(x, Targets(patients.outcome), Settings())), 5)
    doubles = x.astype(float)
    coxnet_seconds, coxnet = timed(lambda: CoxnetSurvivalAnalysis(l1_ratio=1e-9, alphas=[penalty]).fit(doubles, y))
    in_r = glmnet_seconds(doubles, y, penalty)
    return {
        "cohort": f"{patients.name}, {x.shape[1]:,} x {len(x)}",
        "ours, ms": 1000 * seconds,
        "Coxnet, ms": 1000 * coxnet_seconds,
        "glmnet, ms": 1000 * in_r,
        "times faster": float(np.nanmin([coxnet_seconds, in_r])) / seconds,
        "correlation with Coxnet's scores": f"{np.corrcoef(x @ model.weights, x @ coxnet.coef_[:, 0])[0, 1]:.4f}",
    }


def signature(patients: Cohort) -> dict[str, Any]:
    """Ours is the mean of 20 folds, scaling included. The lasso's is that of two."""
    settings = Settings(feature_sets=["signature"], repeats=2, sweep_repeats=0)
    seconds = timed(lambda: nested_cv(patients, Priors.none(), settings), 2)[0] / 20
    folds = [patients.take(~fold.is_test) for fold in held_out_folds(patients, replace(settings, repeats=1), range(2))]
    lasso = timed(lambda: [lasso_cox(standardised(own).astype(float), survival(own)) for own in folds], 1)[0] / 2
    return {
        "cohort": patients.name,
        "ours, ms": 1000 * seconds,
        "lasso Cox, ms": 1000 * lasso,
        "times faster": lasso / seconds,
    }


def cohorts() -> Iterator[Cohort]:
    return map(cohort, COHORTS)


if __name__ == "__main__":
    show("Ridge Cox on all genes", map(ridge, cohorts()))
    show("The signature: one fold of repeated cross-validation", map(signature, cohorts()))
