"""Tests a saved model against the outcomes of a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from steinermark.analysis.validation import conclude_validation, score_for_validation, validation_tables
from steinermark.api.cohort import samples_table
from steinermark.core import cohort as core
from steinermark.core.errors import InputError
from steinermark.core.notes import Note
from steinermark.core.parameters import settings_from, validated_parameters
from steinermark.core.settings import Settings
from steinermark.core.tables import Table, broadcast, note_rows
from steinermark.io.cohorts import read_cohort, read_patients
from steinermark.io.frames import frame_table
from steinermark.io.genes import GeneTable, read_gene_table
from steinermark.io.listing import ABSENT_COVARIATE
from steinermark.io.model_files import load_model
from steinermark.io.rivals import read_rivals
from steinermark.io.sheets import cohort_spec
from steinermark.io.tsv import write_table
from steinermark.modelling.model import Model
from steinermark.modelling.scoring import Scores

File = Path | str
PARAMETERS = ("rival_signatures", "random_signatures", "covariates", "strata", "seed", "gene_table")
"""The pipeline's parameters that bear on a validation."""


def validate(
    model: Model | File,
    matrix: pd.DataFrame | File,
    samples: pd.DataFrame | File,
    *,
    outdir: File | None = None,
    name: str | None = None,
    beside: Sequence[Model | File] = (),
    like: str | None = None,
    rescale: bool = False,
    housekeeping: Sequence[str] = (),
    **options: Any,
) -> dict[str, pd.DataFrame]:
    """Test a saved model in a cohort that had no part in it, as the pipeline tests a validation cohort.

    Parameters
    ----------
    model
        A model, or its file.
    matrix, samples
        The cohort's values and outcomes, as files or data frames.
    outdir
        A new or empty folder for `report.html` and `tables/`. By default nothing is written.
    name
        The cohort's name in the results; by default, that of the matrix file.
    beside
        Other models to test and compare. With the study's `recommended` model, random signatures are also given
        weights that were learnt in the discovery cohorts.
    like
        The training cohort whose platform the patients share. By default, a platform is used if the cohort fits it.
    rescale
        Standardise the genes on this cohort, whatever its platform.
    housekeeping
        For a panel, the genes that each patient is normalised on.
    **options
        The pipeline's `rival_signatures`, `random_signatures`, `covariates`, `strata`, `seed` and `gene_table`, and
        any column of the cohorts sheet, such as `time_column` or `endpoint`. `horizon_years` is by default the model's.

    Returns
    -------
    dict of pandas.DataFrame
        The tables by name. `validation` has the main figures.

    Raises
    ------
    InputError
        If a file cannot be read, the model cannot score the cohort, or it was trained on it.
    """
    scale = {"like": like, "rescale": rescale, "housekeeping": housekeeping}
    tables, _ = run_validation([model, *beside], matrix, samples, outdir=outdir, name=name, scale=scale, **options)
    return {table: pd.DataFrame(broadcast(rows)) for table, rows in tables.items()}


def run_validation(
    models: Sequence[Model | File],
    matrix: pd.DataFrame | File,
    samples: pd.DataFrame | File,
    *,
    scale: Mapping[str, Any],
    outdir: File | None = None,
    name: str | None = None,
    **options: Any,
) -> tuple[dict[str, Table], str]:
    """Return the tables and, if a report is written, its main findings. The first model is the main one."""
    folder = None if outdir is None else Path(outdir)
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists. Name a new or empty folder, so that nothing is overwritten.")
    if scale["like"] and scale["rescale"]:
        raise InputError("`like` keeps a training cohort's scale, and `rescale` takes this cohort's own. Give one.")
    named, files = _load(models)
    main = next(iter(named.values()))
    given = {key: options.pop(key) for key in PARAMETERS if key in options}
    parameters = validated_parameters(**given)
    settings = _settings(parameters, named)
    genes = read_gene_table(parameters["gene_table"])
    rivals, rival_notes = read_rivals(parameters["rival_signatures"], genes)
    options["cohort"] = name or ("cohort" if isinstance(matrix, pd.DataFrame) else Path(matrix).name.split(".")[0])
    cohort, notes = _read(matrix, samples, main, genes, settings, options)
    if given.get("covariates"):
        _require_covariates(parameters["covariates"], cohort, notes)

    study = options.get("study") or (Path(files[next(iter(named))]).name.removesuffix(".json") or "study")
    scored = {key: _score(own, files[key], cohort, scale) for key, own in named.items()}
    tables = dict(validation_tables(study, named, scored, cohort, rivals, settings))
    tables["model_choice"] = _as_named(conclude_validation(tables)["model_choice"], files)
    if all_notes := note_rows([*notes, *rival_notes], cohort=cohort.name):
        tables["notes"] = all_notes
    tables = {table: broadcast(rows) for table, rows in tables.items()}
    if folder is None:
        return tables, ""
    inputs = {"model": next(iter(files.values())), "matrix": _label(matrix), "samples": _label(samples)}
    used = {key: parameters[key] for key in PARAMETERS} | {key: str(x) for key, x in options.items()}
    return tables, _write(tables, inputs | {"parameters": inputs | used | dict(scale), "nextflow": None}, folder)


