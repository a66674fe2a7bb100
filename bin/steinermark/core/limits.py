"""The largest inputs that are read. Beyond them a file is refused before it fills the memory."""

from pathlib import Path
from typing import NamedTuple

from steinermark.core.errors import InputError


class Limit(NamedTuple):
    most: int
    things: str
    remedy: str

    def check(self, count: int, source: Path | str) -> None:
        if count > self.most:
            raise InputError(f"{source}: more than {self.most:,} {self.things}, the limit. {self.remedy}")


SAMPLES = Limit(50_000, "samples", "Split the file into cohorts.")
GENES = Limit(200_000, "genes", "If these are probes, name a probe table.")
MATRIX_ROWS = Limit(2_000_000, "rows", "Keep only the probes that have a gene.")
MATRIX_VALUES = Limit(1_500_000_000, "values", "Keep only the probes that have a gene, or split the cohort.")
NETWORK_ROWS = Limit(30_000_000, "rows", "Keep one species, or only the confident edges.")
TABLE_ROWS = Limit(200_000, "rows", "Check that this is the right file.")
LINE_LENGTH = Limit(50_000_000, "characters in a line", "Check that this is the right file.")
COLUMNS = Limit(2_000_000, "cells in a row", "Check that this is the right file.")
COMMENT_LINES = Limit(100_000, "comments and empty lines", "Check that this is the right file.")
TABLE_CELLS = Limit(10_000_000, "cells", "Keep only the columns that are needed.")
TEXT_BYTES = Limit(200_000_000, "bytes of text", "Check that this is the right file.")
LONG_CELL_BYTES = Limit(800_000_000, "bytes in very long cells", "Check that this is the right file.")
UNPACKED_BYTES = Limit(800_000_000, "bytes once unpacked", "Save it as TSV or Parquet, without gzip.")
WORKBOOK_BYTES = Limit(200_000_000, "bytes in a workbook", "Save it as TSV or Parquet.")
