#!/usr/bin/env python3
"""Test a study's locked models, read from their files, in its validation cohorts."""

from itertools import chain
from pathlib import Path

from steinermark.app import task
from steinermark.analysis.study import validate_study
from steinermark.core.cohort import Cohort
from steinermark.core.settings import Settings
from steinermark.evaluation.validation.rivals import Rival
from steinermark.io.model_files import load_model
from steinermark.io.parts import FILES, write_parts
from steinermark.io.results import write_tdm_scores


def main(
    study: str,
    trained: Path,
    cohorts: list[Cohort],
    discovery: list[Cohort],
    rivals: list[list[Rival]],
    settings: Settings,
) -> None:
    models = {f"{path.parent.name}/{path.stem}": load_model(path) for path in (trained / FILES).glob("models/*/*.json")}
    write_parts("parts", validate_study(study, models, cohorts, discovery, list(chain(*rivals)), settings))
    write_tdm_scores(Path("parts", FILES), cohorts)


if __name__ == "__main__":
    task.run(main)
