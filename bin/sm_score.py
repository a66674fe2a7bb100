#!/usr/bin/env python3
"""Measure all the predictions for one test cohort."""

from itertools import chain
from pathlib import Path

from steinermark.app import task
from steinermark.analysis.prediction import score_predictions
from steinermark.core.cohort import Cohort
from steinermark.core.settings import Settings
from steinermark.evaluation.predictions import Predictions
from steinermark.io.parts import write_parts
from steinermark.io.predictions_file import write_predictions


def main(cohort: Cohort, networks: list[str], predictions: list[list[Predictions]], settings: Settings) -> None:
    scored = score_predictions(cohort, chain(*predictions), networks, settings)
    write_parts("parts", scored.tables)
    write_predictions(Path("parts"), scored.kept, cohort)


if __name__ == "__main__":
    task.run(main)
