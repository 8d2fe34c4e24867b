"""Finds the table in delimited text: its delimiter, its header, and the lines around it that are not rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median_high

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.system.wording import counted
from aigo_desktop.tools.data.table_format import TableFormat

MAX_COLUMNS = 2000
MAX_ROW_CHARACTERS = 10_000_000
SAMPLE_RECORDS = 200
NO_DELIMITER = "\x1f"
_DELIMITERS = ("\t", ";", "|", ",")  # a tie goes to the one that is rarer inside values
_DECLARED = re.compile(r'"?sep=(.)"?\s*')
_VALUE = re.compile(r"[-+−(]?[$€£¥₩]? ?\d[\d.,:/'’T\s-]*[%$€£)]?")
_PERIOD = re.compile(r"(19|20)\d\d|.*\d[-/:]\d.*|\d+\.\d+\.\d+|\d+\s*-\s*\d+")

Record = tuple[int, list[str]]
"""The line on which it starts, and its cells."""


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    escape: str = ""

    def records(self, lines: Iterable[str]) -> Iterator[Record]:
        csv.field_size_limit(MAX_ROW_CHARACTERS)
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            escapechar=self.escape or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,  # or a quote that is never closed would swallow the rows after it
        )
        line = 1
        try:
            for cells in reader:
                yield line, [cell.strip() for cell in cells]
                line = reader.line_num + 1
        except csv.Error as error:
            message = f"The row on line {line:,} has a quotation mark out of place, or one that is never closed."
            raise ToolError(ErrorKind.FAILED, f"{message} Correct it, or use read_file.") from error


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: list[str]
    """With an empty name for each column that has none."""
    has_header: bool
    first_line: int
    """Of the header, or of the first row if there is none."""
    notice: str
    sample: list[list[str]]


def lines_of(pieces: Iterable[str]) -> Iterator[str]:
    rest = ""
    for piece in filter(None, pieces):
        *lines, rest = io.StringIO(rest + piece, newline="").readlines()
        if len(rest) > MAX_ROW_CHARACTERS:
            raise ToolError(ErrorKind.TOO_LARGE, f"A row has over {MAX_ROW_CHARACTERS:,} characters. Use read_file.")
        yield from lines
    yield rest.removesuffix("\x1a")


def find_layout(lines: list[str], given: TableFormat) -> Layout:
    """`lines` are the first of the file."""
    declared = _DECLARED.fullmatch(lines[0])
    lines = ["\n", *lines[1:]] if declared else lines
    delimiter = given.delimiter or (declared[1] if declared else max(_DELIMITERS, key=lambda each: _score(lines, each)))
    dialect, records = _best_quoting(lines, delimiter)
    if not given.delimiter and not declared and not _splits(records, delimiter):
        dialect, records = _best_quoting(lines, NO_DELIMITER)
        if len(records) < min(sum(bool(line.strip()) for line in lines), 2):
            dialect, records = _best_quoting(lines, delimiter)
    if not records:
        list(dialect.records(lines))
        raise ToolError(ErrorKind.FAILED, "The file is empty: it has no rows.")
    if given.header_row is None:
        start = _header_index(records)
        has_header = _is_header([cells for _, cells in records[start : start + 2]])
    else:
        start = next((index for index, (line, _) in enumerate(records) if line >= given.header_row), -1)
        has_header = given.header_row > 0
        if start < 0:
            raise ToolError(ErrorKind.INVALID_ARGUMENTS, "`format.header_row` is past the first rows. 0 means none.")
    first_line, first = records[start]
    sample = [cells for _, cells in records[start + has_header :]]
    header = first if has_header else [""] * max(map(len, sample))
    if len(header) > MAX_COLUMNS:
        raise ToolError(ErrorKind.TOO_LARGE, f"The table has over {MAX_COLUMNS:,} columns. Use run_python.")
    notices = [left_out(records[:start], "above the table")] if start else []
    if not has_header:
        notices.append("There is no header, so the columns are numbered.")
    if notices and given.header_row is None:
        notices.append("If that is wrong, set `format.header_row` to the header's line.")
    return Layout(dialect, header, has_header, first_line, " ".join(notices), sample)


def unique_names(names: Iterable[str]) -> list[str]:
    """As SQL sees them, which is without regard to case."""
    taken: dict[str, str] = {}
    for number, written in enumerate(names, 1):
        name = stem = " ".join(written.replace("\0", "").split()) or f"column_{number}"
        repeat = 1
        while name.lower() in taken:
            repeat += 1
            name = f"{stem}_{repeat}"
        taken[name.lower()] = name
    return list(taken.values())


def _best_quoting(lines: list[str], delimiter: str) -> tuple[Dialect, list[Record]]:
    """The usual quoting, unless another way gets further."""
    dialects = [Dialect(delimiter)]
    if any('\\"' in line for line in lines):
        dialects.append(replace(dialects[0], escape="\\"))
    if delimiter == "\t":
        dialects.append(replace(dialects[0], quote=""))
    attempts = []
    for dialect in dialects:
        records: list[Record] = []
        with suppress(ToolError):
            records.extend(islice((each for each in dialect.records(lines) if any(each[1])), SAMPLE_RECORDS))
            return dialect, records
        attempts.append((dialect, records))
    return attempts[0]


def _score(lines: list[str], delimiter: str) -> tuple[int, int]:
    if not any(delimiter in line for line in lines):
        return 0, 0
    widths = Counter(len(cells) for _, cells in _best_quoting(lines, delimiter)[1] if len(cells) > 1)
    return max(widths.values(), default=0), widths.total()


def _splits(records: list[Record], delimiter: str) -> bool:
    """False for a single column, some of whose values hold the delimiter."""
    widths = [len(cells) for _, cells in records]
    first = next((index for index, width in enumerate(widths) if width > 1), None)
    if first is None:
        return False
    numbers = delimiter == "," and all(_VALUE.fullmatch(",".join(cells)) for _, cells in records[first:])
    if first and numbers and max(widths) == 2:
        return False
    return first == 0 or sum(width > 1 for width in widths[first:]) > max(len(widths[first:]) / 2, 1)


def _header_index(records: list[Record]) -> int:
    rows = [cells for _, cells in records]
    counts = [count_filled(cells) for cells in rows]
    if max(counts) < 2:
        return 0
    usual = median_high([count for count in counts if count > 1])
    # A data frame's header has no name for its first column.
    start = next(
        index
        for index, cells in enumerate(rows)
        if (counts[index] > 1 or (not cells[0] and len(cells) == 2)) and (counts[index] + 1) * 2 > usual + 1
    )
    # Statements begin with pairs such as "Account;12345", which can be nearly as wide as the table.
    for index in range(start, len(rows) - 1):
        after_gap = index > start and records[index][0] > records[index - 1][0] + 1
        is_widest = counts[index] >= usual and all(count < counts[index] for count in counts[start:index])
        if not value_places(rows[index]) and counts[index] >= usual and not rows[index][0].endswith(":"):
            starts_table = value_places(rows[index + 1]) and (is_widest or (after_gap and index - start < 10))
            return index if starts_table and not (_is_heading(rows[start]) and counts[start] >= usual) else start
    return start


def _is_heading(cells: list[str]) -> bool:
    return not value_places(cells) and not cells[0].endswith(":")


def _is_header(rows: list[list[str]]) -> bool:
    """Years and dates head columns too, but other numbers above numbers are data."""
    values = value_places(rows[0])
    if len(rows) < 2 or not values or not values <= value_places(rows[1]):
        return True
    return all(_PERIOD.fullmatch(rows[0][index]) for index in values) and not all(
        _PERIOD.fullmatch(rows[1][index]) for index in values
    )


def count_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def value_places(cells: list[str]) -> set[int]:
    return {index for index, cell in enumerate(cells) if _VALUE.fullmatch(cell)}


def quoted_row(cells: list[str]) -> str:
    return repr(" | ".join(filter(None, cells))[:80])


def left_out(records: list[Record], where: str) -> str:
    shown = ", ".join(quoted_row(cells) for _, cells in records[:3])
    return f"Left out {counted(len(records), 'line')} {where}: {shown}."
