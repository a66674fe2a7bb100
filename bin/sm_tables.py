#!/usr/bin/env python3
"""Draw the run's conclusions, write the result tables, and gather the models and TDM scores beside them."""

import shutil
from pathlib import Path

from steinermark.app import task
from steinermark.analysis.conclusions import conclude
from steinermark.io.parts import FILES, assemble, write_parts
from steinermark.io.predictions_join import join_predictions
from steinermark.io.results import write_tables


def main(parts: list[Path]) -> None:
    results = Path("results")
    tables = conclude(assemble(parts))
    write_parts("concluded", tables)
    write_tables(results, tables)
    join_predictions(parts, results / "tables")
    for files in filter(Path.exists, (folder / FILES for folder in parts)):
        shutil.copytree(files, results, dirs_exist_ok=True)


if __name__ == "__main__":
    task.run(main)
