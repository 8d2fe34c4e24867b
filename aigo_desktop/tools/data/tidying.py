"""Turns the lines under a header into regular rows, and says what it set aside."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice

from aigo_desktop.conversation.results import ErrorKind, ToolError
from aigo_desktop.tools.data.layout import Layout, Record, count_filled, left_out, quoted_row, value_places
from aigo_desktop.tools.data.spellings import UNITS

_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?|totale|sum|summe|gesamt|totaal|итого|합계|총계|合計|合计|总计", re.I)
_UNIT = re.compile(rf"[(\[][^\d]{{1,12}}[)\]]|{UNITS}|[kcm]?[gml]|m?s|h|min|°[CF]|k?Wh?|pcs|units?")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_FULL_WIDTH_NUMBER = re.compile("[-\uff0d\uffe5]?[\uff10-\uff19][-.,/:\uff0c-\uff1a\uff05]*")


class Tidier:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._short: list[int] = []
        self._headers: list[int] = []
        self._totals: list[int] = []
        self._units: list[Record] = []
        self._notes: list[Record] = []
        """Rows after all, unless the file ends first."""
        self.unused = {index for index, name in enumerate(layout.header) if not name}
        """The columns that have neither a name nor a value."""

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        layout = self._layout
        is_wide = (count_filled(layout.header) if layout.has_header else len(layout.header)) > 1
        after_gap = False
        previous: list[str] = []
        unread = ("\n" if number < layout.first_line else line for number, line in enumerate(lines, 1))
        for line, cells in islice(layout.dialect.records(unread), layout.first_line - 1 + layout.has_header, None):
            if not any(cells):
                after_gap = True
            elif is_wide and cells == layout.header:
                self._headers.append(line)
            elif not previous and not self._units and self._starts_with_units():
                self._units.append((line, cells))
            elif is_wide and (_is_note(cells, after_gap) or _sums_up(cells, previous)):
                self._notes.append((line, cells))
            else:
                if self._notes:
                    yield from (self._fitted(*each) for each in self._notes)
                    self._notes = []
                yield self._fitted(line, cells)
                previous, after_gap = cells, False

    def would_keep(self, rows: list[list[str]]) -> bool:
        """Whether tidying would leave these rows as they are."""
        header = self._layout.header
        if self._starts_with_units() or not all(len(cells) == len(header) and any(cells) for cells in rows):
            return False
        return all(self._fitted(0, cells) == cells != header for cells in rows) and not (self.unused or self._totals)

    @property
    def notice(self) -> str:
        notices = []
        if self._units:
            notices.append(left_out(self._units, "of units under the header"))
        if self._short:
            notices.append(f"{_on_lines(self._short)} cells are missing at the end; they are read as empty.")
        if self._headers:
            notices.append(f"{_on_lines(self._headers)} the header repeats; that is left out.")
        if self._notes:
            notices.append(left_out(self._notes, "below the table"))
        if self._totals:
            notices.append(f"{_on_lines(self._totals)} the row looks like a total; exclude it when adding up.")
        return " ".join(notices)

    def _starts_with_units(self) -> bool:
        if not self._layout.has_header or len(self._layout.sample) < 2:
            return False
        first, second = self._layout.sample[:2]
        units = {index for index, cell in enumerate(first) if _UNIT.fullmatch(cell)}
        return len(units) + first.count("-") == count_filled(first) and bool(units & value_places(second))

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width = len(self._layout.header)
        if any(cells[width:]):
            raise ToolError(
                ErrorKind.FAILED,
                f"Line {line:,} has {len(cells)} cells but the header has {width}: {quoted_row(cells)}. A value with "
                "the delimiter in it needs quotes. Correct the line, or set `format.delimiter` or `format.header_row`.",
            )
        if any(self._layout.header[len(cells) :]):
            self._short.append(line)
        if not (joined := "".join(cells)).isascii() or "=" in joined:
            cells = [_plain(cell) for cell in cells]
        cells = (cells + [""] * (width - len(cells)))[:width]
        if _is_labelled_total(cells):
            self._totals.append(line)
        if self.unused:
            self.unused = {index for index in self.unused if not cells[index]}
        return cells


def _plain(cell: str) -> str:
    if kept := _KEPT_AS_TEXT.fullmatch(cell):
        return kept[1]
    return unicodedata.normalize("NFKC", cell) if _FULL_WIDTH_NUMBER.fullmatch(cell) else cell


def _is_note(cells: list[str], after_gap: bool) -> bool:
    return (after_gap or len(cells) == 1) and count_filled(cells) == 1 and not value_places(cells)


def _is_labelled_total(cells: list[str]) -> bool:
    return bool(_TOTAL.fullmatch(next(filter(None, cells), "").rstrip(":")))


def _sums_up(cells: list[str], previous: list[str]) -> bool:
    """The label is not enough, as Total is also a company: the row must be shaped unlike the one before it."""
    return _is_labelled_total(cells) and (
        count_filled(cells) < count_filled(previous) or value_places(cells) < value_places(previous)
    )


def _on_lines(lines: list[int]) -> str:
    return f"On line {lines[0]:,}" + (f" and {len(lines) - 1:,} more" if len(lines) > 1 else "")
