"""Whole columns of large tables, read in batches by Arrow."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from steinermark.core import limits
from steinermark.core.arrays import Bools, Floats, Ints
from steinermark.core.cells import BLANKS, DECIMAL_COMMA, MISSING, NUMBER, quote, tidy
from steinermark.core.errors import InputError
from steinermark.core.files import CHUNK_BYTES, NOT_UTF8, count_lines, is_compressed, open_text
from steinermark.core.limits import Limit
from steinermark.io.tables import COMMENT, Row, Table, cell_text, open_parquet

Batch = list[pa.Array]
BATCH_CELLS = 500_000
MOST_LINES_IN_CELL = 100
LONGEST_USUAL_CELL = 200
PROBE_BYTES = 1 << 17
"""How much of a file shows how many rows it may have."""


@dataclass(frozen=True)
class Coded:
    """A column as its distinct cells and each row's position among them, so that work is done once a cell."""

    cells: pa.Array
    codes: Ints

    @cached_property
    def levels(self) -> list[str]:
        return texts(self.cells)

    def where(self, test: Callable[[str], object]) -> Bools:
        return np.array([bool(test(level)) for level in self.levels], dtype=bool)[self.codes]

    def tolist(self) -> list[str]:
        return [self.levels[code] for code in self.codes.tolist()]


def texts(cells: pa.Array) -> list[str]:
    if cells.type != pa.string() or cells.null_count:
        return list(map(cell_text, cells.to_pylist()))
    trimmed = pc.utf8_trim(cells, BLANKS).to_pylist()
    return trimmed if "".join(trimmed).isascii() else list(map(tidy, trimmed))


def require_sound_ids(ids: Sequence[str], path: Path | str) -> None:
    """Bytes that are not UTF-8 do no harm in an unused column, so they are looked for only here."""
    text = "".join(ids)
    if "\ufffd" in text:
        raise InputError(f"{path} {NOT_UTF8}")
    # A quotation mark that is never closed swallows the following rows into one id.
    if "\n" in text or "\r" in text:
        broken = [name for name in ids if "\n" in name or "\r" in name]
        raise InputError(f"{path}: an id has a line break or an unclosed quotation mark: {quote(broken[:1])}.")


def encode(table: Table, parts: Iterable[Batch], n_columns: int) -> list[Coded]:
    """Join batches into coded columns."""
    chunks: list[Batch] = [[] for _ in range(n_columns)]
    n_long_bytes = 0
    for batch in parts:
        for column, cells in zip(chunks, batch, strict=True):
            column.append(cells.dictionary_encode(null_encoding="encode"))
            # The limit on rows bounds cells of a usual length.
            n_long_bytes += max(0, column[-1].dictionary.nbytes - LONGEST_USUAL_CELL * len(cells))
        limits.TEXT_BYTES.check(n_long_bytes, table.path)
    if not chunks[0]:
        raise InputError(f"{table.path} has no rows below its header.")
    joined = [pa.chunked_array(chunks.pop(0)).combine_chunks() for _ in range(n_columns)]
    return [Coded(column.dictionary, column.indices.to_numpy()) for column in joined]


def read_columns(table: Table, columns: Sequence[int], limit: Limit) -> list[Coded]:
    as_text = ([_as_text(cells) for cells in batch] for batch in batches(table, columns, limit))
    return encode(table, as_text, len(columns))


def _as_text(cells: pa.Array) -> pa.Array:
    return cells if cells.type == pa.string() and not cells.null_count else cells.cast(pa.string()).fill_null("")