def _label(source: Any) -> str:
    return str(source) if isinstance(source, Path | str) else ""


def _load(models: Sequence[Model | File]) -> tuple[dict[str, Model], dict[str, str]]:
    """Return the models and their files, by the name of their feature set."""
    named: dict[str, Model] = {}
    files = {}
    for given in models:
        model = given if isinstance(given, Model) else load_model(given)
        name = str(model.provenance.get("features", "model"))
        name = f"{name} {len(named) + 1}" if name in named else name
        named[name] = model
        files[name] = _label(given)
    return named, files


def _settings(parameters: Mapping[str, Any], models: Mapping[str, Model]) -> Settings:
    """Read a cohort as the main model's were read, with every covariate that a model needs."""
    settings = settings_from(parameters)
    needed = [name for model in models.values() for name in model.covariate_names]
    covariates = {name.lower(): name for name in (*needed, *settings.covariates)}
    main = next(iter(models.values()))
    like_training: dict[str, Any] = {"probe_regions": main.regions or "all", "tdm_test": main.platforms[0].tdm_test}
    return replace(settings, covariates=tuple(covariates.values()), **like_training)


def _read(
    matrix: pd.DataFrame | File,
    samples: pd.DataFrame | File,
    model: Model,
    genes: GeneTable,
    settings: Settings,
    columns: Mapping[str, Any],
) -> tuple[core.Cohort, list[Note]]:
    sources = {"data": _label(matrix) or "the matrix", "samples": _label(samples) or "the samples table"}
    spec = cohort_spec({"assay": model.measures, "horizon_years": model.horizon, **columns, **sources})
    if spec.assay not in ("expression", "methylation"):
        raise InputError("validate reads a matrix of the assay 'expression' or 'methylation'.")
    if _label(matrix) and _label(samples):
        return cast(tuple[core.Cohort, list[Note]], read_cohort(spec, genes, settings))
    data = frame_table(matrix, spec.data) if isinstance(matrix, pd.DataFrame) else matrix
    table = samples_table(samples, spec.samples, spec) if isinstance(samples, pd.DataFrame) else samples
    return read_patients(spec, genes, settings, data, table)


def _require_covariates(names: Sequence[str], cohort: core.Cohort, notes: Sequence[Note]) -> None:
    """A misspelt covariate would leave the score unadjusted without a word."""
    present = {column.partition("=")[0] for column in cohort.covariates.columns.tolist()}
    for name in names:
        if name.lower() not in present:
            reasons = (note.reason for note in notes if note.item == name and note.reason.startswith(ABSENT_COVARIATE))
            hint = next(reasons, "").removeprefix(ABSENT_COVARIATE).removeprefix(".")
            raise InputError(f"The samples table has no values of the covariate '{name}'.{hint or ' Leave it out.'}")


def _score(model: Model, file: str, cohort: core.Cohort, scale: Mapping[str, Any]) -> Scores:
    digest = cohort.values_sha256
    try:
        for own in model.provenance.get("cohorts", []):
            if own.get("values_sha256") == digest:
                raise InputError(
                    f"these are the patients of {own['cohort']}, on whom the model was trained, so its figures would "
                    "be too good. Give another cohort. The run's `performance` table has held-out figures for this one."
                )
        return score_for_validation(model, cohort, **scale)
    except InputError as error:
        raise InputError(f"{file or 'The model'}: {error}") from None


def _as_named(choice: Table, files: Mapping[str, str]) -> Table:
    """The user has chosen the model, by naming it first."""
    rows = broadcast(choice)
    order = [rows["model"].tolist().index(name) for name in files if name in rows["model"]]
    if not order:  # No model has an interval, so the only row says that none was tested.
        rows["model"] = np.array([next(iter(files))])
    rows = {column: values[order or [0]] for column, values in rows.items()}
    is_chosen = rows["model"] == next(iter(files))
    return rows | {
        "file": [files[name] for name in rows["model"]],
        "is_chosen": is_chosen,
        "reason": np.where(is_chosen, "It is the model that was given.", ""),
    }


def _write(tables: Mapping[str, Table], run: Mapping[str, Any], folder: Path) -> str:
    from steinermark.report.write import write_validation_report

    for name, rows in tables.items():
        write_table(folder / "tables" / f"{name}.tsv", rows)
    return write_validation_report(tables, run, folder)
