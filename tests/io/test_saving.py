"""However a table is saved, it gives the values that were saved, or an error. It is never misread."""

import csv
import io
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from steinermark.core import limits
from steinermark.core.errors import InputError
from steinermark.core.settings import Settings
from steinermark.io.cohorts import read_cohort
from steinermark.io.columns import read_columns
from steinermark.io.genes import read_gene_table
from steinermark.io.sheets import CohortSpec, read_cohort_sheet
from steinermark.io.tables import has_any, open_table

SYMBOLS = ["AKT1", "BRCA1", "EGFR", "ESR1", "MYC", "SEPTIN2", "TP53"]
OTHER_SPELLINGS = {"SEPTIN2": ["2-Sep", "02-Sep", "Sep-02", "SEPT2"], "TP53": ["7157", "tp53", "ENSG00000141510.17"]}
quick = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@dataclass
class Style:
    separator: str
    line_end: str
    quoting: int
    case: str
    above: str
    number: str
    missing: str
    mark: str
    suffix: str

    @property
    def may_be_refused(self):
        """Thousands separators cannot be told from decimal marks, and nor can three decimals after a comma."""
        return "," in self.number or self.mark == ","

    def cell(self, value):
        if isinstance(value, str):
            return value
        if np.isnan(value):
            return self.missing
        text = format(value, self.number)
        return text.translate(str.maketrans(".,", ",.")) if self.mark == "," else text

    def save(self, write, name, header, rows):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator=self.line_end, quoting=self.quoting)
        writer.writerow([getattr(cell, self.case)() for cell in header])
        writer.writerows([self.cell(value) for value in row] for row in rows)
        above = self.above.format(empty=self.separator * (len(header) - 1)).replace("\n", self.line_end)
        return write(name + self.suffix, above + text.getvalue())