def batches(
    table: Table, columns: Sequence[int], limit: Limit, *, matrix: bool = False, n_ids: int = 1
) -> Iterator[Batch]:
    """Yield the given columns, some rows at a time and in no set order.

    In a `matrix` no row may end early, and all columns but the first `n_ids` may come as numbers.
    """
    limit.check(_count_rows_if_many(table, limit.most), table.path)
    if table.is_typed:
        source = table.typed_batches(max(500, BATCH_CELLS // len(columns)), columns)
    elif table.workbook is not None:
        source = row_batches(table.fit(table.ragged_rows()), columns)
    else:
        source = _text_batches(table, columns, limit, n_ids * matrix)
    n_rows = 0
    try:
        for batch in source:
            n_rows += len(batch[0])
            limit.check(n_rows, table.path)
            if len(batch[0]):
                yield batch
    except pa.ArrowException as error:
        raise InputError(f"{table.path} cannot be read as a table: {str(error)[:200]}") from None


def row_batches(rows: Iterable[Row], columns: Sequence[int]) -> Iterator[Batch]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, 1 + BATCH_CELLS // len(columns))):
        yield [pa.array([row[column] for row in chunk], pa.string()) for column in columns]


def _check_long_cells(table: Table, n_bytes: int, n_rows: int) -> None:
    """The limit on rows bounds only cells of a usual length. Longer ones take time even in a column that is unused."""
    limits.LONG_CELL_BYTES.check(n_bytes - n_rows * len(table.header) * LONGEST_USUAL_CELL, table.path)


def _count_rows_if_many(table: Table, most: int) -> int:
    """Counting lines is much quicker than parsing them, so a file that may be too long is counted first."""
    if table.arrow is not None or table.workbook is not None:
        return 0
    if table.is_typed:
        with open_parquet(table.path) as parquet:
            return parquet.metadata.num_rows
    n_lines = 0
    with open_text(table.path) as text:
        for _ in range(table.start):
            text.readline()
        file: Any = text.buffer
        block = file.read(PROBE_BYTES)
        stored = len(zlib.compress(block)) / 2 if is_compressed(table.path) else len(block)
        if table.path.stat().st_size * count_lines(block) <= most * stored and count_lines(block):
            return 0
        while n_lines <= most and block:
            n_lines += count_lines(block)
            _check_long_cells(table, file.n_bytes, n_lines)
            block = file.read(CHUNK_BYTES)
    return n_lines


def _text_batches(table: Table, columns: Sequence[int], limit: Limit, n_ids: int) -> Iterator[Batch]:
    """Arrow parses the rows that have the header's length, and hands back the rest."""
    names = [str(column) for column in range(len(table.header))]
    wanted = [names[column] for column in columns]
    as_text = dict.fromkeys(wanted, pa.string())
    as_numbers = as_text | dict.fromkeys(wanted[n_ids:], pa.float64())

    def parse(block: pa.Buffer, types: dict[str, pa.DataType]) -> tuple[pa.Table, list[str]]:
        irregular: list[str] = []

        def set_aside(row: Any) -> str:
            irregular.append(row.text)
            return "skip"

        regular = csv.read_csv(
            block,
            csv.ReadOptions(column_names=names, block_size=block.size + 1, use_threads=False),
            csv.ParseOptions(delimiter=table.delimiter, newlines_in_values=True, invalid_row_handler=set_aside),
            csv.ConvertOptions(include_columns=wanted, column_types=types, null_values=["", "NA", "null"]),
        )
        return regular, irregular

    n_comment_characters = n_bytes = n_rows = 0
    # Each column costs a fixed time in each block, so wide tables take larger blocks.
    for block in _blocks(table, limit, size=int(np.clip(len(names) << 12, 1 << 22, 1 << 26))):
        try:
            regular, irregular = parse(block, as_numbers if n_ids else as_text)
        except pa.ArrowInvalid:
            # `numbers` knows more ways to write a value, and can say where a bad one stands.
            regular, irregular = parse(block, as_text)
        n_bytes += block.size
        n_rows += regular.num_rows + len(irregular)
        _check_long_cells(table, n_bytes, n_rows)
        n_comment_characters += sum(len(line) for line in irregular if COMMENT.match(line))
        limits.TEXT_BYTES.check(n_comment_characters, table.path)
        yield from (batch.columns for batch in regular.to_batches())
        yield from row_batches(table.fit(table.split(irregular), pad=not n_ids), columns)


def _blocks(table: Table, limit: Limit, size: int) -> Iterator[pa.Buffer]:
    """Yield whole rows. Arrow's own streaming reader would hold dozens of blocks ahead."""
    with open_text(table.path, limit) as file:
        for _ in range(table.start):
            file.readline()
        while block := file.read(size):
            lines = [block, file.readline()]
            quotes = sum(line.count('"') for line in lines if '"' in line)
            while quotes % 2 and len(lines) < MOST_LINES_IN_CELL:
                lines.append(file.readline())
                quotes += lines[-1].count('"')
                limits.LINE_LENGTH.check(sum(map(len, lines[1:])), table.path)
            # Arrow's threads may free the buffer as Python exits, so it must not be Python's own.
            stream = pa.BufferOutputStream()
            stream.writelines(line.encode() for line in lines)
            yield stream.getvalue()


def numbers(table: Table, cells: pa.Array | Sequence[str], place: Callable[[int], str]) -> Floats:
    """Convert cells to float64, with NaN where missing. `place` names a cell, by position, in an error."""
    array = cells if isinstance(cells, pa.Array) else pa.array(cells, pa.string())
    values, bad = parse_numbers(table, array)
    if len(bad):
        raise InputError(not_a_number(table, str(array[bad[0]].as_py()), place(bad[0])))
    return values


def not_a_number(table: Table, cell: str, place: str) -> str:
    has_marks = "," in cell or cell.count(".") > 1
    remedy = "Use one decimal mark and no thousands separators." if has_marks else "Mend it, or write NA."
    return f"{table.path}: {quote([cell])} ({place}) is not a plain number. {remedy}"


def parse_numbers(table: Table, array: pa.Array) -> tuple[Floats, Ints]:
    """Return the cells as float64, and the positions of those that are neither numbers nor missing."""
    none = np.empty(0, dtype=np.int64)
    try:
        return array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False), none
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        array = pc.utf8_trim(array.cast(pa.string()), BLANKS)
    array = pc.if_else(pc.is_in(pc.ascii_lower(array), pa.array(MISSING)), None, array)
    try:
        return array.cast(pa.float64()).to_numpy(zero_copy_only=False), none
    except pa.ArrowInvalid:
        plain = pc.replace_substring(array, "\u2212", "-")
    if table.decimal_comma or pc.any(_fit(plain, DECIMAL_COMMA)).as_py():
        # Beside decimal commas, a point may separate thousands, so a column must keep to one mark.
        has_point = pc.any(_fit(plain, r"[+-]?[0-9]*\.[0-9].*")).as_py()
        plain = plain if has_point else pc.replace_substring(plain, ",", ".")
    is_number = _fit(plain, f"{NUMBER}|[+-]?(?i:inf|infinity)").fill_null(True)
    values = pc.if_else(is_number, plain, None).cast(pa.float64())
    return values.to_numpy(zero_copy_only=False), np.flatnonzero(~is_number.to_numpy(zero_copy_only=False))


def _fit(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")
