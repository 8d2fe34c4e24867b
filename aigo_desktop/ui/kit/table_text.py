"""A table as text that a spreadsheet takes apart into cells."""

import csv
import io
import re
from collections.abc import Iterable

from aigo_desktop.system.spreadsheets import as_text_cell

_NUMBER = re.compile(r"[-+]?\d[\d.,]*%?")


def as_pasted_table(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    cells = ([cell if _NUMBER.fullmatch(cell) else as_text_cell(cell) for cell in row] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    return text.getvalue()
