#!/usr/bin/env python3
"""Find the patients whom a study's discovery cohorts share, and say how much memory pooling them takes."""

from pathlib import Path

from steinermark.app import task
from steinermark.analysis.study import match_study
from steinermark.core.cohort import Cohort
from steinermark.io import store
from steinermark.modelling.pooling import pooled_bytes


def main(cohorts: list[Cohort]) -> None:
    store.save("matches.npz", match_study(cohorts))
    Path("pooled_bytes.txt").write_text(str(pooled_bytes(cohorts)))


if __name__ == "__main__":
    task.run(main)
