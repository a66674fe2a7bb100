"""A cohort from data frames, read and checked as its files would be."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

import pandas as pd

from steinermark.core import cohort as core
from steinermark.core.cells import find_column
from steinermark.core.errors import InputError
from steinermark.core.notes import Note
from steinermark.core.settings import Settings
from steinermark.io.cohorts import read_patients
from steinermark.io.frames import frame_table
from steinermark.io.genes import GeneTable, read_gene_table
from steinermark.io.listing import OWN_ID_COLUMNS, SAMPLE_COLUMNS
from steinermark.io.sheets import CohortSpec, cohort_spec
from steinermark.io.tables import Table

MATRIX = "the matrix"
SAMPLES = "the samples table"


def samples_table(samples: pd.DataFrame, source: str, spec: CohortSpec) -> Table:
    """The index names the samples unless a column does. An index of numbers gives way to a patient's id too."""
    labels = [str(label) for label in (samples.index.name, *samples.columns)]
    id_columns = SAMPLE_COLUMNS if samples.index.dtype.kind in "iu" else OWN_ID_COLUMNS
    if not spec.sample_column and samples.index.nlevels == 1 and find_column(labels, *id_columns) is None:
        samples = samples.rename_axis("sample")
    return frame_table(samples, source)


@dataclass(frozen=True, repr=False)
class Cohort(core.Cohort):
    """Tumours with their gene values and outcomes. Make one with `Cohort.from_frames`.

    Attributes
    ----------
    samples, patients : numpy.ndarray
        The tumours that can be used, sorted, and each one's patient.
    genes : Matrix
        `genes.columns` are current symbols, and `genes.values` are tumours by genes, on a log or M scale.
    notes : list of Note
        What reading decided, changed and left out.
    """

    notes: list[Note] = field(kw_only=True)
    spec: CohortSpec = field(kw_only=True)
    tables: tuple[Table, Table] = field(kw_only=True)

    @classmethod
    def from_frames(
        cls,
        matrix: pd.DataFrame,
        samples: pd.DataFrame,
        *,
        name: str,
        horizon_years: float | None = None,
        study: str = "",
        **sheet_columns: Any,
    ) -> Self:
        """Make a cohort of two data frames.

        Parameters
        ----------
        matrix : pandas.DataFrame
            Genes by patients, or patients by genes.
        samples : pandas.DataFrame
            A row for each sample, with its id as the index or in the column `sample`, and with `outcome`, or
            `time_years` and `event`.
        name : str
            The cohort's name in all results.
        horizon_years : float, optional
            An event within this time makes a patient positive. Required with follow-up times.
        study : str, optional
            Cohorts are compared within a study.
        **sheet_columns
            Any other column of the cohorts sheet, such as `assay` (by default `expression`), `values`, `use`,
            `time_column` or `probes`.

        Returns
        -------
        Cohort

        Raises
        ------
        InputError
            Where `steinermark check` would find a problem with the same tables.
        """
        if not (isinstance(matrix, pd.DataFrame) and isinstance(samples, pd.DataFrame)):
            raise InputError("from_frames takes two pandas data frames. For files, give analyse() a cohorts sheet.")
        row = {"cohort": name, "study": study, "horizon_years": horizon_years, "assay": "expression"}
        spec = cohort_spec(row | sheet_columns | {"data": MATRIX, "samples": SAMPLES})
        if spec.assay not in ("expression", "methylation"):
            raise InputError("A cohort from data frames has the assay 'expression' or 'methylation'.")
        tables = frame_table(matrix, MATRIX), samples_table(samples, SAMPLES, spec)
        cohort, notes = read_patients(spec, read_gene_table(), Settings(), *tables)
        values = {item.name: getattr(cohort, item.name) for item in fields(cohort)}
        return cls(**values, notes=notes, spec=spec, tables=tables)

    @property
    def study(self) -> str:
        return self.spec.study

    def read(self, settings: Settings, genes: GeneTable | None = None) -> tuple[core.Cohort, list[Note]]:
        """Read the frames again with a run's settings, which name the strata and covariates."""
        return read_patients(self.spec, genes or read_gene_table(), settings, *self.tables)

    def __repr__(self) -> str:
        return f"<Cohort {self.name!r}: {len(self):,} tumours, {len(self.genes.columns):,} genes>"