STYLES = st.builds(
    Style,
    separator=st.sampled_from("\t,;"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    case=st.sampled_from(["strip", "upper", "lower", "title"]),
    above=st.sampled_from(["", "\ufeff", "Table S1\n\n", "Table S1{empty}\n{empty}\n", "# saved on 1/2/2024\n"]),
    number=st.sampled_from([".4f", ".8g", ".7e", "+.4f", ",.4f", ",.8g"]),
    missing=st.sampled_from(["", "NA", "NaN", "#N/A", "null", "[Not Available]", "'--"]),
    mark=st.sampled_from(".,"),
    suffix=st.sampled_from([".txt", ".csv", ".tsv.gz"]),
)


@quick
@given(style=STYLES, seed=st.integers(0, 99), scale=st.sampled_from(["log", "linear", "counts"]), data=st.data())
def test_a_cohort_is_what_was_saved(style, seed, scale, data, write, genes):
    rng = np.random.default_rng(seed)
    ids = [f"Pt{i}" for i in range(8)]
    logs = rng.normal(9, 1.5, (7, 8)).round(4)
    values = {"log": logs, "linear": (2**logs).round(2), "counts": (2**logs).round()}[scale]
    values[rng.integers(7), rng.integers(8)] = np.nan
    unlogged = 1e6 * values / np.nansum(values, axis=0) if scale == "counts" else values
    event = np.arange(8) % 2
    days = np.where(event, rng.integers(50, 900, 8), rng.integers(1200, 4000, 8))
    names = [data.draw(st.sampled_from([name, *OTHER_SPELLINGS.get(name, [])])) for name in SYMBOLS]
    if data.draw(st.booleans()):
        matrix = style.save(write, "m", ["gene", *ids], [[names[i], *values[i]] for i in rng.permutation(7)])
    else:
        matrix = style.save(write, "m", ["sample", *SYMBOLS], [[ids[i], *values[:, i]] for i in rng.permutation(8)])
    words = data.draw(st.sampled_from([("0", "1"), ("FALSE", "TRUE"), ("Alive", "DEAD"), ("0:LIVING", "1:DECEASED")]))
    rows = [[ids[i], days[i], words[event[i]], "03/04/2021"] for i in rng.permutation(8)]
    samples = style.save(write, "s", ["Sample ID", "time_days", "event", "diagnosed"], rows)
    try:
        cohort, _ = read_cohort(CohortSpec("c", "expression", matrix, samples, horizon_years=3), genes, Settings())
    except InputError as error:
        if not (style.may_be_refused and "thousands" in str(error)):
            raise
        return
    assert cohort.samples.tolist() == ids
    assert [name.upper() for name in cohort.genes.columns.tolist()] == SYMBOLS
    assert_allclose(cohort.genes.values.T, values if scale == "log" else np.log2(1 + unlogged), rtol=1e-5)
    assert_allclose(cohort.outcome.time * 365.25, days)
    assert cohort.outcome.event.tolist() == event.astype(bool).tolist()


@quick
@given(style=STYLES, horizon=st.sampled_from([0.5, 2.25, 10.0]))
def test_a_sheet_is_what_was_saved(style, horizon, write):
    header = ["cohort", "assay", "data", "samples", "horizon_years", "use", "endpoint"]
    rows = [["a", "Expression", "m 1.tsv", "s.tsv", horizon, "", "relapse; death"], ["b", *["expression", "m", "s"]]]
    rows[1] += [horizon, "Validation", "death, any cause"]
    specs, problems = read_cohort_sheet(style.save(write, "c", header, rows))
    assert problems == []
    assert [(one.data, one.horizon_years, one.use, one.endpoint) for one in specs] == [
        ("m 1.tsv", horizon, "discovery", "relapse; death"),
        ("m", horizon, "validation", "death, any cause"),
    ]


@quick
@given(style=STYLES)
def test_a_gene_table_is_what_was_saved(style, write):
    rows = [["Trp53", "p53|Tp53", "22059"], ["Myc", "", "17869"]]
    table = read_gene_table(style.save(write, "g", ["symbol", "alias_symbol", "entrez_id"], rows))
    assert table.resolve(["22059", "17869", "Myc"])[0].tolist() == ["Trp53", "Myc", "Myc"]


CELLS = st.text('ab1 ,;"\n\u00e9', max_size=6).map(lambda text: f"x{text}y")


@quick
@given(style=STYLES, rows=st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=4))
def test_rows_and_columns_give_the_same_cells(style, rows, write):
    rows = [["x", "y", "z"]] * 6 + rows
    style.quoting = csv.QUOTE_ALL
    table = open_table(style.save(write, "t", ["one", "two", "three"], rows), has_any("two"))
    columns = [column.tolist() for column in read_columns(table, [0, 1, 2], limits.TABLE_ROWS)]
    assert table.rows() == [list(row) for row in zip(*columns, strict=True)] == rows


SOUND = "gene\tS0\tS1\n" + "MYC\t1\t2\n" * 150


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        ("LINE_LENGTH", SOUND + "1\t" * 5_000_000),
        ("COMMENT_LINES", "# again\n" * 20_000 + SOUND),
        ("TEXT_BYTES", f"#{'c' * 999}\n" * 200 + SOUND),
        ("TEXT_BYTES", SOUND + f"#{'c' * 999}\n" * 200),
        ("TEXT_BYTES", SOUND + f"{'T' * 999}\t1\t2\n" * 200),
        ("LONG_CELL_BYTES", '"gene\n' + f"{'a' * 999}\n" * 200),
        ("COLUMNS", "a\t" * 20_000 + "\n" + SOUND),
        ("MATRIX_ROWS", SOUND + "\n" * 200_000),
    ],
    ids=[
        "a late line",
        "comments",
        "long comments",
        "late comments",
        "long ids",
        "long cells",
        "columns",
        "empty lines",
    ],
)
def test_text_past_a_limit_is_refused_wherever_it_stands(limit, text, write, cohort_of, monkeypatch):
    smaller = getattr(limits, limit)._replace(most=10_000)
    monkeypatch.setattr(limits, limit, smaller)
    with pytest.raises(InputError, match=f"more than 10,000 {smaller.things}, the limit"):
        cohort_of(write("m.tsv.gz", text))
